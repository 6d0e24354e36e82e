#include "transport/shm/lane.hpp"

#include <algorithm>

namespace cohort::shm {

void Lane::reset() {
    written_.store(0, std::memory_order_relaxed);
    read_.store(0, std::memory_order_relaxed);
}

Count Lane::write(const Transfer& body, Count done, Stores& stores) {
    if (done >= capacity && done - read_.load(std::memory_order_acquire) >= capacity)
        return 0;
    const Count bytes = std::min(piece, body.bytes - done);
    stores.write(body.buffer, done, &bytes_[done % capacity], bytes);
    written_.store(done + bytes, std::memory_order_release);
    return bytes;
}

Count Lane::read(const Transfer& body, Count done) {
    const Count bytes = std::min(piece, written_.load(std::memory_order_acquire) - done);
    if (bytes == 0)
        return 0;
    unpack(body.buffer, done, &bytes_[done % capacity], bytes);
    read_.store(done + bytes, std::memory_order_release);
    return bytes;
}

} // namespace cohort::shm
