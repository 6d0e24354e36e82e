#include "p2p/peer.hpp"

#include "base/pool.hpp"
#include "p2p/transports.hpp"
#include "runtime/abort.hpp"
#include "runtime/directory.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace cohort {

struct Peer::Outgoing : Hook<>, Pooled {
    Header header;
    Buffer payload{};
    Count sent = 0;
    Count bytes = 0;
    Completion* completion = nullptr;
    Ref<const Datatype> type;
    std::array<std::byte, std::max(sizeof(Announcement), sizeof(Grant))> value{};
};

constinit List<Peer> Peer::backlogged_;

Peer::Peer(ProcessId process) : id(process) {}

void Peer::create_table(int job_size) {
    table_ = static_cast<Entry*>(std::calloc(job_size, sizeof(Entry))); // Pages of sentinels cost no memory.
    if (!table_)
        throw std::bad_alloc();
}

Peer& Peer::create(ProcessId process) {
    return *(table_[number(process)].peer = new Peer(process));
}

Link* Peer::connect() try {
    if (id == transports.self) {
        link_ = transports.link_to_self();
    } else {
        if (!lookup_)
            lookup_ = std::make_unique<CardLookup>(id);
        const std::optional<std::string> card = lookup_->poll();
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
    table_[number(id)].express = backlog_.empty() && !throttled_ ? dynamic_cast<shm::Link*>(link_.get()) : nullptr;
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
    if (backlog_.empty() && try_send(header, payload, sent, bytes))
        return;
    Outgoing& rest = enqueue(header, bytes);
    rest.payload = payload;
    rest.type = payload.type;
    rest.sent = sent;
    rest.completion = &completion;
    completion.expect();
}

void Peer::send_value(const Header& header, const void* value, std::size_t size) {
    const auto bytes = static_cast<Count>(size);
    if (Count sent = 0; backlog_.empty() && try_send(header, bytes_at(value, bytes), sent, bytes))
        return;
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
    if (backlog_.empty()) {
        backlogged_.push_back(*this);
        table_[number(id)].express = nullptr;
        notify_threads(); // One that sleeps with no time limit has work now.
    }
    backlog_.push_back(packet);
    return packet;
}

bool Peer::drain_backlog() {
    bool advanced = false;
    for (Outgoing& packet : backlog_) {
        const Count before = packet.sent;
        if (!try_send(packet.header, packet.payload, packet.sent, packet.bytes))
            return advanced || packet.sent > before;
        advanced = true;
        packet.unlink();
        if (packet.completion)
            packet.completion->finish();
        delete &packet;
    }
    unlink();
    update_express_link();
    return true;
}

} // namespace cohort
