/// A pipeline for the bodies of long messages: the sender copies a piece in while the receiver copies the last out.
///
/// A lane belongs to the receiver, which lends it to one sender at a time. Long messages stay out of the ring, where a
/// sender that is preempted in mid-copy would hold up everybody behind it.
#pragma once

#include "base/bytes.hpp"
#include "base/list.hpp"
#include "base/pool.hpp"
#include "transport/shm/stores.hpp"
#include "transport/transport.hpp"

#include <array>
#include <atomic>

namespace cohort::shm {

/// One body's way through a lane.
struct Passage : Hook<>, Pooled {
    Passage(Transfer& whole, Count place) : body(whole), start(place) {}

    Transfer& body;
    const Count start; ///< Among all the bytes since the lane was reset.
    Count done = 0;
};

class Lane {
public:
    /// For the receiver, before it lends the lane.
    void reset();
    /// For the receiver: where `body` starts, behind those before it. A multiple of the size of a page.
    Count reserve(const Transfer& body);

    /// Each moves one piece, if the other side has got far enough. The passages before must be over at this end.
    bool write(Passage& passage, Stores& stores);
    bool read(Passage& passage);

private:
    static constexpr Count capacity = Count{256} * 1024;

    /// Each orders the copying of the bytes that it counts before the other side's use of them.
    alignas(false_sharing_range) std::atomic<Count> written_;
    alignas(false_sharing_range) std::atomic<Count> read_;
    Count reserved_;
    alignas(false_sharing_range) std::array<std::byte, capacity> bytes_;
};

} // namespace cohort::shm
