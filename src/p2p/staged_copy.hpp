/// The sender's copy of a message in its shareable heap, where a receiver on the same host reads it with no more help.
///
/// A put cannot start before the clear to send has come back. Here the first chunk is ready with the request to send,
/// and the receiver follows the rest chunk by chunk. The send still lasts until the receiver has answered.
#pragma once

#include "ipc/shareable_heap.hpp"
#include "p2p/channel.hpp"

namespace cohort {

class StagedCopy {
public:
    static constexpr Count first_chunk = 16 * kibibyte;

    StagedCopy() = default;
    StagedCopy(const StagedCopy&) = delete;
    StagedCopy& operator=(const StagedCopy&) = delete;
    ~StagedCopy() { total_bytes_ -= bytes_; }

    /// Says in `request` where the receiver will find `message`, unless it is too long or there is no room. One that
    /// lies in the heap already is not copied.
    void prepare(Channel& channel, const Buffer& message, RequestToSend& request);
    /// Copies what `prepare` has left. Call it as soon as the request has been sent.
    void stream(Channel& channel, const Buffer& message) const;

private:
    static inline Count total_bytes_ = 0; ///< Of all copies.

    ipc::ShareableBlock block_;
    Count bytes_ = 0;
    bool is_streamed_ = false;
};

/// How many bytes of a staged message can be read. Looks no further than the first chunk if that has the `needed`.
inline Count staged_so_far(const RequestToSend& request, const ipc::ShareableHeap& heap, Count needed) {
    if (request.streamed_before == RequestToSend::all_there)
        return request.bytes;
    if (needed <= StagedCopy::first_chunk)
        return StagedCopy::first_chunk;
    const Count streamed = heap.streamed.load(std::memory_order_acquire) - request.streamed_before;
    return std::min(request.bytes, StagedCopy::first_chunk + streamed);
}

} // namespace cohort
