/// The coroutine in which an algorithm is written once, for its blocking, nonblocking and persistent forms.
///
/// A task does nothing until it is started or awaited. In a nonblocking call it suspends at each step that is not done,
/// and progress resumes it. In a blocking call each step waits in place (coll/team.hpp), so it never suspends.
///
/// Parameters are copied into the coroutine's frame but what they refer to is not, so take by value whatever may go
/// away first.
#pragma once

#include "base/pool.hpp"
#include "progress/wait.hpp"

#include <coroutine>
#include <utility>

namespace cohort {

class ErrorFlag;

/// Lets a task wait for a completion, and throws its error there.
///
/// An error that only says that the members disagree about a length is kept for the end of the task instead. The task
/// carries on, since others may be waiting for what it has yet to send.
class Awaiting {
public:
    /// Such an error is also noted in `error_flag`, if there is one.
    explicit Awaiting(Completion* awaited, ErrorFlag* error_flag = nullptr)
        : awaited_(awaited), error_flag_(error_flag) {}

    bool await_ready() const { return awaited_->is_done() && !awaited_->error(); }

    template <typename Promise>
    bool await_suspend(std::coroutine_handle<Promise> waiting) {
        outcome_ = waiting.promise().completion;
        if (awaited_->is_done())
            return false;
        awaited_->then([](void* address) { std::coroutine_handle<>::from_address(address).resume(); },
                       waiting.address(), waiting.promise().calls_program);
        return true;
    }

    void await_resume() const {
        if (awaited_->error()) [[unlikely]]
            propagate_error();
    }

private:
    void propagate_error() const;

    Completion* awaited_;
    ErrorFlag* error_flag_;
    Completion* outcome_ = nullptr; ///< The waiting task's completion.
};

class [[nodiscard]] Task {
public:
    struct promise_type : Pooled {
        Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
        std::suspend_always initial_suspend() const noexcept { return {}; }
        std::suspend_always final_suspend() const noexcept {
            completion->finish(); // Its callback runs only later, from progress.
            return {};
        }
        void return_void() const {}
        void unhandled_exception() const;

        /// Not an aggregate, or the compiler would try to fill it from the coroutine's parameters.
        promise_type() : completion(nullptr) {}
        Completion* completion;
        bool calls_program = false;
    };

    /// A task with nothing to do.
    Task() = default;
    Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
    Task& operator=(Task&& other) noexcept {
        std::swap(frame_, other.frame_);
        return *this;
    }
    /// The task must not be waiting for anything.
    ~Task() {
        if (frame_)
            frame_.destroy();
    }

    /// Says that it, and the tasks that it awaits, may call the program's code, which the progress thread must not do.
    Task&& calling_program() && {
        if (frame_)
            frame_.promise().calls_program = true;
        return std::move(*this);
    }

    /// Runs as far as it can. `completion` counts the task until it ends, and gets its error.
    void start(Completion& completion) const {
        if (!frame_)
            return;
        completion.expect();
        frame_.promise().completion = &completion;
        frame_.resume();
    }

    /// Runs to the end, and throws its error.
    void run() const {
        const Waiting waiting;
        Completion completion;
        start(completion);
        wait_for(completion);
    }

    struct Awaiter : Awaiting {
        explicit Awaiter(const Task& awaited) : Awaiting(&completion), task(awaited) {}

        bool await_ready() const { return !task.frame_; }
        bool await_suspend(std::coroutine_handle<promise_type> waiting) {
            task.frame_.promise().calls_program |= waiting.promise().calls_program;
            task.start(completion);
            return Awaiting::await_suspend(waiting);
        }

        const Task& task;
        Completion completion;
    };
    Awaiter operator co_await() const { return Awaiter(*this); }

private:
    explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

    std::coroutine_handle<promise_type> frame_;
};

} // namespace cohort
