/// Stops a build in which an option such as -fdefault-real-8 has made a buffer disagree with its datatype.
///
/// MPI's datatypes cannot be promoted too. Many programs that use it send REAL(8) as MPI_DOUBLE_PRECISION and REAL(4)
/// as MPI_REAL, as other MPIs let them, and would overrun their buffers. So each call is checked instead.
#pragma once

#include <span>
#include <string>

namespace cohort::tools {

/// Throws an Error for such a call in the sources that `command` compiles. Does nothing without such an option.
void check_promoted_buffers(std::span<const std::string> command);

} // namespace cohort::tools
