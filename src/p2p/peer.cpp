#include "p2p/peer.hpp"

#include "base/pool.hpp"
#include "p2p/bundle.hpp"
#include "p2p/express.hpp"
#include "p2p/transports.hpp"
#include "runtime/abort.hpp"
#include "runtime/directory.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace cohort {
namespace {

/// Sends that follow each other this closely are a burst.
constexpr Nanoseconds longest_pause_in_a_burst = 5 * microsecond;

/// The start of a burst leaves at once, so a program that sends a few messages and then computes loses no overlap.
constexpr int sent_at_once = 16;
constexpr int most_held_back = 64;

/// Their pages cost no memory until they are written.
template <typename T>
T** new_null_pointers(int count) {
    void* table = std::calloc(count, sizeof(void*));
    return table ? static_cast<T**>(table) : throw std::bad_alloc();
}

} // namespace

struct Peer::Outgoing : Hook<>, Pooled {
    Header header;
    Buffer payload{};
    Count sent = 0;
    Count bytes = 0;
    Serial serial = 0;
    Completion* completion = nullptr;
    Ref<const Datatype> type;
    std::array<std::byte, std::max(sizeof(Announcement), sizeof(Grant))> value{};
};

constinit List<Peer> Peer::backlogged_;

Peer::Peer(ProcessId process) : id(process) {}

void Peer::create_table(int job_size) {
    table_ = new_null_pointers<Peer>(job_size);
    express_links = new_null_pointers<shm::Link>(job_size);
}

Peer& Peer::create(ProcessId process) {
    return *(table_[number(process)] = new Peer(process));
}

Link* Peer::connect() try {
    if (id == transports.self) {
        link_ = transports.link_to_self();
    } else {
        if (!lookup_)
            lookup_ = std::make_unique<CardLookup>(id);
        const std::optional<std::string> card = lookup_->poll(/*is_waiting=*/!backlog_.empty() || last_received != 0);
        if (!card)
            return nullptr;
        lookup_.reset();
        link_ = transports.link_to(id, *card);
    }
    update_express_link();
    return link_.get();
} catch (const std::exception&) {
    abort_job_over_exception();
}

void Peer::update_express_link() {
    express_links[number(id)] = backlog_.empty() && !throttled_ ? dynamic_cast<shm::Link*>(link_.get()) : nullptr;
}

void Peer::set_throttled(bool throttled) {
    throttled_ = throttled;
    update_express_link();
}

bool Peer::try_send(Header header, const Buffer& payload, Count& sent, Count bytes) {
    Link* way = link();
    if (!way)
        return false;
    do {
        header.bytes = static_cast<std::uint16_t>(std::min(bytes - sent, way->packet_limit));
        if (!way->try_send(header, payload, sent))
            return false;
        sent += header.bytes;
    } while (sent < bytes);
    return true;
}

void Peer::send(const Header& header, const Buffer& payload, Count bytes, Completion& completion) {
    Count sent = 0;
    if (!is_clear() || !try_send(header, payload, sent, bytes))
        enqueue_rest(header, payload, sent, bytes, completion);
}

void Peer::send_or_hold_back(const Header& header, const Buffer& payload, Count bytes, Completion& completion) {
    if (!gains_from_bundles() || bytes > Bundle::longest_payload)
        return send(header, payload, bytes, completion);
    const bool goes_on = now() - burst_paused_at_ < longest_pause_in_a_burst;
    burst_length_ = goes_on ? std::min(burst_length_, sent_at_once) + 1 : 1;
    if (burst_length_ <= sent_at_once) {
        send(header, payload, bytes, completion);
    } else {
        enqueue_rest(header, payload, 0, bytes, completion);
        if (++held_back_ == most_held_back)
            drain_backlog();
    }
    burst_paused_at_ = now();
}

bool Peer::is_clear() {
    if (held_back_ > 0) [[unlikely]]
        drain_backlog();
    return backlog_.empty();
}

