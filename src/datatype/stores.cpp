#include "datatype/stores.hpp"

#include "base/bytes.hpp"

#include <algorithm>
#include <array>
#include <atomic>

namespace cohort {

void pack_streaming(const Buffer& from, Count offset, std::byte* to, Count bytes) {
    if (from.is_contiguous()) {
        copy_streaming(to, from.data() + offset, bytes);
    } else {
        std::array<std::byte, 2048> chunk; // Stays in the first-level cache.
        for (Count done = 0; done < bytes; done += std::ssize(chunk)) {
            const Count taken = std::min<Count>(std::ssize(chunk), bytes - done);
            pack(from, offset + done, chunk.data(), taken);
            copy_streaming(to + done, chunk.data(), taken);
        }
    }
    order_streaming_stores();
}

void StoreChoice::record(Count bytes, Nanoseconds time) {
    if (is_trial()) {
        // Reading from memory is slower than from a shared cache, so streaming has to win clearly.
        constexpr double handicap = 1.5;
        const double time_per_byte = static_cast<double>(time) / static_cast<double>(bytes);
        if (next() == Kind::ordinary)
            ordinary_time_per_byte_ = time_per_byte;
        else
            votes_ = std::clamp(votes_ + (handicap * time_per_byte < ordinary_time_per_byte_ ? 1 : -1), 0, most_votes);
    }
    // While the trials disagree, they follow each other at once.
    const bool is_settled = votes_ == 0 || votes_ == most_votes;
    writes_ = (writes_ + 1) % (is_settled ? writes_between_trials : 2);
}

void Stores::write_long(const Buffer& from, Count offset, std::byte* to, Count bytes) {
    const bool is_timed = choice_.is_trial();
    const Nanoseconds start = is_timed ? now() : 0;
    if (choice_.next() == StoreChoice::Kind::streaming)
        pack_streaming(from, offset, to, bytes);
    else
        pack(from, offset, to, bytes);
    if (is_timed)
        std::atomic_thread_fence(std::memory_order_seq_cst); // Waits for the stores.
    choice_.record(bytes, is_timed ? now() - start : 0);
}

} // namespace cohort
