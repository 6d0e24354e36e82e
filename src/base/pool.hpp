/// Free lists for the blocks that come and go with every call: requests, messages, coroutine frames and scratch memory.
///
/// A block goes back with the size that it was asked for. The lists are bounded, so a burst does not pin its memory.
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
        Shelf& shelf = shelves_[shelf_for(bytes)];
        if (!shelf.first) [[unlikely]]
            return ::operator new(shelf_for(bytes) * step);
        Free* block = shelf.first;
        shelf.first = block->next;
        --shelf.count;
        return block;
    }

    [[gnu::always_inline]] static void free(void* block, std::size_t bytes) {
        if (!recycles || bytes > largest || shelves_[shelf_for(bytes)].count * bytes > shelf_bytes) {
            let_go(block, bytes);
            return;
        }
        Shelf& shelf = shelves_[shelf_for(bytes)];
        shelf.first = new (block) Free{shelf.first};
        ++shelf.count;
    }

private:
    struct Free {
        Free* next;
    };
    struct Shelf {
        Free* first;
        std::size_t count;
    };

#ifdef COHORT_SANITIZED
    static constexpr bool recycles = false; // A sanitizer must see each block's life.
#else
    static constexpr bool recycles = true;
#endif
    static constexpr std::size_t step = 64;
    static constexpr std::size_t largest = 4096;
    static constexpr std::size_t shelf_bytes = std::size_t{1} << 20;

    static constexpr std::size_t shelf_for(std::size_t bytes) { return (bytes + step - 1) / step; }

    static void* allocate_large(std::size_t bytes);
    /// For a block that has no place on a shelf.
    static void let_go(void* block, std::size_t bytes);

    static inline std::array<Shelf, largest / step + 1> shelves_{};
};

/// Derive from this to allocate a class from the pool.
struct Pooled {
    static void* operator new(std::size_t bytes) { return Pool::allocate(bytes); }
    static void operator delete(void* block, std::size_t bytes) { Pool::free(block, bytes); }
};

} // namespace cohort
