/// The shared-memory back end, for targets whose memory is mapped here: loads, stores and atomic instructions, with no
/// help from the target.
///
/// Every operation is complete when its call returns. The locks lie in the window's own memory, behind the data.
#pragma once

#include "base/bytes.hpp"
#include "group/group.hpp"
#include "ipc/segment.hpp"
#include "rma/backend.hpp"
#include "rma/ticket_lock.hpp"

#include <span>
#include <vector>

namespace cohort::rma {

struct PackedUpdate;

/// Valid when zero-filled.
struct SharedLock {
    TicketLock tickets;
    /// A waiter increments this and then reads the lock; a holder releases the lock and then reads this. So one sees
    /// the other.
    std::atomic<int> waiters;
};

/// The control block of one rank. Nothing touches it until the first lock, so it costs a new window no page.
struct alignas(false_sharing_range) Control {
    SharedLock epoch;                 ///< What MPI_Win_lock takes.
    SharedLock updates;               ///< For the elements that are not lock-free.
    std::atomic<int> waiting_threads; ///< This rank's, on any lock of the window. Ordered by `waiters`.
};

class SharedMemoryBackend final : public Backend {
public:
    /// `bases` and `controls` lie in `memory`, and have an entry for each of `members`.
    SharedMemoryBackend(ipc::Segment memory, std::vector<std::byte*> bases, Control* controls, Group members,
                        int own_rank);
    ~SharedMemoryBackend() override;

    bool is_shared_memory() const override { return true; }
    void put(const TargetBuffer& target_buffer, const Buffer& data, Request* request) override;
    void get(const TargetBuffer& target_buffer, const Buffer& into, Request* request) override;
    void update(const TargetBuffer& target_buffer, const Update& update, Request* request) override;
    void lock(int rank, LockMode mode) override;
    void unlock(int rank, LockMode mode) override;
    void flush(int rank, CompletionScope scope) override;
    void poll() override;

private:
    void update_in_batches(const TargetBuffer& target_buffer, const Update& update);
    void update_under_lock(int rank, const Buffer& target, Count offset, Count bytes, const PackedUpdate& update);

    std::span<Control> controls_of(int rank) const;
    void acquire(SharedLock& lock, LockMode mode);
    void release(SharedLock& lock, LockMode mode);

    ipc::Segment memory_;
    std::vector<std::byte*> bases_;
    std::span<Control> controls_;
    Group members_;
    int own_rank_;
    bool has_unfenced_stores_ = false;
    unsigned polls_ = 0;
};

} // namespace cohort::rma
