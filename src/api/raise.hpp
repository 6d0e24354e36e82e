/// Getting an error to the right error handler.
#pragma once

#include "base/error.hpp"
#include "base/error_handler.hpp"

namespace cohort::api {

/// What MPI_COMM_WORLD starts with, and what applies when no object has a say.
ErrorHandler& initial_error_handler();

/// The handler that a new session or communicator starts with: `chosen`, or the initial one if that is null.
ErrorHandler& first_error_handler(ErrorHandler* chosen, ErrorHandler::Target target);

/// Runs `body`, and has its errors go to the handler of `subject`, which is not an argument of the call.
template <typename Body>
void on_behalf_of(const Ref<ErrorHandlerOwner>& subject, const Body& body) {
    const Ref<Object> kept = subject; // The body may let go of it.
    try {
        body();
    } catch (Error& error) {
        error.subject = kept;
        throw;
    }
}

} // namespace cohort::api
