/// Runs the system calls of one file without the library's lock, so that they hold up no communication: on the calling
/// thread in a blocking call, and on an I/O thread in a nonblocking one.
///
/// That thread starts with the first such job, takes the jobs in order, and never touches the library's state. It rings
/// the doorbell after each, and progress then completes it.
#pragma once

#include "coll/team.hpp"
#include "progress/source.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include <pthread.h>

namespace cohort::io {

class Worker final : private PendingWork {
public:
    Worker() = default;
    ~Worker() { stop(); }

    /// Throws what `work` throws. A blocking task must have been started by Task::run.
    Task run(CallMode mode, std::function<void()> work);
    /// Ends the thread, which must have no jobs.
    void stop();

private:
    struct Job;
    struct Queued;

    void serve();
    bool retry() override;
    bool has_work() const override { return !unfinished_.empty(); }

    std::optional<pthread_t> thread_;
    List<Job, Job> unfinished_; ///< Oldest first.

    std::mutex mutex_; ///< Guards what follows.
    std::condition_variable has_changed_;
    List<Job, Queued> queued_;
    bool must_stop_ = false;
};

} // namespace cohort::io
