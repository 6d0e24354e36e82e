/// Memory of this process that the others on its host have mapped, so that they can use what it holds in place.
///
/// It lies in the process's inbox, so a peer needs no second mapping, and none ever goes stale. It takes memory only
/// where it has been touched.
#pragma once

#include "base/bytes.hpp"
#include "base/types.hpp"

#include <array>
#include <atomic>
#include <optional>
#include <utility>

namespace cohort::ipc {

/// Valid when zero-filled.
struct ShareableHeap {
    /// Blocks that last long have an arena of their own, so that they never crowd out messages.
    enum class Arena : std::uint8_t { flags, messages };
    static constexpr Count flags_capacity = 256 * kibibyte;
    static constexpr Count messages_capacity = 2 * mebibyte;

    /// How many bytes the owner has ever copied in while their reader may have been waiting. Publishes them.
    alignas(false_sharing_range) std::atomic<Count> streamed;
    alignas(false_sharing_range) std::array<std::byte, messages_capacity + flags_capacity> bytes;
};

/// Until this is called, nothing is shareable. `heap` must last as long as the process.
void open_shareable_heap(ShareableHeap& heap);
/// Null until then.
ShareableHeap* own_shareable_heap();

/// Where `address` lies in this process's heap, if it does.
std::optional<Count> offset_in_own_heap(const void* address);

/// Owns a block of this process's heap, which shares no cache line with another.
class ShareableBlock {
public:
    ShareableBlock() = default;
    /// Empty if the heap is closed or the arena is full.
    explicit ShareableBlock(Count bytes, ShareableHeap::Arena arena = ShareableHeap::Arena::messages);
    ShareableBlock(ShareableBlock&& other) noexcept : start_(std::exchange(other.start_, nullptr)) {}
    ShareableBlock& operator=(ShareableBlock&& other) noexcept {
        std::swap(start_, other.start_);
        return *this;
    }
    ~ShareableBlock() {
        if (start_)
            release();
    }

    /// Null if it is empty.
    std::byte* data() const { return start_; }

private:
    void release() const;

    std::byte* start_ = nullptr;
};

} // namespace cohort::ipc
