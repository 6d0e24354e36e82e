/// Starts an mpirun for each job that the ranks spawn (mpirun/spawned_job.hpp), and gives it the root's connection.
///
/// Those are children of the supervisor, so their output is forwarded, they get its signals, and it waits for them. But
/// they are not killed when the job fails, since they may have disconnected: each sees to that itself.
#pragma once

#include "ipc/listener.hpp"
#include "mpirun/outcome.hpp"
#include "mpirun/output.hpp"
#include "mpirun/processes.hpp"
#include "mpirun/ranks.hpp"
#include "mpirun/slots.hpp"

#include <list>

namespace cohort::tools {

class Spawner {
public:
    /// Puts its contact in this process's environment, for the ranks.
    Spawner(const Job& job, const InheritedState& inherited, Output& output, Outcome& outcome);

    /// Readable when there are events to record. May be negative.
    int descriptor() const { return listener_ ? listener_->descriptor() : -1; }
    void record_events();
    /// Collects the jobs that have ended.
    void reap();

    /// Later jobs may have the slot of a rank that has failed, and keep off a host that is lost.
    void note_vacancy(const Ranks::Vacancy& vacancy);

    bool has_jobs() const { return !jobs_.empty(); }
    void signal(int number) const;

private:
    struct SpawnedJob {
        std::vector<Host> slots;
        Descriptor root; ///< Held so that the root sees its connection end only when the slots are free again.
        std::optional<SparedChild> mpirun;
    };

    void start(const ipc::Stream& root, int slots);

    const Job& job_;
    const InheritedState& inherited_;
    Output& output_;
    Outcome& outcome_;
    std::optional<ipc::Listener> listener_;
    std::optional<Slots> slots_; ///< From the first spawn on.
    std::list<SpawnedJob> jobs_;
    int started_ = 0;
};

} // namespace cohort::tools
