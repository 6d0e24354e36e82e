#include "transport/shm/lane.hpp"

#include <algorithm>
#include <bit>

namespace cohort::shm {
namespace {

/// Short pieces get the receiver started early, and long ones cost fewer signals. Each divides the lane's capacity.
Count piece_of(const Transfer& body) {
    const auto eighth = static_cast<Count>(std::bit_floor(static_cast<std::size_t>(body.bytes / 8)));
    return std::clamp(eighth, Count{16} * 1024, Count{64} * 1024);
}

/// A message this long does not stay in the cache, so its destination need not be fetched before it is overwritten.
constexpr Count least_for_streaming = Count{8} << 20;

void copy_out(const Transfer& body, Count done, const std::byte* from, Count bytes) {
    if (!body.buffer.is_contiguous()) {
        unpack(body.buffer, done, from, bytes);
    } else if (body.bytes < least_for_streaming) {
        std::memcpy(body.buffer.data() + done, from, bytes);
    } else {
        copy_streaming(body.buffer.data() + done, from, bytes);
        order_streaming_stores();
    }
}

} // namespace

void Lane::reset() {
    written_.store(0, std::memory_order_relaxed);
    read_.store(0, std::memory_order_relaxed);
}

Count Lane::write(const Transfer& body, Count done, Stores& stores) {
    if (done >= capacity && done - read_.load(std::memory_order_acquire) >= capacity)
        return 0;
    const Count bytes = std::min(piece_of(body), body.bytes - done);
    stores.write(body.buffer, done, &bytes_[done % capacity], bytes);
    written_.store(done + bytes, std::memory_order_release);
    return bytes;
}

Count Lane::read(const Transfer& body, Count done) {
    const Count bytes = std::min(piece_of(body), written_.load(std::memory_order_acquire) - done);
    if (bytes == 0)
        return 0;
    copy_out(body, done, &bytes_[done % capacity], bytes);
    read_.store(done + bytes, std::memory_order_release);
    return bytes;
}

} // namespace cohort::shm
