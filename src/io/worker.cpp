#include "io/worker.hpp"

#include "base/lock.hpp"
#include "base/threads.hpp"
#include "progress/operation.hpp"

namespace cohort::io {

/// As an operation it tells the deadlock detector that a wait may end by itself.
struct Worker::Job final : Operation, Hook<Job>, Hook<Queued> {
    Job(Completion& counter, const std::function<void()>& calls) : Operation(&counter), work(calls) {}
    Description describe() const override { return {Kind::transfer, std::nullopt}; }
    using Operation::track;

    const std::function<void()>& work;
    std::exception_ptr thrown;
    std::atomic<bool> is_done = false; ///< Publishes the results of the work, and hands this job back.
};

Task Worker::run(CallMode mode, std::function<void()> work) {
    if (mode == CallMode::blocking) {
        const NotWaiting not_waiting;
        const Unlocked unlocked;
        work();
        co_return;
    }
    const auto body = [](void* worker) -> void* { return static_cast<Worker*>(worker)->serve(), nullptr; };
    if (!thread_)
        thread_ = start_thread("a thread for nonblocking I/O", body, this);

    Completion completion;
    Job job(completion, work);
    unfinished_.push_back(job);
    {
        const std::lock_guard held(mutex_);
        queued_.push_back(job);
    }
    has_changed_.notify_one();
    completion.expect();
    job.track();
    schedule();
    co_await Awaiting(&completion);
    if (job.thrown)
        std::rethrow_exception(job.thrown);
}

void Worker::serve() {
    while (true) {
        std::unique_lock held(mutex_);
        has_changed_.wait(held, [&] { return must_stop_ || !queued_.empty(); });
        if (must_stop_)
            return;
        Job& job = queued_.pop_front();
        held.unlock();
        try {
            job.work();
        } catch (const std::exception&) {
            job.thrown = std::current_exception();
        }
        job.is_done.store(true, std::memory_order_release);
        wait_environment.doorbell->ring();
    }
}

bool Worker::retry() {
    bool advanced = false;
    for (; has_work() && unfinished_.front().is_done.load(std::memory_order_acquire); advanced = true)
        unfinished_.pop_front().complete();
    return advanced;
}

void Worker::stop() {
    assert(!has_work());
    if (is_linked())
        unlink();
    if (!thread_)
        return;
    {
        const std::lock_guard held(mutex_);
        must_stop_ = true;
    }
    has_changed_.notify_one();
    pthread_join(*std::exchange(thread_, std::nullopt), nullptr);
}

} // namespace cohort::io
