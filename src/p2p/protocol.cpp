#include "p2p/protocol.hpp"

#include "p2p/control_message.hpp"
#include "p2p/operations.hpp"
#include "p2p/receive.hpp"
#include "p2p/send.hpp"
#include "p2p/tracing.hpp"

namespace cohort {
namespace {

[[gnu::noinline]] void deliver_bundle(const Header& bundle, const std::byte* contents) {
    for_each_bundled(bundle, contents, [](const Header& header, const std::byte* payload) {
        deliver_packet(header, payload);
        return true;
    });
}

[[gnu::noinline]] void deliver_any_packet(const Header& header, const std::byte* payload) {
    using enum PacketKind;
    // One from an unknown sender was for a communicator that has gone, or stands in for one that a dead writer began.
    const std::optional<ProcessId> sender = engine().processes.find(header.sender);
    if (!sender || (disruptions != 0 && engine().processes.has_failed(*sender))) [[unlikely]]
        return;
    switch (header.kind) {
    case eager:
    case synchronous:
    case request_to_send: return handle_message(header, payload);
    case speculative: return handle_speculative(header, payload);
    case data:
    case written: return handle_data(header, payload);
    case cancel: return handle_cancel(header);
    case skip: ++Channel::to(header.sender).last_received; return;
    case finish:
    case clear_to_send:
    case cancelled: return handle_answer(header, payload);
    case throttle:
    case resume: return Channel::to(header.sender).queue.set_throttled(header.kind == throttle);
    case mispredicted: Channel::to(header.sender).posted_in_time_streak = 0; return;
    case wake: return;
    case note: return handle_note(header, payload);
    case control: return handle_control(header, payload);
    case goodbye: engine().processes.peer(*sender).has_said_goodbye = true; return;
    case bundle: return deliver_bundle(header, payload);
    }
}

} // namespace

void deliver_packet(const Header& header, const std::byte* payload) {
    // The usual case calls nothing before its last step, and so saves no registers.
    if (!try_complete_oldest_receive(header, payload))
        deliver_any_packet(header, payload);
}

Protocol point_to_point_protocol() {
    return {deliver_packet, is_well_formed, fail_operations_with};
}

} // namespace cohort
