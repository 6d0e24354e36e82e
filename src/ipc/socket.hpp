/// Abstract Unix sockets, which have no file to clean up, and which all processes that share a launcher can reach.
#pragma once

#include "base/descriptor.hpp"

#include <cstdint>

namespace cohort::ipc {

/// Random, so that a later process never has the name of one that has exited.
enum class SocketName : std::uint64_t {};

/// `type` is as for socket(2).
Descriptor bind_socket(int type, SocketName name);
/// None if nobody has that name.
Descriptor connect_socket(int type, SocketName name);
/// Sends an empty datagram through `socket` without waiting. False unless it has arrived, or nobody has that name.
bool send_datagram(int socket, SocketName to);

} // namespace cohort::ipc
