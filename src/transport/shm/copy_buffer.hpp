/// A copy buffer: a circular buffer in the receiver's shared memory, through which long messages are pipelined. The
/// sender copies one chunk in while the receiver copies the previous one out.
///
/// The receiver assigns it to one sender at a time. Long messages stay out of the packet ring, where a sender that is
/// preempted in mid-copy would hold up all the others.
#pragma once

#include "base/bytes.hpp"
#include "base/list.hpp"
#include "base/pool.hpp"
#include "datatype/stores.hpp"
#include "transport/connection.hpp"

#include <array>
#include <atomic>

namespace cohort::shm {

/// How far one end of a transfer has come through a copy buffer.
struct PipelinedCopy : Hook<>, Pooled {
    PipelinedCopy(Transfer& whole, Count position) : transfer(whole), start(position) {}

    Transfer& transfer;
    const Count start; ///< Among all the bytes since the buffer was reset.
    Count done = 0;
};

class CopyBuffer {
public:
    /// For the receiver, before it assigns the buffer to a sender.
    void reset();
    /// For the receiver: where `transfer` starts, behind the earlier ones. A multiple of the size of a page.
    Count reserve(const Transfer& transfer);

    /// Each copies one chunk, if the other side has got far enough. Earlier transfers must be complete at this end.
    bool write(PipelinedCopy& copy, Stores& stores);
    bool read(PipelinedCopy& copy);

private:
    static constexpr Count capacity = 256 * kibibyte;

    /// Each orders the copying of the bytes that it counts before the other side's use of them.
    alignas(false_sharing_range) std::atomic<Count> written_;
    alignas(false_sharing_range) std::atomic<Count> read_;
    Count reserved_;
    alignas(false_sharing_range) std::array<std::byte, capacity> bytes_;
};

} // namespace cohort::shm
