/// Puts and gets that the kernel carries out on the private memory of a target on this host (ipc/process_memory.hpp).
/// The target takes no part.
///
/// A system call costs far more than a short copy, so short operations are queued, and share one call at the next flush
/// or progress. The system may refuse any call. That is remembered, and the operations are handed back to the caller.
/// In a dynamic window only memory in the target's RegionTable is touched, and only while that table is locked.
#pragma once

#include "ipc/process_memory.hpp"
#include "rma/host_locks.hpp"
#include "rma/regions.hpp"

#include <array>
#include <optional>

namespace cohort::rma {

using ipc::Direction;

class SingleCopyOrigin final : private PendingWork {
public:
    /// Another rank that shares this one's locks.
    struct Target {
        int rank;
        pid_t process;
        const void* base;           ///< In its own address space.
        const RegionTable* regions; ///< Null unless the window is dynamic.
        bool allows_reads;
        bool allows_writes;
    };

    /// A put or a get that is contiguous at both ends.
    struct Copy {
        /// A put of up to this many bytes takes its data along, and so is complete at the origin at once.
        static constexpr Count longest_inline = 64;

        bool is_inline() const { return direction == Direction::write && bytes <= longest_inline; }
        Buffer own_buffer() const { return bytes_at(is_inline() ? data.data() : own, bytes); }
        TargetBuffer target_buffer() const { return {rank, offset, bytes, &byte_type()}; }

        Direction direction;
        int rank;
        Count offset;
        Count bytes;
        std::byte* own;
        std::array<std::byte, longest_inline> data;
    };

    /// `targets` are in the order of their ranks.
    SingleCopyOrigin(HostLocks& locks, const std::vector<Target>& targets);
    ~SingleCopyOrigin();

    /// Whether it is worth a try.
    bool reaches(int rank, Direction direction);

    /// Moves `bytes` between the two buffers: before it returns, or by the next flush if it `may_queue`. False if it
    /// cannot, and then any part may have been moved. For a target that it `reaches`.
    bool try_transfer(Direction direction, const TargetBuffer& target_buffer, const Buffer& own, Count bytes,
                      bool may_queue);

    /// Whether operations are queued, and all are complete at the origin.
    bool has_only_inline_puts() const { return queued_ > 0 && queued_inline_ == queued_; }

    /// Empties the queues of a rank or of `all_targets`.
    void flush(int rank);

    /// A queued operation that has failed. The caller must carry it out in another way.
    std::optional<Copy> take_refused();

private:
    class RegionsLock;

    /// One direction to one target.
    struct Channel {
        bool is_allowed;
        std::vector<Copy> queue;
    };

    struct Peer {
        Channel& channel(Direction direction) { return direction == Direction::read ? reads : writes; }

        Target target;
        Channel reads;
        Channel writes;
    };

    Peer* find(int rank);
    bool transfer_now(Peer& peer, Direction direction, const Buffer& remote, const Buffer& own, Count bytes);
    void flush(Peer& peer, Direction direction);

    bool retry() override;
    bool has_work() const override { return queued_ > 0; }
    bool is_urgent() const override { return false; }

    HostLocks& locks_;
    std::vector<Peer> peers_;
    Count queued_ = 0; ///< In all the channels.
    Count queued_inline_ = 0;
    std::vector<Copy> refused_;
};

} // namespace cohort::rma
