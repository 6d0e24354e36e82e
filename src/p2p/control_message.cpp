#include "p2p/control_message.hpp"

#include "p2p/channel.hpp"

namespace cohort {
namespace {

ControlHandler* control_handler = nullptr;

} // namespace

void send_control_message(ProcessId receiver, ContextId about, std::string_view message) {
    Channel::to(receiver).queue.send_copy({.kind = PacketKind::control,
                                           .sender = engine().global_self,
                                           .context = static_cast<std::uint64_t>(about),
                                           .tag = std::ssize(message)},
                                          std::as_bytes(std::span(message)));
}

void set_control_handler(ControlHandler& handler) {
    control_handler = &handler;
}

void handle_control(const Header& header, const std::byte* payload) {
    Channel& sender = Channel::to(header.sender);
    sender.control_message.append(reinterpret_cast<const char*>(payload), header.bytes);
    if (std::ssize(sender.control_message) < header.tag)
        return;
    const std::string message = std::exchange(sender.control_message, {});
    if (control_handler)
        control_handler(sender.peer().id, ContextId{header.context}, message);
}

} // namespace cohort
