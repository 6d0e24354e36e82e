/// A job's ranks as the supervisor sees them, whether they run on this machine or on several hosts.
#pragma once

#include "control/failure_log.hpp"
#include "mpirun/system.hpp"

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace cohort::tools {

class Ranks {
public:
    Ranks() = default;
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;
    virtual ~Ranks() = default;

    /// Starts the ranks. Calls `should_continue` periodically, if that takes long.
    virtual void start(const std::function<bool()>& should_continue) = 0;

    /// Readable when there are events to record.
    virtual int descriptor() const = 0;
    /// Collects the children that have exited, of which `earliest` was the first.
    virtual void reap(pid_t earliest) = 0;
    /// Tells the job's Outcome what has happened. Returns when to call again, even if nothing more happens.
    virtual Time record_events() = 0;

    virtual bool are_running() const = 0;
    /// Whether all their output has reached this process, or the pipes that it reads.
    virtual bool have_delivered_output() const = 0;

    virtual void signal(int number) = 0;
    /// Forwards the user's signal to end the job. If `is_from_terminal`, mpirun's whole process group has had it.
    virtual void interrupt(int number, bool is_from_terminal) = 0;
    /// Kills the ranks and all their descendants.
    virtual void kill_all() = 0;

    // For a job that tolerates faults.
    virtual void kill_rank(int rank) = 0;
    /// Tells the ranks that are left.
    virtual void announce(std::span<const EndNotice> notices) = 0;
    /// The host of a rank that has failed, by the name that it gives itself, and whether that is lost too.
    struct Vacancy {
        int rank;
        std::string host;
        bool is_lost;
    };
    virtual std::vector<Vacancy> take_vacancies() { return {}; }

    /// Whether any rank has initialized MPI.
    virtual bool use_mpi() const = 0;
    /// The lines of a hang report: what each rank is doing.
    virtual std::vector<std::string> describe() = 0;
    /// The deadlocked ranks. Call it about once a second.
    virtual std::set<int> find_deadlock() = 0;
    /// Those that the latest `find_deadlock` found to be stalled (deadlock.hpp).
    virtual std::set<int> stalled_ranks() const = 0;

    /// Once they have ended: the snapshots of their profiles (control/profile_record.hpp), in any order.
    virtual std::vector<std::string> take_profiles() = 0;
};

} // namespace cohort::tools
