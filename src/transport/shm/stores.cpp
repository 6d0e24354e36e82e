#include "transport/shm/stores.hpp"

#include "base/bytes.hpp"

#include <algorithm>
#include <array>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace cohort::shm {
namespace {

#ifdef __x86_64__

void stream(std::byte* to, const std::byte* from, Count bytes) {
    const Count whole_lines = bytes - bytes % Count{cache_line};
#pragma GCC unroll 4
    for (Count done = 0; done < whole_lines; done += sizeof(__m128i))
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
    std::memcpy(to + whole_lines, from + whole_lines, bytes - whole_lines);
}

/// Streaming stores are the exception to this processor's ordering, so a release store alone would not publish them.
void drain_stores() {
    _mm_mfence();
}

#else

void stream(std::byte* to, const std::byte* from, Count bytes) {
    std::memcpy(to, from, bytes);
}
void drain_stores() {}

#endif

} // namespace

void pack_streaming(const Buffer& from, Count offset, std::byte* to, Count bytes) {
    if (from.is_contiguous()) {
        stream(to, from.data() + offset, bytes);
    } else {
        std::array<std::byte, 2048> chunk; // Stays in the first-level cache.
        for (Count done = 0; done < bytes; done += std::ssize(chunk)) {
            const Count taken = std::min<Count>(std::ssize(chunk), bytes - done);
            pack(from, offset + done, chunk.data(), taken);
            stream(to + done, chunk.data(), taken);
        }
    }
    drain_stores();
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
        drain_stores();
    choice_.record(bytes, is_timed ? now() - start : 0);
}

} // namespace cohort::shm
