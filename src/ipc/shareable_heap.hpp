/// Memory that the other processes on this host can map, so that they read a message from it in one plain copy.
///
/// It is one segment, which is made when it is first needed and stays for good. So a peer maps it once, and no mapping
/// ever goes stale. It takes memory only where it has been touched.
#pragma once

#include "base/types.hpp"
#include "ipc/segment.hpp"

#include <atomic>

namespace cohort::ipc {

constexpr Count shareable_heap_bytes = 4 * mebibyte;

/// Where a process tells its peers about its heap. Valid when zero-filled.
struct HeapLocation {
    std::atomic<std::uintptr_t> start; ///< In the owner, or 0 while there is no heap. Publishes `segment`.
    Segment::Address segment;
};

/// Until this is called, nothing is shareable. `location` must last as long as the process.
void open_shareable_heap(HeapLocation& location);

/// Owns a block of this process's heap, which starts a cache line.
class ShareableBlock {
public:
    /// Empty if the heap is closed or full, or the system's limits leave no room for it.
    explicit ShareableBlock(Count bytes);
    ShareableBlock(const ShareableBlock&) = delete;
    ShareableBlock& operator=(const ShareableBlock&) = delete;
    ~ShareableBlock();

    /// Null if it is empty.
    std::byte* data() const { return start_; }

private:
    std::byte* start_ = nullptr;
};

/// This process's mapping of one peer's heap.
class PeerHeap {
public:
    /// Where the peer's `bytes` at `address` can be read here. Null unless they are in its heap, and that can be
    /// mapped.
    const std::byte* find(const HeapLocation& location, std::uintptr_t address, Count bytes);

private:
    bool has_tried_to_map_ = false;
    std::optional<Segment> mapping_;
};

} // namespace cohort::ipc
