/// The ranks that a job which tolerates faults has lost, and what is yet to be done about them. It does no I/O.
#pragma once

#include "control/failure_log.hpp"

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace cohort::tools {

class Casualties {
public:
    /// With it, the mpirun of a spawned job tells its parent's that no rank of that job has survived.
    static constexpr int no_survivor_status = 125;

    /// Only the first end of a rank counts.
    void record_failure(int rank, int status, const std::string& cause);
    void record_exit(int rank);
    /// One that has ended before the latest failure has not survived that.
    void record_spawned_survivor() { has_spawned_survivor_ = true; }

    /// An abort names its ranks one by one. They are then to be killed, and fail with its status and message.
    void name_for_abort(int aborting_rank, int rank) { named_[aborting_rank].push_back(rank); }
    void record_abort(int aborting_rank, int status, const std::string& message);

    bool has_survivor() const { return has_survivor_ || has_spawned_survivor_; }
    /// That of the latest failure, or 0.
    int status() const { return status_; }

    // Each of these returns what has come since the previous call.
    std::vector<EndNotice> take_notices() { return std::exchange(notices_, {}); }
    std::vector<int> take_ranks_to_kill() { return std::exchange(ranks_to_kill_, {}); }
    std::vector<std::string> take_report();

private:
    struct Cause {
        int status;
        std::string text;
    };

    std::set<int> ended_;
    std::map<int, std::vector<int>> named_; ///< By the rank that aborts.
    std::map<int, Cause> aborted_;
    std::vector<EndNotice> notices_;
    std::vector<int> ranks_to_kill_;
    std::map<std::string, std::set<int>> unreported_; ///< By their cause.
    bool has_survivor_ = false;
    bool has_spawned_survivor_ = false;
    int status_ = 0;
};

} // namespace cohort::tools
