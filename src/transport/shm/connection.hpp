/// A connection through shared memory.
///
/// A packet goes into the peer's ring. A put is a pipelined copy through one of the target's copy buffers, in which
/// both processes take part. A single copy is the kernel's (ipc/process_memory.hpp).
#pragma once

#include "ipc/segment.hpp"
#include "transport/shm/inbox.hpp"

namespace cohort::shm {

class Connection;
class Transport;

/// The transfers of one connection in one direction. They go through one copy buffer, one after the other, since
/// several at once would only push each other out of the cache.
struct Pipeline : Hook<> {
    Pipeline(Connection& owner, bool inbound) : connection(owner), is_inbound(inbound) {}

    /// Copies a chunk of the oldest transfer, if the other end has got far enough.
    bool advance();

    Connection& connection;
    const bool is_inbound;
    CopyBuffer* buffer = nullptr;
    List<PipelinedCopy> copies;
};

class Connection final : public cohort::Connection {
public:
    Connection(Transport& transport, ipc::Segment peer_inbox);

    /// The fast path for a payload that fits a slot of the ring: no call, no allocation, and one atomic instruction.
    /// False if the ring seems full, the peer sleeps or another writer comes between. `in_a_burst` says that more sends
    /// are likely to follow at once.
    [[gnu::always_inline]] bool try_send_short(const Header& header, const void* payload, bool in_a_burst) {
        if (in_a_burst)
            writer_.prefetch_ahead();
        const auto* from = static_cast<const std::byte*>(payload);
        return writer_.try_write_once(header, [&](std::byte* to) { copy_bytes(to, from, header.bytes); });
    }

    /// The same for a payload of up to `medium_limit` bytes.
    bool try_send_medium(const Header& header, const void* payload);
    static constexpr Count medium_limit = Stores::least_bytes - 1;

    bool try_send(const Header& header, const Buffer& payload, Count offset) override;
    ipc::ShareableHeap* peer_heap() const override { return &peer_inbox().heap; }
    bool has_single_copy() const override { return may_read_peer_; }
    bool try_read(std::uintptr_t address, std::byte* into, Count bytes) override;
    bool try_write(std::uintptr_t address, const std::byte* from, Count bytes) override;
    bool peer_is_waiting() override;
    RemoteKey register_target(Transfer& target, bool source_is_contiguous) override;
    void put(Transfer& source, RemoteKey key) override;
    void wake_peer() override;
    bool wake_peer_if_away(PeerDemand demand, Nanoseconds time) override;
    bool peer_has_finalized() const override;
    Fate probe_peer() const override;
    void close(const Error& error) override;

private:
    friend struct Pipeline;
    friend class Transport;

    Inbox& peer_inbox() const { return *reinterpret_cast<Inbox*>(segment_.data()); }
    void enqueue(Pipeline& pipeline, Transfer& transfer, Count start);

    Transport& transport_;
    ipc::Segment segment_;
    RingWriter writer_;
    Stores stores_;
    Pipeline inbound_{*this, true};
    Pipeline outbound_{*this, false};

    // Each holds until the system has refused.
    bool may_read_peer_;
    bool may_write_peer_ = may_read_peer_;

    std::int64_t polls_when_not_waiting_ = -1; ///< The peer's, when `peer_is_waiting` last said no.
    /// A number that changes while the peer makes calls, and since when it has stood still.
    std::int64_t peer_steps_ = -1;
    Nanoseconds peer_away_since_ = 0;
};

} // namespace cohort::shm
