#include "base/bytes.hpp"

#include <algorithm>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace cohort {

#ifdef __x86_64__

void copy_streaming(std::byte* to, const std::byte* from, std::size_t bytes) {
    const std::size_t start = std::min(bytes, (cache_line - offset_in_line(to)) % cache_line);
    const std::size_t end = bytes - (bytes - start) % cache_line;
    copy_bytes(to, from, start);
#pragma GCC unroll 4
    for (std::size_t done = start; done < end; done += sizeof(__m128i))
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
    copy_bytes(to + end, from + end, bytes - end);
}

void order_streaming_stores() {
    _mm_sfence();
}

#else

void copy_streaming(std::byte* to, const std::byte* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
}
void order_streaming_stores() {}

#endif

} // namespace cohort
