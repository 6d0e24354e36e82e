#include "base/pool.hpp"

#include <algorithm>
#include <bit>

namespace cohort {
namespace {

/// From about here on, a few freed blocks make malloc give memory back to the system, and the next ones then cost a
/// fault for each page.
constexpr std::size_t least_cached = std::size_t{8} * 1024;
constexpr std::size_t cache_limit = std::size_t{8} << 20;

struct CachedBlock {
    void* memory;
    std::size_t capacity;
};

/// A cache of large free blocks, oldest first.
std::array<CachedBlock, cache_limit / least_cached> cache{};
CachedBlock* cache_end = cache.data();
std::size_t cached_bytes = 0;

bool is_worth_caching(std::size_t bytes) {
    return bytes >= least_cached && bytes <= cache_limit / 2;
}

/// Eight classes for each power of two, since many blocks are a header and a power of two.
std::size_t capacity_for(std::size_t bytes) {
    const std::size_t step = std::bit_floor(bytes) / 8;
    return (bytes + step - 1) / step * step;
}

void* take_cached(CachedBlock* entry) {
    const CachedBlock block = *entry;
    cache_end = std::shift_left(entry, cache_end, 1);
    cached_bytes -= block.capacity;
    return block.memory;
}

} // namespace

void* Pool::allocate_large(std::size_t bytes) {
    if (!recycles || !is_worth_caching(bytes))
        return ::operator new(bytes);
    const std::size_t capacity = capacity_for(bytes);
    for (CachedBlock* entry = cache_end; entry != cache.data();)
        if ((--entry)->capacity == capacity)
            return take_cached(entry);
    return ::operator new(capacity);
}

void Pool::free_slow(void* block, std::size_t bytes) {
    if (!recycles || !is_worth_caching(bytes))
        return ::operator delete(block);
    const std::size_t capacity = capacity_for(bytes);
    while (cached_bytes + capacity > cache_limit)
        ::operator delete(take_cached(cache.data()));
    *cache_end++ = {block, capacity};
    cached_bytes += capacity;
}

} // namespace cohort
