#include "p2p/send_queue.hpp"

#include "base/pool.hpp"
#include "p2p/bundle.hpp"
#include "registry/counters.hpp"

#include <algorithm>
#include <array>

namespace cohort {
namespace {

/// Sends that follow each other this closely are a burst.
constexpr Nanoseconds longest_pause_in_a_burst = 5 * microsecond;

bool needs_answer(const Header& header) {
    return header.kind == PacketKind::synchronous || header.kind == PacketKind::request_to_send;
}

} // namespace

/// A packet that waits in the queue. It may stand for several: the unsent rest of a long payload.
struct SendQueue::Packet : Hook<>, Pooled {
    Header header;
    Buffer payload{};
    Count sent = 0;
    Count bytes = 0;
    Sequence sequence = 0;
    Completion* completion = nullptr;
    Ref<const Datatype> type;
    std::array<std::byte, std::max(sizeof(RequestToSend), sizeof(ClearToSend))> value{};
};

void SendQueue::send(const Header& header, const Buffer& payload, Count bytes, Completion& counter) {
    Count sent = 0;
    if (!is_empty_after_flush() || !try_send(header, payload, sent, bytes))
        enqueue_rest(header, payload, sent, bytes, counter);
    count_sequence(header);
}

void SendQueue::send_or_hold_back(const Header& header, const Buffer& payload, Count bytes, Completion& counter) {
    assert(!needs_answer(header));
    if (!gains_from_bundles() || bytes > Bundle::longest_payload)
        return send(header, payload, bytes, counter);
    const bool burst_goes_on = now() - last_send_of_burst_ < longest_pause_in_a_burst;
    burst_length_ = burst_goes_on ? burst_length_ + 1 : 1;
    // The start of a burst leaves at once, so a program that sends a few messages and then computes loses no overlap.
    if (burst_length_ <= tunables.burst_unbundled) {
        send(header, payload, bytes, counter);
    } else {
        enqueue_rest(header, payload, 0, bytes, counter);
        if (++held_back_ >= tunables.burst_bundled)
            retry();
    }
    last_send_of_burst_ = now();
}

bool SendQueue::try_send_value(const Header& header, const void* value, std::size_t size) {
    const auto bytes = static_cast<Count>(size);
    Count sent = 0;
    if (!is_empty_after_flush() || !try_send(header, bytes_at(value, bytes), sent, bytes))
        return false;
    count_sequence(header);
    return true;
}

void SendQueue::send_value(const Header& header, const void* value, std::size_t size) {
    assert(size <= sizeof(Packet::value));
    if (try_send_value(header, value, size))
        return;
    const auto bytes = static_cast<Count>(size);
    Packet& packet = enqueue(header, bytes);
    packet.payload = bytes_at(packet.value.data(), bytes);
    copy(bytes_at(value, bytes), packet.payload);
    count_sequence(header);
}

void SendQueue::send_copy(const Header& header, std::span<const std::byte> bytes) {
    if (std::ssize(bytes) <= least_packet_limit && try_send_value(header, bytes.data(), bytes.size()))
        return;
    struct Copy {
        std::vector<std::byte> bytes;
        Completion completion;
    };
    auto copy = std::make_unique<Copy>();
    copy->bytes.assign(bytes.begin(), bytes.end());
    send(header, bytes_at(copy->bytes.data(), std::ssize(bytes)), std::ssize(bytes), copy->completion);
    if (Completion& completion = copy->completion; !completion.is_done())
        completion.then([](void* self) { delete static_cast<Copy*>(self); }, copy.release());
}

void SendQueue::send_control(PacketKind kind, Sequence sequence, const void* value, std::size_t size) {
    send_value({.kind = kind, .sender = engine().global_self, .context = sequence}, value, size);
}

/// Call this only once the packet has left or is queued, so that an exception leaves no gap in the numbers.
void SendQueue::count_sequence(const Header& header) {
    last_sequence_ += needs_answer(header) ? 1 : 0;
}

void SendQueue::set_throttled(bool throttled) {
    is_throttled_ = throttled;
    note_change();
}

bool SendQueue::gains_from_bundles() const {
    const Connection* connection = peer.if_connected();
    return connection && connection->medium == Connection::Medium::network;
}

/// Whether the queue is empty, so that a new packet overtakes none. First tries to send those held back for a bundle.
bool SendQueue::is_empty_after_flush() {
    if (held_back_ > 0) [[unlikely]]
        retry();
    return packets_.empty();
}

bool SendQueue::try_send(Header header, const Buffer& payload, Count& sent, Count bytes) {
    Connection* connection = peer.connection();
    if (!connection)
        return false;
    do {
        header.bytes = static_cast<std::uint16_t>(std::min(bytes - sent, connection->packet_limit));
        if (!connection->try_send(header, payload, sent))
            return false;
        sent += header.bytes;
    } while (sent < bytes);
    return true;
}

SendQueue::Packet& SendQueue::enqueue(const Header& header, Count bytes) {
    auto packet = std::make_unique<Packet>();
    packet->header = header;
    packet->bytes = bytes;
    if (needs_answer(header))
        numbered_[packet->sequence = next_sequence()] = packet.get();
    ++counters.queued_packets;
    const bool was_empty = packets_.empty();
    packets_.push_back(*packet);
    if (was_empty) {
        track();
        schedule();
        note_change();
    }
    return *packet.release();
}

void SendQueue::enqueue_rest(const Header& header, const Buffer& payload, Count sent, Count bytes,
                             Completion& counter) {
    Packet& rest = enqueue(header, bytes);
    rest.payload = payload;
    rest.type = payload.type;
    rest.sent = sent;
    rest.completion = &counter;
    counter.expect();
}

void SendQueue::note_change() {
    if (packets_.empty()) {
        held_back_ = 0;
        stop_tracking();
    }
    peer.allow_fast_path(packets_.empty() && !is_throttled_);
}

/// Returns how many have left: several if they made a bundle.
int SendQueue::try_send_oldest() {
    if (gains_from_bundles()) {
        Bundle bundle;
        int count = 0;
        for (const Packet& packet : packets_) {
            if (!bundle.try_add(packet.header, packet.payload, packet.bytes))
                break;
            ++count;
        }
        const Header header{.kind = PacketKind::bundle, .sender = engine().global_self};
        if (Count sent = 0; count > 1)
            return try_send(header, bundle.contents(), sent, bundle.contents().count) ? count : 0;
    }
    Packet& oldest = packets_.front();
    return try_send(oldest.header, oldest.payload, oldest.sent, oldest.bytes) ? 1 : 0;
}

void SendQueue::retire_oldest() {
    const std::unique_ptr<Packet> packet(&packets_.pop_front());
    if (packet->sequence != 0)
        numbered_.erase(packet->sequence);
    if (packet->completion)
        packet->completion->finish();
}

bool SendQueue::retry() {
    if (packets_.empty())
        return false;
    if (peer.has_failed()) {
        fail(peer.error());
        return true;
    }
    held_back_ = 0;
    for (bool advanced = false; !packets_.empty(); advanced = true) {
        const Count before = packets_.front().sent;
        int gone = try_send_oldest();
        if (gone == 0)
            return advanced || packets_.front().sent > before;
        while (gone-- > 0)
            retire_oldest();
    }
    note_change();
    return true;
}

void SendQueue::fail(const Error& error) {
    while (!packets_.empty()) {
        if (Completion* counter = packets_.front().completion)
            counter->record(error);
        retire_oldest();
    }
    note_change();
}

bool SendQueue::try_withdraw(Sequence sequence) {
    const auto entry = numbered_.extract(sequence);
    if (entry.empty())
        return false;
    Packet& packet = *entry.mapped();
    packet.header = {.kind = PacketKind::skip, .sender = engine().global_self};
    packet.payload = bytes_at(nullptr, 0);
    packet.bytes = 0;
    packet.sequence = 0;
    if (Completion* counter = std::exchange(packet.completion, nullptr))
        counter->finish();
    return true;
}

void SendQueue::drop_cancellations() {
    assert(numbered_.empty());
    for (Packet& packet : packets_) {
        if (packet.header.kind != PacketKind::skip && packet.header.kind != PacketKind::cancel)
            continue;
        last_sequence_ -= packet.header.kind == PacketKind::skip ? 1 : 0;
        packet.unlink();
        delete &packet;
    }
    note_change();
}

} // namespace cohort
