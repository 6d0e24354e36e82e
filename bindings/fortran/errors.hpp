/// Errors that the binding finds itself. They reach the program's error handlers as the library's own do.
#pragma once

#include <string>

namespace cohort::fortran {

/// A code of `error_class` whose string is `message`.
int error_code(int error_class, const std::string& message);

/// Calls the error handler of the object that Fortran knows as `handle`.
using Raise = void (*)(int handle, int code);
void raise_on_comm(int handle, int code);
void raise_on_session(int handle, int code);
void raise_on_win(int handle, int code);

} // namespace cohort::fortran
