/// A completion counter: how many operations a caller still waits for, and the first error among them.
///
/// Those operations point to it, so it must neither move nor be destroyed until it is done.
#pragma once

#include "base/error.hpp"
#include "base/list.hpp"
#include "progress/activity.hpp"
#include "progress/alarm.hpp"
#include "progress/sleep.hpp"

#include <memory>

namespace cohort {

/// Counts the events that may keep an operation from ever completing: failures, revocations, and the errors that they
/// cause. While it is 0, which is all that a hot path tests, there is nothing of the kind to look for.
inline std::uint64_t disruptions = 0;

class Completion : public Hook<> {
public:
    using Callback = void(void* argument);

    Completion() = default;
    Completion(const Completion&) = delete;
    Completion& operator=(const Completion&) = delete;
    ~Completion() { assert(is_done() && !is_linked()); }

    bool is_done() const { return pending_ == 0; }

    void expect() { ++pending_; }
    void finish() {
        assert(pending_ > 0);
        if (--pending_ > 0)
            return;
        if (callback_) {
            due_.push_back(*this);
            own_activity->callbacks_due.set(1);
            Alarm::note_operation();
        }
        notify_threads();
    }

    void record(Error error);
    const Error* error() const { return error_.get(); }
    std::unique_ptr<Error> take_error() { return std::move(error_); }
    void throw_if_failed() {
        if (error_) [[unlikely]]
            throw_error();
    }

    /// Has progress call `callback` once this is done. The callback runs outside every progress source, so it may
    /// start operations, drop the lock and destroy this completion. One that `calls_program` is left to the program's
    /// own threads.
    void then(Callback* callback, void* argument, bool calls_program = false) {
        assert(!is_done() && !callback_);
        callback_ = callback;
        argument_ = argument;
        calls_program_ = calls_program;
    }

    bool has_callback() const { return callback_ != nullptr; }

    /// Whether `test` would hold if this were done. That tells a hang report which operations a wait is for.
    template <typename Test>
    bool would_satisfy(const Test& test) {
        const int pending = std::exchange(pending_, 0);
        const bool holds = test();
        pending_ = pending;
        return holds;
    }

    static bool any_callback_is_due() { return !due_.empty(); }
    /// Returns whether any has run.
    static bool run_due_callbacks();

private:
    [[noreturn]] void throw_error();

    static constinit List<Completion> due_;

    int pending_ = 0;
    bool calls_program_ = false;
    Callback* callback_ = nullptr;
    void* argument_ = nullptr;
    std::unique_ptr<Error> error_;
};

} // namespace cohort
