/// Copying a message's bytes. For a short one, a call to memcpy would cost as much as the copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace cohort {

constexpr std::size_t cache_line = 64;

/// How far apart to keep what different processors write: they prefetch lines in pairs.
constexpr std::size_t false_sharing_range = 2 * cache_line;

inline std::size_t offset_in_line(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) % cache_line;
}

/// Prefetches a cache line in exclusive state, ahead of a store.
[[gnu::always_inline]] inline void prefetch_for_writing(const void* address) {
#ifdef __x86_64__ // Every such processor accepts this, but compilers use it only when told of a newer one.
    asm("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/// Copies with non-temporal stores, where the processor has them. Not even a release store publishes the bytes, unless
/// `order_streaming_stores` has come between.
void copy_streaming(std::byte* to, const std::byte* from, std::size_t bytes);
void order_streaming_stores();

/// Copies between `width` and twice `width` bytes as two moves, which may overlap each other.
template <std::size_t width>
[[gnu::always_inline]] inline void copy_both_ends(std::byte* to, const std::byte* from, std::size_t bytes) {
    std::memcpy(to, from, width);
    std::memcpy(to + bytes - width, from + bytes - width, width);
}

[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
    if (bytes >= 8 && bytes <= 16) [[likely]] {
        copy_both_ends<8>(to, from, bytes);
    } else if (bytes > 32) {
        std::memcpy(to, from, bytes);
    } else if (bytes > 16) {
        copy_both_ends<16>(to, from, bytes);
    } else if (bytes >= 4) {
        copy_both_ends<4>(to, from, bytes);
    } else if (bytes > 0) {
        to[bytes / 2] = from[bytes / 2];
        copy_both_ends<1>(to, from, bytes);
    }
}

} // namespace cohort
