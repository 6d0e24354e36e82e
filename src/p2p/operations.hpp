/// What is done to many operations at once, through their common interface (progress/operation.hpp).
///
/// Each of these looks at every operation of the process, so none is for the path of an ordinary message.
#pragma once

#include "progress/operation.hpp"

#include <functional>
#include <vector>

namespace cohort {

class MatchingContext;

/// Those in flight: the posted receives by context, and then the others by age.
std::vector<Operation*> all_operations();

/// Fails those that wait for `process`. Receives with a wildcard source stay posted.
void fail_operations_with(ProcessId process, const Error& error);

/// Interrupts those of `matching` for which `reason` returns an error.
void interrupt_operations(const MatchingContext& matching,
                          const std::function<const Error*(const Operation::Description&)>& reason);

/// Applies the context's Interruptions to its operations, and discards the messages that they cover.
void apply_interruptions(MatchingContext& matching);

/// Cancels those that `completion` counts, and waits for them to end. Throws nothing.
void cancel_and_wait(Completion& completion);

/// A completion for operations on memory that an exception would free as it unwinds.
struct ScopedCompletion : Completion {
    ~ScopedCompletion() {
        if (!is_done()) [[unlikely]]
            cancel_and_wait(*this);
    }
};

} // namespace cohort
