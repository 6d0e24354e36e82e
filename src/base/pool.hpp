/// Free lists for the blocks that come and go with every call: requests, messages, coroutine frames and scratch memory.
///
/// There is one list for each size class, so a block must be freed with the size that was requested. The lists are
/// bounded, so a burst does not pin its memory.
#pragma once

#include <array>
#include <cstddef>
#include <new>

namespace cohort {

class Pool {
public:
    [[gnu::always_inline]] static void* allocate(std::size_t bytes) {
        if (bytes > largest)
            return allocate_large(bytes);
        FreeList& list = free_lists_[size_class(bytes)];
        if (!list.first) [[unlikely]]
            return ::operator new(size_class(bytes) * granularity);
        FreeBlock* block = list.first;
        list.first = block->next;
        --list.count;
        return block;
    }

    [[gnu::always_inline]] static void free(void* block, std::size_t bytes) {
        if (!recycles || bytes > largest || free_lists_[size_class(bytes)].count * bytes > most_bytes_per_list) {
            free_slow(block, bytes);
            return;
        }
        FreeList& list = free_lists_[size_class(bytes)];
        list.first = new (block) FreeBlock{list.first};
        ++list.count;
    }

private:
    struct FreeBlock {
        FreeBlock* next;
    };
    struct FreeList {
        FreeBlock* first;
        std::size_t count;
    };

#ifdef COHORT_SANITIZED
    static constexpr bool recycles = false; // A sanitizer must see each block's life.
#else
    static constexpr bool recycles = true;
#endif
    static constexpr std::size_t granularity = 64;
    static constexpr std::size_t largest = 4096;
    static constexpr std::size_t most_bytes_per_list = std::size_t{1} << 20;

    static constexpr std::size_t size_class(std::size_t bytes) { return (bytes + granularity - 1) / granularity; }

    static void* allocate_large(std::size_t bytes);
    /// For a block that is too large for the size classes, or whose free list is full.
    static void free_slow(void* block, std::size_t bytes);

    static inline std::array<FreeList, largest / granularity + 1> free_lists_{};
};

/// Derive from this to allocate a class from the pool.
struct Pooled {
    static void* operator new(std::size_t bytes) { return Pool::allocate(bytes); }
    static void operator delete(void* block, std::size_t bytes) { Pool::free(block, bytes); }
};

} // namespace cohort
