#include "transport/shm/transport.hpp"

namespace cohort::shm {

Transport::Transport(Deliver& deliver, bool oversubscribed)
    : deliver_(&deliver), segment_(ipc::Segment::create(sizeof(Inbox))), oversubscribed_(oversubscribed) {
    if (!oversubscribed) // The ring then lies near its reader, and its first lap takes no page faults.
        ipc::Segment::fault_in(&inbox().ring, sizeof(Ring));
    reader = RingReader(inbox().ring);
    for (CopyBuffer& buffer : inbox().copy_buffers)
        free_buffers_.push_back(&buffer);
}

std::string Transport::address() const {
    static_assert(std::has_unique_object_representations_v<ipc::Segment::Address>);
    return {reinterpret_cast<const char*>(&inbox_address()), sizeof(ipc::Segment::Address)};
}

std::string Transport::describe() const {
    return fmt::format("shared memory at /proc/{}/fd/{}", inbox_address().pid, inbox_address().descriptor);
}

Connection* Transport::connect(ProcessId /*process*/, std::string_view address) {
    ipc::Segment::Address peer_inbox{};
    address.copy(reinterpret_cast<char*>(&peer_inbox), sizeof peer_inbox);
    std::optional<ipc::Segment> segment = ipc::Segment::attach(peer_inbox);
    return segment ? &connections_.emplace_front(*this, std::move(*segment)) : nullptr;
}

Connection* Transport::connect_to_self() {
    return &connections_.emplace_front(*this, segment_.map_again());
}

bool Transport::poll() {
    constexpr int most_packets = 64; // So that a sender which keeps up cannot hold this process here.
    int delivered = 0;
    for (const Header* header = nullptr; delivered < most_packets && (header = reader.peek()); ++delivered) {
        const std::size_t bytes = header->bytes;
        deliver_(*header, reader.payload(bytes));
        reader.pop(bytes);
    }
    if (oversubscribed_ && delivered > 0)
        reader.rewind();
    return (has_transfers() && advance_pipelines()) || delivered > 0;
}

[[gnu::noinline]] bool Transport::advance_pipelines() {
    bool advanced = false;
    for (Pipeline& pipeline : pipelines_) {
        if (!pipeline.advance())
            continue;
        // Where the two ends share a processor, each copies all that it can before it wakes the other.
        while (oversubscribed_ && !pipeline.copies.empty() && pipeline.advance()) {
        }
        advanced = true;
        pipeline.connection.wake_peer();
    }
    return advanced;
}

} // namespace cohort::shm
