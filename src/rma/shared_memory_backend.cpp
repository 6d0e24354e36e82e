#include "rma/shared_memory_backend.hpp"

#include "rma/atomics.hpp"
#include "rma/cached_segment.hpp"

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

} // namespace

SharedMemoryBackend::SharedMemoryBackend(const Membership& members, HostMemory memory)
    : segment_(std::move(memory.segment)), bases_(std::move(memory.bases)),
      locks_(members, std::move(memory.sharers), memory.controls), own_rank_(members.rank),
      shares_parts_(memory.holds_parts), is_exposed_(memory.is_exposed) {}

SharedMemoryBackend::~SharedMemoryBackend() {
    if (segment_)
        CachedSegment::keep(std::move(*segment_), static_cast<int>(locks_.sharers().size()),
                            /*leads=*/own_rank_ == locks_.sharers().front());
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
    std::byte* target = displaced(bases_[target_buffer.rank], target_buffer.offset);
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
    const Count bytes = update.bytes(target_buffer);
    const Count batch = batch_bytes - batch_bytes % element_of(*target.type).size();
    std::array<std::byte, batch_bytes> operand;
    std::array<std::byte, batch_bytes> result;
    const PackedUpdate packed{update.op, update.operand ? operand.data() : nullptr,
                              update.result ? result.data() : nullptr, update.expected};
    // A part that only this process maps is guarded by the library's lock, which its target handler holds too.
    const auto apply =
        shares_parts_ || (is_exposed_ && suits_device_atomics(*target.type)) ? update_shared : update_exclusively;
    HostLocks::Held held;
    if (shares_parts_ && !is_lock_free(target))
        held = locks_.hold(locks_.of(target_buffer.rank).updates, LockMode::exclusive);
    for (Count offset = 0; offset < bytes; offset += batch) {
        const Count length = std::min(batch, bytes - offset);
        if (update.operand)
            pack(*update.operand, offset, operand.data(), length);
        apply(target, offset, length, packed);
        if (update.result)
            unpack(*update.result, offset, result.data(), length);
    }
    has_unfenced_stores_ = true;
}

std::span<const int> SharedMemoryBackend::ranks_meant_by(const int& rank) const {
    return rank == all_targets ? std::span(locks_.sharers()) : std::span(&rank, 1);
}

void SharedMemoryBackend::lock(int rank, LockMode mode) {
    const std::span<const int> targets = ranks_meant_by(rank);
    std::size_t taken = 0;
    try {
        for (; taken < targets.size(); ++taken)
            locks_.acquire(locks_.of(targets[taken]).epoch, mode);
    } catch (const Error&) {
        for (const int target : targets.first(taken))
            locks_.release(locks_.of(target).epoch, mode);
        throw;
    }
}

void SharedMemoryBackend::unlock(int rank, LockMode mode) {
    for (const int target : ranks_meant_by(rank))
        locks_.release(locks_.of(target).epoch, mode);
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

} // namespace cohort::rma
