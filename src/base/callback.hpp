/// Calls the program's own functions, which may throw.
///
/// Such an exception must not unwind through the library, which would mistake it for one of its own and leave work half
/// done. It travels inside an Error instead, and reaches the program from the call that would have returned that error.
#pragma once

#include "base/error.hpp"
#include "base/lock.hpp"

#include <optional>

namespace cohort {

/// Wraps the exception in flight, which came from `callback`. One that is not C++'s, as from pthread_exit, is rethrown.
[[gnu::cold]] Error error_from_exception(const char* callback);

/// Runs `call` without the lock, and returns what it throws. `callback` names it, in case no call can report that.
template <typename Call>
[[nodiscard]] std::optional<Error> run_callback(const char* callback, const Call& call) {
    try {
        const Unlocked unlocked;
        call();
        return std::nullopt;
    } catch (...) {
        return error_from_exception(callback);
    }
}

} // namespace cohort
