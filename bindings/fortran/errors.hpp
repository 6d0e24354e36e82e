/// Errors that the binding finds itself. They reach the program's error handlers as the library's own do.
#pragma once

#include <functional>
#include <string>

namespace cohort::fortran {

/// A code of `error_class` whose string is `message`.
int error_code(int error_class, const std::string& message);

/// Calls the error handler of the object that Fortran knows as `handle`.
using Raise = void (*)(int handle, int code);
void raise_on_comm(int handle, int code);
void raise_on_file(int handle, int code);
void raise_on_session(int handle, int code);
void raise_on_win(int handle, int code);

/// A file's errors return by default, so a rank that stayed out of a collective access would leave the others waiting.
/// The library takes part even in one that it refuses. So `access` makes the call with `refused_count`, while the
/// file's handler, which has had the real error, is set aside.
inline constexpr int refused_count = -1;
void take_part_without_data(int file, const std::function<void()>& access);

} // namespace cohort::fortran
