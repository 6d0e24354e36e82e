#include "ipc/shareable_heap.hpp"

#include "base/never_destroyed.hpp"

#include <algorithm>
#include <vector>

namespace cohort::ipc {
namespace {

struct Extent {
    Count start;
    Count end;
};

ShareableHeap* own_heap = nullptr;
constinit NeverDestroyed<std::vector<Extent>> blocks; // In order.

Extent extent_of(ShareableHeap::Arena arena) {
    constexpr Count border = ShareableHeap::messages_capacity;
    return arena == ShareableHeap::Arena::messages ? Extent{0, border}
                                                   : Extent{border, border + ShareableHeap::flags_capacity};
}

auto first_block_from(Count offset) {
    return std::ranges::lower_bound(blocks.value, offset, {}, &Extent::start);
}

} // namespace

void open_shareable_heap(ShareableHeap& heap) {
    own_heap = &heap;
}

ShareableHeap* own_shareable_heap() {
    return own_heap;
}

std::optional<Count> offset_in_own_heap(const void* address) {
    if (!own_heap)
        return std::nullopt;
    const auto offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(own_heap->bytes.data());
    return offset < own_heap->bytes.size() ? std::optional(static_cast<Count>(offset)) : std::nullopt;
}

/// First fit, which reuses the pages that have been touched.
ShareableBlock::ShareableBlock(Count bytes, ShareableHeap::Arena arena) {
    if (!own_heap || bytes == 0)
        return;
    auto [start, end] = extent_of(arena);
    auto next = first_block_from(start);
    for (; next != blocks.value.end() && next->start < std::min(start + bytes, end); ++next)
        start = next->end;
    if (end - start < bytes)
        return;
    constexpr auto unit = static_cast<Count>(false_sharing_range);
    blocks.value.insert(next, {start, start + (bytes + unit - 1) / unit * unit});
    start_ = &own_heap->bytes[start];
}

void ShareableBlock::release() const {
    blocks.value.erase(first_block_from(start_ - own_heap->bytes.data()));
}

} // namespace cohort::ipc
