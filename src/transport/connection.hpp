/// A connection to one peer over one transport.
///
/// It must carry packets: a header and a bounded payload, delivered reliably and in the order sent. That is enough for
/// any message. Single copies, put and the registration of a put's target are optional, and move long payloads.
/// RDMA is optional too, and serves windows.
#pragma once

#include "datatype/buffer.hpp"
#include "ipc/shareable_heap.hpp"
#include "progress/absent_peers.hpp"
#include "progress/operation.hpp"
#include "transport/header.hpp"
#include "transport/rdma.hpp"

namespace cohort {

/// One end of a put. The transport that is given it completes it from a poll, or fails it in or after
/// `close`.
class Transfer : public Operation {
public:
    Buffer buffer;
    Count bytes = 0; ///< The same at both ends, and at least 1.
    int stripes = 0; ///< For the transport: how many parts of it have not ended.

    bool fails_with(ProcessId process) const override { return stripes == 0 && Operation::fails_with(process); }

protected:
    Transfer(const Buffer& memory, Completion* counter) : Operation(counter), buffer(memory) {}
    ~Transfer() = default;
};

/// Names a registered target to the peer, which puts to it. It serves one put.
using RemoteKey = std::uint64_t;
constexpr RemoteKey no_key = 0;

class Connection {
public:
    enum class Medium : std::uint8_t {
        /// A packet is in the peer's queue when `try_send` returns, and is refused only while that queue is full.
        memory,
        /// A packet travels for a while, and costs a system call however short it is.
        network,
    };

    Connection(Medium carrier, Count largest_payload) : medium(carrier), packet_limit(largest_payload) {
        assert(packet_limit >= least_packet_limit);
    }
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    virtual ~Connection() = default;

    /// Sends `header.bytes` bytes of `payload`, from `offset` on, and is done with both when it returns. False means
    /// that there is no room now: try again after a poll.
    virtual bool try_send(const Header& header, const Buffer& payload, Count offset) = 0;

    /// Null unless the two processes have mapped each other's.
    virtual ipc::ShareableHeap* peer_heap() const { return nullptr; }

    /// Whether the next two are worth trying. They are single copies, which are over when they return and need nothing
    /// of the peer, but take longer than a put in which it helps.
    virtual bool has_single_copy() const { return false; }
    virtual bool try_read(std::uintptr_t /*address*/, std::byte* /*into*/, Count /*bytes*/) { return false; }
    virtual bool try_write(std::uintptr_t /*address*/, const std::byte* /*from*/, Count /*bytes*/) { return false; }
    /// Whether the peer is waiting in MPI, or starts to within a moment. True if that is not known.
    virtual bool peer_is_waiting() { return true; }

    /// Prepares `target` for a put by the peer. With `no_key`, the data has to come in packets.
    virtual RemoteKey register_target(Transfer& /*target*/, bool /*source_is_contiguous*/) { return no_key; }
    /// `key` is what the peer's `register_target` returned.
    virtual void put(Transfer& /*source*/, RemoteKey /*key*/) {}

    /// Whether it pays to put a contiguous payload of this size before its target is registered, in order to save a
    /// round trip. Both peers must get the same answer.
    virtual bool allows_speculative_put(Count /*bytes*/) const { return false; }
    /// A key of the sender's choice for such a put. It must be sent to the peer before the put.
    virtual RemoteKey new_speculative_key() { return no_key; }
    /// The peer must call this as soon as it has the key, since all later packets may be held up until then.
    virtual void register_speculative_target(Transfer& /*target*/, RemoteKey /*key*/) {}

    /// Null unless the regions that the peer has exposed can be reached from here now.
    virtual RdmaPath* rdma_path() { return nullptr; }

    /// Wakes the peer if it sleeps, to see what this process has stored in memory that they share.
    virtual void wake_peer() {}
    /// Wakes its progress thread if it has been away for a while and could meet `demand`. Call it repeatedly. False if
    /// the transport can never do that.
    virtual bool wake_peer_if_away(PeerDemand /*demand*/, Nanoseconds /*time*/) { return false; }

    /// Whether the peer is known to have finalized, and all that it sent has been delivered.
    virtual bool peer_has_finalized() const { return false; }

    enum class Fate : std::uint8_t { running, exited, died };
    /// Whether the peer has ended, after finalizing or without. May cost system calls. A transport that reports a
    /// foreign peer's death by itself never returns `died`.
    virtual Fate probe_peer() const { return peer_has_finalized() ? Fate::exited : Fate::running; }

    /// Gives the peer up, and fails the transfers in both directions. Nothing is sent afterwards. A transfer whose
    /// buffer a network provider is using fails only when that has let go of it.
    virtual void close(const Error& /*error*/) {}

    const Medium medium;
    const Count packet_limit;
};

} // namespace cohort
