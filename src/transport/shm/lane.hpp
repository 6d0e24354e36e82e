/// A pipeline for the body of one long message: the sender copies a piece in while the receiver copies the last out.
///
/// A lane belongs to the receiver, which lends it to one sender at a time. Long messages stay out of the ring, where a
/// sender that is preempted in mid-copy would hold up everybody behind it.
#pragma once

#include "base/bytes.hpp"
#include "transport/shm/stores.hpp"
#include "transport/transport.hpp"

#include <array>
#include <atomic>

namespace cohort::shm {

class Lane {
public:
    /// For the receiver, before it lends the lane.
    void reset();

    /// Each moves one piece of `body`, from `done` on, if the other side has got far enough. Returns its size.
    Count write(const Transfer& body, Count done, Stores& stores);
    Count read(const Transfer& body, Count done);

private:
    static constexpr Count capacity = Count{256} * 1024;

    /// Each orders the copying of the bytes that it counts before the other side's use of them.
    alignas(false_sharing_range) std::atomic<Count> written_;
    alignas(false_sharing_range) std::atomic<Count> read_;
    alignas(false_sharing_range) std::array<std::byte, capacity> bytes_;
};

} // namespace cohort::shm
