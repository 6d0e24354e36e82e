/// The shared-memory transport.
///
/// Each process owns one inbox, to which all others write, so memory and polling grow with the ranks and not with their
/// pairs. What has been written there stays readable after its sender has exited.
#pragma once

#include "ipc/doorbell.hpp"
#include "ipc/segment.hpp"
#include "transport/shm/lane.hpp"
#include "transport/shm/ring.hpp"

#include <memory>
#include <vector>

namespace cohort::shm {

struct Inbox {
    static constexpr std::size_t lane_count = 4;

    ipc::Doorbell doorbell;
    std::atomic<bool> owner_has_finalized; ///< Publishes all that the owner has sent.
    Ring ring;
    std::array<Lane, lane_count> lanes;
};

class Endpoint;
class Link;

/// This process's end of a lane, while it is lent. The bodies of one sender go through it one after the other, since
/// several at once would only push each other out of the cache.
struct Stream : Hook<> {
    Stream(Link& way, bool arriving) : link(way), inbound(arriving) {}

    /// Moves a piece of the oldest body, if the other end has got far enough.
    bool advance();

    Link& link;
    const bool inbound;
    Lane* lane = nullptr;
    List<Passage> passages;
};

class Link final : public cohort::Link {
public:
    Link(Endpoint& endpoint, ipc::Segment inbox);

    /// The way of a short message: no call, no allocation, and one atomic instruction. False if it needs more.
    [[gnu::always_inline]] bool try_send_short(const Header& header, const void* payload, bool in_a_burst) {
        if (in_a_burst)
            writer_.expect_more();
        const auto* from = static_cast<const std::byte*>(payload);
        return writer_.try_write_once(header, [&](std::byte* to) { copy_bytes(to, from, header.bytes); });
    }

    /// The same for a payload that is too long for a slot.
    bool try_send_medium(const Header& header, const void* payload);
    static constexpr Count medium_limit = Stores::least_bytes - 1;

    bool try_send(const Header& header, const Buffer& payload, Count offset) override;
    bool try_fetch(Transfer& body, std::uintptr_t address) override;
    Ticket expect(Transfer& body, bool from_contiguous) override;
    void push(Transfer& body, Ticket ticket) override;
    bool peer_has_finalized() const override;

    /// Wakes the other process if it sleeps, to see what this one has stored in memory that they share.
    void nudge();

private:
    friend struct Stream;

    Inbox& inbox() const { return *reinterpret_cast<Inbox*>(memory_.data()); }

    Endpoint& endpoint_;
    ipc::Segment memory_;
    RingWriter writer_;
    Stores stores_;
    Stream inbound_{*this, true};
    Stream outbound_{*this, false};
    bool readable_; ///< Until the system has refused to read the other process's memory.
};

class Endpoint {
public:
    /// On an `oversubscribed` host the two ends of a message seldom run at the same time.
    explicit Endpoint(bool oversubscribed);

    const ipc::Segment::Address& address() const { return memory_.address(); }
    /// Null if the process has exited. Throws if it cannot be reached for another reason.
    std::unique_ptr<Link> connect(const ipc::Segment::Address& address);
    std::unique_ptr<Link> connect_to_self();

    /// Delivers the packets that have arrived and moves long messages on. Returns whether there was anything to do.
    [[gnu::always_inline]] bool poll(Deliver& deliver) {
        // Bounded, so that a sender which keeps up cannot hold this process here.
        constexpr int batch = 64;
        int delivered = 0;
        for (const Header* header = nullptr; delivered < batch && (header = reader.peek()); ++delivered) {
            const std::size_t bytes = header->bytes;
            deliver(*header, reader.payload(bytes));
            reader.pop(bytes);
        }
        if (oversubscribed_ && delivered > 0)
            reader.rewind();
        return (has_transfers() && advance_streams()) || delivered > 0;
    }
    bool has_transfers() const { return !streams_.empty(); }

    void set_finalized(bool finalized) { inbox().owner_has_finalized = finalized; }

    ipc::Doorbell& doorbell() const { return inbox().doorbell; }
    RingReader reader;

private:
    friend class Link;
    friend struct Stream;

    Inbox& inbox() const { return *reinterpret_cast<Inbox*>(memory_.data()); }
    void enqueue(Stream& stream, Transfer& body, Count start);
    bool advance_streams();

    ipc::Segment memory_;
    List<Stream> streams_; ///< Those that have passages.
    std::vector<Lane*> free_lanes_;
    bool oversubscribed_;
};

} // namespace cohort::shm
