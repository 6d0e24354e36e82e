#include "transport/shm/transport.hpp"

#include "registry/settings.hpp"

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
    ipc::Segment::Address address = inbox_address();
    address.server = ipc::DescriptorServer::own_address(); // It may have been started since.
    return {reinterpret_cast<const char*>(&address), sizeof address};
}

std::string Transport::describe() const {
    return fmt::format("shared memory at /proc/{}/fd/{}", inbox_address().pid, inbox_address().descriptor);
}

Connection* Transport::connect(ProcessId process, std::string_view address) {
    ipc::Segment::Address peer_inbox{};
    address.copy(reinterpret_cast<char*>(&peer_inbox), sizeof peer_inbox);
    std::optional<ipc::Segment> segment = ipc::Segment::attach(peer_inbox);
    if (segment && settings().fault_tolerance) {
        ipc::Segment::Address own = inbox_address();
        own.server = ipc::DescriptorServer::own_address();
        reinterpret_cast<Inbox*>(segment->data())->writers.add(own);
    }
    return segment ? &connections_.try_emplace(process, *this, std::move(*segment)).first->second : nullptr;
}

Connection* Transport::connect_to_self(ProcessId self) {
    return &connections_.try_emplace(self, *this, segment_.map_again()).first->second;
}

bool Transport::try_disconnect(ProcessId process) {
    const auto found = connections_.find(process);
    if (found == connections_.end())
        return true;
    const Connection& connection = found->second;
    if (connection.inbound_.is_linked() || connection.outbound_.is_linked())
        return false;
    if (connection.inbound_.buffer) // It was closed in the middle of a transfer.
        free_buffers_.push_back(connection.inbound_.buffer);
    connections_.erase(found);
    return true;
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
