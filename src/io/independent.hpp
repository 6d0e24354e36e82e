/// An independent access, in which this process moves its own data between memory and the file.
#pragma once

#include "io/access.hpp"

namespace cohort::io {

/// Must be called without the lock.
void move_independently(Storage& storage, Access& access);

} // namespace cohort::io
