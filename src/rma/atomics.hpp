/// Accumulate operations on memory that other processes update too: with the CPU's atomic instructions, or under a
/// lock.
///
/// Whether an element is lock-free depends only on its type and address, never on the call or on how much that updates.
/// So all who update one element use the same means, and exclude each other.
#pragma once

#include "rma/backend.hpp"

namespace cohort::rma {

/// The widest value that every CPU can update atomically.
constexpr Count word_bytes = 8;

inline bool is_lock_free(const Datatype& element, const std::byte* address) {
    const Count size = element.size();
    return size <= word_bytes && element.is_dense() && (reinterpret_cast<std::uintptr_t>(address) & (size - 1)) == 0;
}

/// Whether a network device may update elements of this type, on a thread or a processor of its own.
inline bool suits_device_atomics(const Datatype& type) {
    return type.family() == Family::integer;
}

/// Whether all its elements are lock-free.
bool is_lock_free(const Buffer& target);

/// Part of an update, as plain bytes. Each pointer is null where the update's is.
struct PackedUpdate {
    /// What is left of it after `bytes`.
    PackedUpdate advanced(Count bytes) const {
        return {op, operand ? operand + bytes : nullptr, result ? result + bytes : nullptr, expected};
    }

    const Op* op;
    const std::byte* operand;
    std::byte* result;
    const void* expected;
};

/// Updates one lock-free element, mostly with a single instruction. It is sequentially consistent.
void update_element(std::byte* target, const Datatype& element, const PackedUpdate& update);

/// How much is updated in one go, in buffers on the stack.
constexpr Count batch_bytes = 2048;

/// Updates `bytes` of the stream of `target` from `offset` on. The caller keeps all other updates away meanwhile.
void update_exclusively(const Buffer& target, Count offset, Count bytes, const PackedUpdate& update);

/// The same while others update too. The caller holds the target's lock for updates, unless all of `target` is
/// lock-free. It is no fence.
void update_shared(const Buffer& target, Count offset, Count bytes, const PackedUpdate& update);

} // namespace cohort::rma
