/// Control messages: bytes of any length for the library in another process, which needs no receive for them.
///
/// They keep their order with all other packets, and pass whatever has become of the context that they are about.
#pragma once

#include "p2p/context.hpp"

#include <string>
#include <string_view>

namespace cohort {

/// `about` is one of the receiver's contexts. Never blocks, and loses the message if the receiver has failed.
void send_control_message(ProcessId receiver, ContextId about, std::string_view message);

/// Is called from a poll, with a message that may hold anything.
using ControlHandler = void(ProcessId sender, ContextId about, std::string_view message);
void set_control_handler(ControlHandler& handler);

void handle_control(const Header& header, const std::byte* payload);

} // namespace cohort
