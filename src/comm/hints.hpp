/// The hints that the standard defines for communicators. They are kept to be reported; no fast path needs them.
#pragma once

#include "comm/communicator.hpp"

namespace cohort {

/// Stores the known and valid hints of `info`, which may be null. Other hints keep their values.
void accept_hints(Communicator& comm, const Info* info);

/// Every hint that applies, defaults included.
Ref<Info> hints_of(const Communicator& comm);

/// Adds which kinds of memory a buffer may be in.
void report_memory_kinds(Info& info);

} // namespace cohort
