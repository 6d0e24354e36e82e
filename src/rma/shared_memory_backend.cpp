#include "rma/shared_memory_backend.hpp"

#include "engine/engine.hpp"
#include "rma/atomics.hpp"
#include "rma/cached_segment.hpp"
#include "rma/runs.hpp"

#include <array>

namespace cohort::rma {
namespace {

void copy_short_or_long(const Buffer& from, const Buffer& to) {
    if (from.type->is_dense() && to.type->is_dense()) [[likely]]
        copy_bytes(to.data(), from.data(), from.bytes());
    else
        copy(from, to);
}

bool is_dense_or_absent(const Buffer* buffer) {
    return !buffer || buffer->type->is_dense();
}

std::byte* data_of(const Buffer* buffer) {
    return buffer ? buffer->data() : nullptr;
}

/// Keeps an atomic update, and all before it, ahead of later loads. On x86 the update itself has done so.
void fence_after_atomic_update() {
#ifdef __x86_64__
    std::atomic_thread_fence(std::memory_order_acq_rel);
#else
    std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

/// Hands out an update as plain bytes, a batch at a time.
class Batches {
public:
    Batches(const Update& update, Count bytes, const Datatype& element)
        : update_(update), bytes_(bytes), capacity_(batch_bytes / element.size() * element.size()) {}

    bool is_finished() const { return done_ == bytes_; }

    /// Calls `apply(offset, bytes, update)` for the next `length` bytes, or all that are left. Offsets start at 0.
    template <typename Apply>
    void take(Count length, const Apply& apply) {
        length = std::min(length, bytes_ - done_);
        for (Count offset = 0; offset < length; offset += capacity_) {
            const Count bytes = std::min(capacity_, length - offset);
            if (update_.operand)
                pack(*update_.operand, done_, operand_.data(), bytes);
            apply(offset, bytes,
                  PackedUpdate{update_.op, update_.operand ? operand_.data() : nullptr,
                               update_.result ? result_.data() : nullptr, update_.expected});
            if (update_.result)
                unpack(*update_.result, done_, result_.data(), bytes);
            done_ += bytes;
        }
    }

private:
    const Update& update_;
    Count bytes_;
    Count capacity_;
    Count done_ = 0;
    std::array<std::byte, batch_bytes> operand_;
    std::array<std::byte, batch_bytes> result_;
};

} // namespace

SharedMemoryBackend::SharedMemoryBackend(ipc::Segment memory, std::vector<std::byte*> bases, Control* controls,
                                         Group members, int own_rank)
    : memory_(std::move(memory)), bases_(std::move(bases)), controls_(controls, bases_.size()),
      members_(std::move(members)), own_rank_(own_rank) {}

SharedMemoryBackend::~SharedMemoryBackend() {
    CachedSegment::keep(std::move(memory_), members_.size());
}

void SharedMemoryBackend::put(const TargetBuffer& target_buffer, const Buffer& data, Request* /*request*/) {
    copy_short_or_long(data, target_buffer.from(bases_[target_buffer.rank]));
    has_unfenced_stores_ = true;
}

void SharedMemoryBackend::get(const TargetBuffer& target_buffer, const Buffer& into, Request* /*request*/) {
    copy_short_or_long(target_buffer.from(bases_[target_buffer.rank]), into);
}

void SharedMemoryBackend::update(const TargetBuffer& target_buffer, const Update& update, Request* /*request*/) {
    const Datatype& type = *target_buffer.type;
    std::byte* target = bases_[target_buffer.rank] + target_buffer.offset;
    if (target_buffer.count == 1 && type.basic_type() == &type && is_lock_free(type, target) &&
        is_dense_or_absent(update.operand) && is_dense_or_absent(update.result)) [[likely]]
        update_element(target, type, {update.op, data_of(update.operand), data_of(update.result), update.expected});
    else
        update_in_batches(target_buffer, update);
}

[[gnu::noinline]] void SharedMemoryBackend::update_in_batches(const TargetBuffer& target_buffer, const Update& update) {
    // While this thread waits for a lock, another may free the types.
    const std::array<Ref<const Datatype>, 3> kept{target_buffer.type, update.operand ? update.operand->type : nullptr,
                                                  update.result ? update.result->type : nullptr};
    const Buffer target = target_buffer.from(bases_[target_buffer.rank]);
    const Datatype& element = element_of(*target_buffer.type);
    Batches batches(update, update.bytes(target_buffer), element);

    if (element.size() > word_bytes || !element.is_dense()) {
        batches.take(target.bytes(), [&](Count offset, Count bytes, const PackedUpdate& batch) {
            update_under_lock(target_buffer.rank, target, offset, bytes, batch);
        });
        return;
    }
    visit_runs(target, [&](std::byte* run, Count length) {
        batches.take(length, [&](Count offset, Count bytes, const PackedUpdate& batch) {
            if (is_lock_free(element, run))
                update_elements(run + offset, bytes, element, batch);
            else
                update_under_lock(target_buffer.rank, {run, length / element.size(), &element}, offset, bytes, batch);
        });
        return !batches.is_finished();
    });
    has_unfenced_stores_ = true;
}

void SharedMemoryBackend::update_under_lock(int rank, const Buffer& target, Count offset, Count bytes,
                                            const PackedUpdate& update) {
    acquire(controls_[rank].updates, LockMode::exclusive);
    update_exclusively(target, offset, bytes, update);
    release(controls_[rank].updates, LockMode::exclusive);
}

std::span<Control> SharedMemoryBackend::controls_of(int rank) const {
    return rank == all_targets ? controls_ : controls_.subspan(rank, 1);
}

void SharedMemoryBackend::lock(int rank, LockMode mode) {
    for (Control& control : controls_of(rank))
        acquire(control.epoch, mode);
}

void SharedMemoryBackend::unlock(int rank, LockMode mode) {
    for (Control& control : controls_of(rank))
        release(control.epoch, mode);
    fence_after_atomic_update();
    poll();
}

void SharedMemoryBackend::flush(int /*rank*/, CompletionScope scope) {
    if (has_unfenced_stores_ && scope == CompletionScope::remote) {
        has_unfenced_stores_ = false;
        std::atomic_thread_fence(std::memory_order_seq_cst); // Only this one keeps a store before a later load.
    } else {
        fence_after_atomic_update();
    }
    poll();
}

void SharedMemoryBackend::poll() {
    // Nothing here needs progress, but the rank that this one is polling for may need it, or the processor.
    constexpr unsigned polls_between_progress = 64;
    if (++polls_ % polls_between_progress == 0) [[unlikely]]
        progress_or_yield();
}

void SharedMemoryBackend::acquire(SharedLock& lock, LockMode mode) {
    const TicketLock::Ticket ticket = lock.tickets.request(mode);
    if (lock.tickets.admits(ticket))
        return;
    ++controls_[own_rank_].waiting_threads;
    ++lock.waiters;
    // The holder can wake this process only if it has a shared-memory connection to it.
    wait_until([&] { return lock.tickets.admits(ticket); }, {.longest_sleep = millisecond});
    --lock.waiters;
    --controls_[own_rank_].waiting_threads;
}

void SharedMemoryBackend::release(SharedLock& lock, LockMode mode) {
    lock.tickets.release(mode);
    if (lock.waiters == 0)
        return;
    for (int rank = 0; rank < members_.size(); ++rank)
        if (controls_[rank].waiting_threads > 0)
            if (Connection* connection = engine().processes.peer(members_[rank]).connection())
                connection->wake_peer();
}

} // namespace cohort::rma
