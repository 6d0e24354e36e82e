/// The codes that calls return. Each stands for an error class, and for a while also for the message that went with it.
#pragma once

#include "base/error.hpp"

#include <string>

namespace cohort::api {

/// A code of the error's class, whose string is the error's message.
int code_for(const Error& error);

/// Both throw an Error if `code` is none.
int class_of(int code);
std::string string_of(int code);

/// What the attribute MPI_LASTUSEDCODE points to.
inline int last_used_code = MPI_ERR_LASTCODE;

} // namespace cohort::api
