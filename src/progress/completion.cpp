#include "progress/completion.hpp"

#include "progress/thread.hpp"

namespace cohort {

constinit List<Completion> Completion::due_;

bool Completion::run_due_callbacks() {
    bool any_has_run = false;
    List<Completion> left_to_program;
    while (!due_.empty()) {
        Completion& done = due_.pop_front();
        if (done.calls_program_ && ProgressThread::is_current()) [[unlikely]] {
            left_to_program.push_back(done);
            continue;
        }
        std::exchange(done.callback_, nullptr)(done.argument_);
        any_has_run = true;
    }
    own_activity->callbacks_due.set(0);
    while (!left_to_program.empty()) [[unlikely]]
        due_.push_back(left_to_program.pop_front());
    return any_has_run;
}

void Completion::record(Error error) {
    if (error.is_fault()) {
        ++disruptions;
        notify_threads(); // A wait for several requests ends with the first fault.
    }
    if (!error_ || (error.thrown && !error_->thrown)) // The program's exception must reach it.
        error_ = std::make_unique<Error>(std::move(error));
}

void Completion::throw_error() {
    throw Error(std::move(*take_error()));
}

} // namespace cohort
