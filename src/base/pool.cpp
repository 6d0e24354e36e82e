#include "base/pool.hpp"

#include <algorithm>
#include <bit>

namespace cohort {
namespace {

/// From about here on, malloc gives freed memory back to the system, and the next block costs a fault for each page.
constexpr std::size_t least_kept = std::size_t{64} * 1024;
constexpr std::size_t most_kept = std::size_t{8} << 20;

struct Spare {
    void* memory;
    std::size_t capacity;
};

/// The oldest comes first.
std::array<Spare, most_kept / least_kept> kept{};
Spare* kept_end = kept.data();
std::size_t kept_bytes = 0;

bool is_worth_keeping(std::size_t bytes) {
    return bytes >= least_kept && bytes <= most_kept / 2;
}

void* take_unexpected(Spare* place) {
    const Spare block = *place;
    kept_end = std::shift_left(place, kept_end, 1);
    kept_bytes -= block.capacity;
    return block.memory;
}

} // namespace

void* Pool::allocate_large(std::size_t bytes) {
    if (!recycles || !is_worth_keeping(bytes))
        return ::operator new(bytes);
    const std::size_t capacity = std::bit_ceil(bytes);
    for (Spare* place = kept_end; place != kept.data();)
        if ((--place)->capacity == capacity)
            return take_unexpected(place);
    return ::operator new(capacity);
}

void Pool::let_go(void* block, std::size_t bytes) {
    if (!recycles || !is_worth_keeping(bytes))
        return ::operator delete(block);
    const std::size_t capacity = std::bit_ceil(bytes);
    while (kept_bytes + capacity > most_kept)
        ::operator delete(take_unexpected(kept.data()));
    *kept_end++ = {block, capacity};
    kept_bytes += capacity;
}

} // namespace cohort
