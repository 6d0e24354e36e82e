#include "ipc/shareable_heap.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"

#include <map>
#include <utility>

namespace cohort::ipc {
namespace {

/// First fit, which reuses the pages that have been touched. Blocks are long, so there are never many.
class Heap {
public:
    HeapLocation* location = nullptr;

    std::byte* try_allocate(Count bytes) {
        if (!segment_ && !try_create())
            return nullptr;
        std::byte* start = segment_->data();
        for (const auto& [block, end] : blocks_) {
            if (block - start >= bytes)
                break;
            start = end;
        }
        if (segment_->data() + shareable_heap_bytes - start < bytes)
            return nullptr;
        constexpr auto line = static_cast<Count>(cache_line);
        blocks_.emplace(start, start + (bytes + line - 1) / line * line);
        return start;
    }

    void free(std::byte* block) { blocks_.erase(block); }

private:
    bool try_create() try {
        if (!location)
            return false;
        segment_ = Segment::create(shareable_heap_bytes);
        location->segment = segment_->address();
        location->start.store(reinterpret_cast<std::uintptr_t>(segment_->data()), std::memory_order_release);
        return true;
    } catch (const Error&) {
        return false;
    }

    std::optional<Segment> segment_;
    std::map<std::byte*, std::byte*> blocks_; ///< Where each starts and ends.
};

Heap& heap() {
    static Heap& instance = *new Heap; // Outlives the program's exit handlers.
    return instance;
}

} // namespace

void open_shareable_heap(HeapLocation& location) {
    heap().location = &location;
}

ShareableBlock::ShareableBlock(Count bytes) : start_(bytes > 0 ? heap().try_allocate(bytes) : nullptr) {}

ShareableBlock::~ShareableBlock() {
    if (start_)
        heap().free(start_);
}

const std::byte* PeerHeap::find(const HeapLocation& location, std::uintptr_t address, Count bytes) try {
    const std::uintptr_t start = location.start.load(std::memory_order_acquire);
    const auto offset = static_cast<Count>(address - start);
    if (start == 0 || offset < 0 || bytes > shareable_heap_bytes - offset)
        return nullptr;
    if (!std::exchange(has_tried_to_map_, true))
        mapping_ = Segment::attach(location.segment);
    return mapping_ ? mapping_->data() + offset : nullptr;
} catch (const Error&) { // The message can come another way.
    return nullptr;
}

} // namespace cohort::ipc
