#include "progress/completion.hpp"

namespace cohort {

constinit List<Completion> Completion::due_;

void Completion::run_due_callbacks() {
    while (!due_.empty()) {
        Completion& done = due_.pop_front();
        std::exchange(done.callback_, nullptr)(done.argument_);
    }
}

void Completion::record(Error error) {
    if (!error_ || (error.thrown && !error_->thrown)) // The program's exception must reach it.
        error_ = std::make_unique<Error>(std::move(error));
}

void Completion::throw_error() {
    throw Error(std::move(*take_error()));
}

} // namespace cohort
