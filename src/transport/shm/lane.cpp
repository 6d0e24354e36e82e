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
    reserved_ = 0;
}

Count Lane::reserve(const Transfer& body) {
    const Count piece = piece_of(body);
    const Count start = (reserved_ + piece - 1) / piece * piece; // So that no piece runs over the end.
    reserved_ = start + body.bytes;
    return start;
}

bool Lane::write(Passage& passage, Stores& stores) {
    const Count place = passage.start + passage.done;
    const Count bytes = std::min(piece_of(passage.body), passage.body.bytes - passage.done);
    if (place + bytes > capacity && place + bytes - read_.load(std::memory_order_acquire) > capacity)
        return false;
    stores.write(passage.body.buffer, passage.done, &bytes_[place % capacity], bytes);
    written_.store(place + bytes, std::memory_order_release);
    passage.done += bytes;
    return true;
}

bool Lane::read(Passage& passage) {
    const Count place = passage.start + passage.done;
    const Count bytes = std::min(piece_of(passage.body), passage.body.bytes - passage.done);
    if (written_.load(std::memory_order_acquire) < place + bytes)
        return false;
    copy_out(passage.body, passage.done, &bytes_[place % capacity], bytes);
    read_.store(place + bytes, std::memory_order_release);
    passage.done += bytes;
    return true;
}

} // namespace cohort::shm
