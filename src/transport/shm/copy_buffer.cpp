#include "transport/shm/copy_buffer.hpp"

#include "registry/tunables.hpp"

#include <algorithm>
#include <bit>

namespace cohort::shm {
namespace {

/// Short chunks get the receiver started early, and long ones need less synchronization. Each divides the capacity.
Count chunk_size(const Transfer& transfer) {
    const auto eighth = static_cast<Count>(std::bit_floor(static_cast<std::size_t>(transfer.bytes / 8)));
    return std::clamp(eighth, 16 * kibibyte, 64 * kibibyte);
}

void copy_out(const Transfer& target, Count done, const std::byte* from, Count bytes) {
    if (!target.buffer.is_contiguous()) {
        unpack(target.buffer, done, from, bytes);
    } else if (target.bytes < tunables.streaming_copy_bytes) {
        std::memcpy(target.buffer.data() + done, from, bytes);
    } else { // The message will not stay in the cache, so its target need not be fetched before it is overwritten.
        copy_streaming(target.buffer.data() + done, from, bytes);
        order_streaming_stores();
    }
}

} // namespace

void CopyBuffer::reset() {
    written_.store(0, std::memory_order_relaxed);
    read_.store(0, std::memory_order_relaxed);
    reserved_ = 0;
}

Count CopyBuffer::reserve(const Transfer& transfer) {
    const Count chunk = chunk_size(transfer);
    const Count start = (reserved_ + chunk - 1) / chunk * chunk; // So that no chunk wraps around.
    reserved_ = start + transfer.bytes;
    return start;
}

bool CopyBuffer::write(PipelinedCopy& copy, Stores& stores) {
    const Count position = copy.start + copy.done;
    const Count bytes = std::min(chunk_size(copy.transfer), copy.transfer.bytes - copy.done);
    assert(position % capacity + bytes <= capacity);
    if (position + bytes > capacity && position + bytes - read_.load(std::memory_order_acquire) > capacity)
        return false;
    stores.write(copy.transfer.buffer, copy.done, &bytes_[position % capacity], bytes);
    written_.store(position + bytes, std::memory_order_release);
    copy.done += bytes;
    return true;
}

bool CopyBuffer::read(PipelinedCopy& copy) {
    const Count position = copy.start + copy.done;
    const Count bytes = std::min(chunk_size(copy.transfer), copy.transfer.bytes - copy.done);
    if (written_.load(std::memory_order_acquire) < position + bytes)
        return false;
    copy_out(copy.transfer, copy.done, &bytes_[position % capacity], bytes);
    read_.store(position + bytes, std::memory_order_release);
    copy.done += bytes;
    return true;
}

} // namespace cohort::shm
