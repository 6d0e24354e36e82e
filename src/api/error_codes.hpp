/// The codes that calls return, and those that the program adds.
///
/// One of the library's codes stands for an error class for good, and for its message until some two hundred other
/// messages have followed. That of a failure or a revocation is just its class, whose string is the latest message.
/// The program's own classes and codes share the numbers above MPI_ERR_LASTCODE.
#pragma once

#include "base/error.hpp"

#include <string>
#include <string_view>

namespace cohort::api {

/// A code of the error's class, whose string is the error's message. Where a callback of the program has failed with
/// a code that the program added, it is that one.
int code_for(const Error& error);

bool is_error_code(int code);

// These throw an Error if a code or a class is not one that they can work on.

int class_of(int code);
std::string string_of(int code);

int add_error_class();
int add_error_code(int error_class);
void add_error_string(int code, std::string_view text);
void remove_error_class(int error_class);
void remove_error_code(int code);
void remove_error_string(int code);

/// What the attribute MPI_LASTUSEDCODE points to: the highest class, or MPI_ERR_LASTCODE while none has been added.
inline int last_used_code = MPI_ERR_LASTCODE;

} // namespace cohort::api
