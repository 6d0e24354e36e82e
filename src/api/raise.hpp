/// Getting an error to the right error handler.
#pragma once

#include "api/handles.hpp"
#include "base/error.hpp"
#include "base/types.hpp"
#include "objects/error_handler.hpp"

#include <vector>

namespace cohort::api {

/// What MPI_COMM_WORLD starts with, and what applies to an error that is tied to no object while that communicator does
/// not exist.
ErrorHandler& initial_error_handler();

/// MPI_FILE_NULL. Its handler is what a new file starts with, and gets the errors of file calls that have no open file.
ErrorHandlerOwner& null_file();

/// The handler that a new session or communicator starts with: `chosen`, or the initial one if that is null.
ErrorHandler& first_error_handler(ErrorHandler* chosen, ErrorHandler::Target target);

/// Throws an Error if `handler` was created for another kind of object than `target`, which is that of `owner`.
void set_error_handler(ErrorHandlerOwner& owner, ErrorHandler& handler, ErrorHandler::Target target);

/// Hands the handler of `owner` a code that the program has chosen, and that may be any number.
void call_error_handler(const char* call, ErrorHandlerOwner& owner, int code);

/// The processes that an abort on `comm` ends: both groups of an intercommunicator.
std::vector<ProcessName> processes_of(const Communicator& comm);

/// Runs `body`, and raises its errors on `raised_on`, which is not an argument of the call.
template <typename Body>
void raise_errors_on(const Ref<ErrorHandlerOwner>& raised_on, const Body& body) {
    const Ref<Object> kept = raised_on; // The body may release it.
    try {
        body();
    } catch (Error& error) {
        error.raised_on = kept;
        throw;
    }
}

} // namespace cohort::api
