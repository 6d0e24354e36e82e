#include "ipc/shareable_heap.hpp"
#include "support/catch.hpp"

using namespace cohort;
using namespace cohort::ipc;

namespace {

const HeapLocation& open_heap() {
    static HeapLocation location{};
    open_shareable_heap(location);
    return location;
}

std::uintptr_t address_of(const std::byte* byte) {
    return reinterpret_cast<std::uintptr_t>(byte);
}

} // namespace

TEST_CASE("the shareable heap reuses the first gap that fits, and refuses what does not") {
    open_heap();
    constexpr Count quarter = shareable_heap_bytes / 4;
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

TEST_CASE("a peer finds exactly the bytes that lie in the shareable heap") {
    const HeapLocation& location = open_heap();
    const ShareableBlock whole(shareable_heap_bytes);
    constexpr Count last = shareable_heap_bytes - 1;
    whole.data()[last] = std::byte{42};
    const std::uintptr_t start = address_of(whole.data());

    PeerHeap peer;
    const std::byte* found = peer.find(location, start + last, 1);
    REQUIRE(found != nullptr);
    CHECK(*found == std::byte{42});
    CHECK(peer.find(location, start + last, 2) == nullptr);
    CHECK(peer.find(location, start - 1, 2) == nullptr);
    CHECK(peer.find(location, 0, 1) == nullptr);
    CHECK(peer.find(HeapLocation{}, 0, 1) == nullptr);
}
