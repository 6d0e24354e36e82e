#include "ipc/shareable_heap.hpp"
#include "support/catch.hpp"

using namespace cohort;
using namespace cohort::ipc;

namespace {

const ShareableHeap& open_heap() {
    static ShareableHeap heap;
    open_shareable_heap(heap);
    return heap;
}

} // namespace

TEST_CASE("the shareable heap reuses the first gap that fits, and refuses what does not") {
    open_heap();
    constexpr Count quarter = ShareableHeap::messages_capacity / 4;
    std::optional<ShareableBlock> first(quarter);
    const ShareableBlock second(quarter - 1);
    const std::byte* start = first->data();
    REQUIRE(second.data() == start + quarter);
    first.reset();
    CHECK(ShareableBlock(quarter).data() == start);
    CHECK(ShareableBlock(quarter + 1).data() == start + 2 * quarter);
    CHECK(ShareableBlock(2 * quarter).data() == start + 2 * quarter);
    CHECK(ShareableBlock(2 * quarter + 1).data() == nullptr);
}

TEST_CASE("each arena of the shareable heap fills up by itself") {
    const ShareableHeap& heap = open_heap();
    const ShareableBlock flags(ShareableHeap::flags_capacity, ShareableHeap::Arena::flags);
    CHECK(ShareableBlock(1, ShareableHeap::Arena::flags).data() == nullptr);
    CHECK(ShareableBlock(ShareableHeap::messages_capacity + 1).data() == nullptr);
    const ShareableBlock messages(ShareableHeap::messages_capacity);
    CHECK(ShareableBlock(1).data() == nullptr);
    CHECK(offset_in_own_heap(messages.data()) == 0);
    CHECK(offset_in_own_heap(flags.data()) == ShareableHeap::messages_capacity);
    CHECK(!offset_in_own_heap(heap.bytes.data() + heap.bytes.size()));
    CHECK(!offset_in_own_heap(&heap.streamed));
}
