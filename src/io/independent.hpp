/// An independent access, in which this process moves its own data between memory and the file.
#pragma once

#include "io/access.hpp"

namespace cohort::io {

/// Must be called without the lock. `sieve_bytes` is as for ListIo.
void move_independently(Storage& storage, Access& access, Count sieve_bytes);

} // namespace cohort::io
