/// Keeps count of the ranks on each of a job's hosts, in order to place the jobs that it spawns.
#pragma once

#include "mpirun/job.hpp"

#include <optional>
#include <span>

namespace cohort::tools {

class Slots {
public:
    /// Those of `job`, less what its own ranks fill.
    explicit Slots(const Job& job);

    /// Takes the free slots in order, and then overfills the hosts evenly. Empty if there are no hosts.
    std::vector<Host> take(int count);
    void give_back(std::span<const Host> taken);

    /// The name under which it has the host of that name, give or take a domain.
    std::optional<std::string> find(const std::string& name) const;
    /// Takes no further slot of that host.
    void give_up(const std::string& host) { hosts_[places_.at(host)].slots = 0; }

    /// The free slots, or all if none is free.
    std::vector<Host> spare() const;

private:
    /// Adds each of `count` ranks to the host whose `load` is least.
    void spread(int count, double (*load)(int ranks, int slots));

    std::vector<Host> hosts_;
    std::vector<int> ranks_;                    ///< On each of them.
    std::map<std::string, std::size_t> places_; ///< Of their names.
};

} // namespace cohort::tools
