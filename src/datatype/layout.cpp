#include "datatype/layout.hpp"

#include "base/arithmetic.hpp"

#include <numeric>

namespace cohort {
namespace {

/// Whether the next block of `loop` would lie `distance` bytes after its first.
bool continues_at(const Loop& loop, Count stride, Count distance) {
    Count expected = 0;
    return !__builtin_mul_overflow(loop.count, stride, &expected) && expected == distance;
}

/// Makes `first` cover `second` too, if one loop can do that.
bool absorb(Loop& first, const Loop& second) {
    const Count distance = checked_difference(second.offset, first.offset);
    if (first.is_one_run() && second.is_one_run() && distance == first.block_bytes) {
        first.block_bytes += second.block_bytes;
        return true;
    }
    if (first.block_bytes != second.block_bytes || first.body != second.body)
        return false;
    const Count stride = first.count > 1 ? first.stride : distance;
    if (!continues_at(first, stride, distance) || (second.count > 1 && second.stride != stride))
        return false;
    first.count += second.count;
    first.stride = stride;
    return true;
}

/// The size of the words that a body is best copied in, or 0.
Count word_size(const Body& body) {
    constexpr Count most_words_per_loop = 8;
    Count word_bytes = 16;
    for (const Loop& loop : body.loops)
        word_bytes = loop.body ? 1 : std::gcd(word_bytes, loop.block_bytes);
    const bool pays = word_bytes >= 4 && body.ends.back() / word_bytes <= most_words_per_loop * std::ssize(body.loops);
    return pays ? word_bytes : 0;
}

Loop once(std::vector<Loop> loops) {
    const Ref<const Body> body = make<Body>(std::move(loops));
    return {.block_bytes = body->ends.back(), .body = body};
}

} // namespace

Body::Body(std::vector<Loop> sequence) : loops(std::move(sequence)) {
    loops.shrink_to_fit();
    ends.reserve(loops.size());
    Count bytes = 0;
    for (const Loop& loop : loops) {
        bytes = checked_sum(bytes, checked_product(loop.count, loop.block_bytes));
        ends.push_back(bytes);
    }

    word_bytes = word_size(*this);
    if (word_bytes == 0)
        return;
    word_offsets.reserve(static_cast<std::size_t>(bytes / word_bytes));
    for (const Loop& loop : loops)
        for (Count block = 0; block < loop.count; ++block)
            for (Count inside = 0; inside < loop.block_bytes; inside += word_bytes)
                word_offsets.push_back(loop.offset + block * loop.stride + inside);
}

Loop repeat(Loop loop, Count count, Count stride) {
    if (count == 0 || loop.bytes() == 0)
        return {};
    if (count == 1)
        return loop;
    if (loop.is_one_run() && stride == loop.block_bytes) {
        loop.block_bytes *= count;
        return loop;
    }
    if (loop.count > 1 && !continues_at(loop, loop.stride, stride))
        loop = once({loop});
    if (loop.count == 1)
        loop.stride = stride;
    loop.count *= count;
    return loop;
}

void Concatenation::append(Loop loop) {
    if (loop.bytes() == 0)
        return;
    loops_.push_back(std::move(loop));
    // A run that has grown may have become the next block of the loop before it.
    while (loops_.size() > 1 && absorb(loops_[loops_.size() - 2], loops_.back()))
        loops_.pop_back();
}

Loop Concatenation::finish() && {
    if (loops_.empty())
        return {};
    return loops_.size() == 1 ? loops_.front() : once(std::move(loops_));
}

} // namespace cohort
