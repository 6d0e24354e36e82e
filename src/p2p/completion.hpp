/// Counts the operations that somebody is waiting for, and keeps the first error among them.
///
/// It must stay where it is until it is done.
#pragma once

#include "base/error.hpp"
#include "base/list.hpp"

#include <memory>

namespace cohort {

/// How many threads of this process are asleep inside MPI.
inline int sleeping_threads = 0;
void wake_sleeping_threads();

/// Call this after a change that another thread may be waiting for.
inline void notify_threads() {
    if (sleeping_threads > 0) [[unlikely]]
        wake_sleeping_threads();
}

class Completion : public Hook<> {
public:
    using Callback = void(void* argument);

    Completion() = default;
    Completion(const Completion&) = delete;
    Completion& operator=(const Completion&) = delete;

    bool is_done() const { return pending_ == 0; }

    void expect() { ++pending_; }
    void finish() {
        if (--pending_ > 0)
            return;
        if (callback_)
            due_.push_back(*this);
        notify_threads();
    }

    void record(Error error);
    const Error* error() const { return error_.get(); }
    std::unique_ptr<Error> take_error() { return std::move(error_); }
    void throw_if_failed() {
        if (error_) [[unlikely]]
            throw_error();
    }

    /// Has progress call `callback` once this is done, which it must not be yet. The callback runs outside every
    /// transport, so it may start operations, drop the lock and destroy this completion.
    void then(Callback* callback, void* argument) {
        callback_ = callback;
        argument_ = argument;
    }

    bool has_callback() const { return callback_ != nullptr; }

    /// Whether `test` would hold if this were done. It tells which of the pending operations a wait is for.
    template <typename Test>
    bool would_satisfy(const Test& test) {
        const int pending = std::exchange(pending_, 0);
        const bool holds = test();
        pending_ = pending;
        return holds;
    }

    static bool any_callback_is_due() { return !due_.empty(); }
    static void run_due_callbacks();

private:
    [[noreturn]] void throw_error();

    static constinit List<Completion> due_;

    int pending_ = 0;
    Callback* callback_ = nullptr;
    void* argument_ = nullptr;
    std::unique_ptr<Error> error_;
};

} // namespace cohort