void Peer::enqueue_rest(const Header& header, const Buffer& payload, Count sent, Count bytes, Completion& completion) {
    Outgoing& rest = enqueue(header, bytes);
    rest.payload = payload;
    rest.type = payload.type;
    rest.sent = sent;
    rest.completion = &completion;
    completion.expect();
}

bool Peer::try_send_value(const Header& header, const void* value, std::size_t size) {
    const auto bytes = static_cast<Count>(size);
    Count sent = 0;
    return is_clear() && try_send(header, bytes_at(value, bytes), sent, bytes);
}

void Peer::send_value(const Header& header, const void* value, std::size_t size) {
    if (try_send_value(header, value, size))
        return;
    const auto bytes = static_cast<Count>(size);
    Outgoing& packet = enqueue(header, bytes);
    packet.payload = bytes_at(packet.value.data(), bytes);
    copy(bytes_at(value, bytes), packet.payload);
}

void Peer::tell(PacketKind kind, Serial serial, const void* value, std::size_t size) {
    send_value({.kind = kind, .sender = transports.self, .context = serial}, value, size);
}

Peer::Outgoing& Peer::enqueue(const Header& header, Count bytes) {
    Outgoing& packet = *new Outgoing;
    packet.header = header;
    packet.bytes = bytes;
    if (header.kind == PacketKind::synchronous || header.kind == PacketKind::announce)
        unsent_[packet.serial = last_sent] = &packet;
    if (backlog_.empty()) {
        backlogged_.push_back(*this);
        express_links[number(id)] = nullptr;
        notify_threads(); // One that sleeps with no time limit has work now.
    }
    backlog_.push_back(packet);
    return packet;
}

/// Returns how many of the oldest have left.
int Peer::try_send_from_backlog() {
    if (gains_from_bundles()) {
        Bundle bundle;
        int count = 0;
        for (const Outgoing& packet : backlog_) {
            if (!bundle.try_add(packet.header, packet.payload, packet.bytes))
                break;
            ++count;
        }
        const Header header{.kind = PacketKind::bundle, .sender = transports.self};
        if (Count sent = 0; count > 1)
            return try_send(header, bundle.contents(), sent, bundle.contents().count) ? count : 0;
    }
    Outgoing& oldest = backlog_.front();
    return try_send(oldest.header, oldest.payload, oldest.sent, oldest.bytes) ? 1 : 0;
}

bool Peer::drain_backlog() {
    held_back_ = 0;
    for (bool advanced = false; !backlog_.empty(); advanced = true) {
        const Count before = backlog_.front().sent;
        int gone = try_send_from_backlog();
        if (gone == 0)
            return advanced || backlog_.front().sent > before;
        while (gone-- > 0) {
            const std::unique_ptr<Outgoing> packet(&backlog_.front());
            packet->unlink();
            if (packet->serial != 0)
                unsent_.erase(packet->serial);
            if (packet->completion)
                packet->completion->finish();
        }
    }
    leave_backlogged();
    return true;
}

void Peer::leave_backlogged() {
    held_back_ = 0;
    unlink();
    update_express_link();
}

bool Peer::try_withdraw(Serial serial) {
    const auto entry = unsent_.extract(serial);
    if (entry.empty())
        return false;
    Outgoing& packet = *entry.mapped();
    packet.header = {.kind = PacketKind::withdrawn, .sender = transports.self};
    packet.payload = bytes_at(nullptr, 0);
    packet.bytes = 0;
    if (Completion* completion = std::exchange(packet.completion, nullptr))
        completion->finish();
    return true;
}

void Peer::drop_cancellations() {
    if (backlog_.empty())
        return;
    for (Outgoing& packet : backlog_) {
        if (packet.header.kind != PacketKind::withdrawn && packet.header.kind != PacketKind::retract)
            continue;
        last_sent -= packet.header.kind == PacketKind::withdrawn ? 1 : 0;
        packet.unlink();
        delete &packet;
    }
    if (backlog_.empty())
        leave_backlogged();
}

} // namespace cohort
