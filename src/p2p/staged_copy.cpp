#include "p2p/staged_copy.hpp"

namespace cohort {

void StagedCopy::prepare(Channel& channel, const Buffer& message, RequestToSend& request) {
    const Connection* connection = channel.peer().connection();
    if (!connection || !connection->peer_heap())
        return;
    std::optional<Count> offset = message.is_contiguous() ? ipc::offset_in_own_heap(message.data()) : std::nullopt;
    // More copies at once would only push each other out of the cache.
    const bool has_fitting_size = tunables.eager_limit < message.bytes() && message.bytes() <= tunables.staged_limit;
    if (!offset && has_fitting_size && total_bytes_ < 2 * tunables.staged_limit) {
        block_ = ipc::ShareableBlock(message.bytes());
        if (!block_.data())
            return;
        offset = ipc::offset_in_own_heap(block_.data());
        total_bytes_ += bytes_ = message.bytes();
        // On an oversubscribed host the receiver is unlikely to be running, and may well run next on this processor.
        is_streamed_ = !wait_environment.is_oversubscribed && bytes_ > first_chunk;
        if (is_streamed_) {
            channel.stores.write(message, 0, block_.data(), first_chunk);
            request.streamed_before = ipc::own_shareable_heap()->streamed.load(std::memory_order_relaxed);
        } else {
            pack(message, 0, block_.data(), bytes_);
        }
    }
    request.heap_offset = static_cast<std::int32_t>(offset.value_or(RequestToSend::not_staged));
}

void StagedCopy::stream(Channel& channel, const Buffer& message) const {
    if (!is_streamed_)
        return;
    // Short chunks get the receiver started early, and each costs both sides a transfer of the count's cache line.
    const Count chunk = bytes_ <= 4 * first_chunk ? first_chunk : 2 * first_chunk;
    std::atomic<Count>& streamed = ipc::own_shareable_heap()->streamed;
    const Count before = streamed.load(std::memory_order_relaxed);
    for (Count done = first_chunk; done < bytes_;) {
        const Count length = std::min(chunk, bytes_ - done);
        channel.stores.write(message, done, block_.data() + done, length);
        done += length;
        streamed.store(before + done - first_chunk, std::memory_order_release);
    }
}

} // namespace cohort
