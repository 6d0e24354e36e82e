/// The hints that the standard defines for communicators. They are kept to be reported; no fast path needs them.
#pragma once

#include "comm/communicator.hpp"

namespace cohort {

/// Takes the hints of `info`, which may be null, that are known and have a valid value. Others keep the one they have.
void accept_hints(Communicator& comm, const Info* info);

/// Every hint that applies, defaults included.
Ref<Info> hints_of(const Communicator& comm);

/// Adds which kinds of memory a buffer may be in.
void report_memory_kinds(Info& info);

} // namespace cohort
