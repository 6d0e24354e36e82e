#include "transport/shm/endpoint.hpp"

#include "registry/settings.hpp"

#include <sys/uio.h>

namespace cohort::shm {
namespace {

bool read_process(int pid, std::uintptr_t address, std::byte* into, Count bytes) {
    for (Count done = 0; done < bytes;) { // One call moves less than 2 GiB.
        const auto rest = static_cast<std::size_t>(bytes - done);
        const iovec here{into + done, rest};
        const iovec there{reinterpret_cast<void*>(address + done), rest};
        const ssize_t moved = process_vm_readv(pid, &here, 1, &there, 1, 0);
        if (moved <= 0)
            return false;
        done += moved;
    }
    return true;
}

} // namespace

Link::Link(Endpoint& endpoint, ipc::Segment inbox_memory)
    : cohort::Link(Ring::packet_limit, Cost::bytes), endpoint_(endpoint), memory_(std::move(inbox_memory)),
      writer_(inbox().ring), readable_(settings().single_copy && memory_.address().is_in_sight()) {}

bool Link::try_send_medium(const Header& header, const void* payload) {
    return writer_.try_write_once(header, [&](std::byte* to) { std::memcpy(to, payload, header.bytes); });
}

bool Link::try_send(const Header& header, const Buffer& payload, Count offset) {
    const auto fill = [&](std::byte* to) { stores_.write(payload, offset, to, header.bytes); };
    RingWriter::Outcome outcome = writer_.try_write(header, fill);
    if (outcome == RingWriter::Outcome::full) {
        writer_.look_at_head();
        outcome = writer_.try_write(header, fill);
    }
    if (outcome == RingWriter::Outcome::written_to_sleeper)
        inbox().doorbell.ring();
    return outcome != RingWriter::Outcome::full;
}

bool Link::try_fetch(Transfer& body, std::uintptr_t address) {
    // The kernel pins each page for its one copy, which costs more than a second copy through a lane or a few packets.
    constexpr Count most_for_packets = 4 * Ring::packet_limit;
    const bool has_lane = inbound_.lane || !endpoint_.free_lanes_.empty();
    if (!readable_ || has_lane || body.bytes <= most_for_packets || !body.buffer.is_contiguous())
        return false;
    readable_ = read_process(memory_.address().pid, address, body.buffer.data(), body.bytes);
    return readable_;
}

// A ticket is where the body starts in its lane, which leaves room to add the lane's number.

Ticket Link::expect(Transfer& body, bool /*from_contiguous*/) {
    if (body.bytes <= packet_limit || (!inbound_.lane && endpoint_.free_lanes_.empty()))
        return no_ticket;
    if (!inbound_.lane) {
        inbound_.lane = endpoint_.free_lanes_.back();
        endpoint_.free_lanes_.pop_back();
        inbound_.lane->reset();
    }
    const Count start = inbound_.lane->reserve(body);
    endpoint_.enqueue(inbound_, body, start);
    return static_cast<Ticket>(start + (inbound_.lane - endpoint_.inbox().lanes.data()) + 1);
}

void Link::push(Transfer& body, Ticket ticket) {
    const Ticket lane = (ticket - 1) % Inbox::lane_count;
    outbound_.lane = &inbox().lanes[lane];
    endpoint_.enqueue(outbound_, body, static_cast<Count>(ticket - 1 - lane));
}

bool Link::peer_has_finalized() const {
    return inbox().owner_has_finalized && endpoint_.reader.claimed() == 0;
}

void Link::nudge() {
    if (writer_.take_sleep_mark())
        inbox().doorbell.ring();
}

Endpoint::Endpoint(bool oversubscribed)
    : memory_(ipc::Segment::create(sizeof(Inbox))), oversubscribed_(oversubscribed) {
    if (!oversubscribed)
        ipc::Segment::fault_in(&inbox().ring, sizeof(Ring));
    reader = RingReader(inbox().ring);
    for (Lane& lane : inbox().lanes)
        free_lanes_.push_back(&lane);
}

std::unique_ptr<Link> Endpoint::connect(const ipc::Segment::Address& address) {
    std::optional<ipc::Segment> memory = ipc::Segment::attach(address);
    return memory ? std::make_unique<Link>(*this, std::move(*memory)) : nullptr;
}

std::unique_ptr<Link> Endpoint::connect_to_self() {
    return std::make_unique<Link>(*this, memory_.map_again());
}

void Endpoint::enqueue(Stream& stream, Transfer& body, Count start) {
    auto* passage = new Passage(body, start);
    if (stream.passages.empty())
        streams_.push_back(stream);
    stream.passages.push_back(*passage);
}

bool Stream::advance() {
    Passage& passage = passages.front();
    if (!(inbound ? lane->read(passage) : lane->write(passage, link.stores_)))
        return false;
    if (passage.done < passage.body.bytes)
        return true;
    const std::unique_ptr<Passage> over(&passages.pop_front());
    if (passages.empty()) {
        unlink();
        if (inbound)
            link.endpoint_.free_lanes_.push_back(std::exchange(lane, nullptr));
    }
    over->body.finish();
    return true;
}

bool Endpoint::advance_streams() {
    bool advanced = false;
    for (Stream& stream : streams_) {
        if (!stream.advance())
            continue;
        // Where the two ends take turns, each does all that it can before it wakes the other.
        while (oversubscribed_ && !stream.passages.empty() && stream.advance()) {
        }
        advanced = true;
        stream.link.nudge();
    }
    return advanced;
}

} // namespace cohort::shm
