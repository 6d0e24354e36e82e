#include "datatype/buffer.hpp"

#include "base/arithmetic.hpp"
#include "base/bytes.hpp"

#include <algorithm>
#include <array>

namespace cohort {
namespace {

/// Where a row of blocks starts, and how far apart they are.
template <typename Byte>
struct Row {
    Byte* first;
    Count stride;

    Byte* operator[](Count index) const { return first + index * stride; }
};
using Source = Row<const std::byte>;
using Target = Row<std::byte>;

/// For a short run, which is what scattered data is made of, a call of memcpy would cost more than the copy.
[[gnu::always_inline]] inline void move_run(std::byte* to, const std::byte* from, Count bytes) {
    if (bytes > 64)
        std::memcpy(to, from, static_cast<std::size_t>(bytes));
    else if (bytes > 32)
        copy_both_ends<32>(to, from, bytes);
    else if (bytes >= 16)
        copy_both_ends<16>(to, from, bytes);
    else if (bytes >= 8)
        copy_both_ends<8>(to, from, bytes);
    else if (bytes >= 4)
        copy_both_ends<4>(to, from, bytes);
    else if (bytes >= 2)
        copy_both_ends<2>(to, from, bytes);
    else
        *to = *from;
}

template <std::size_t Bytes>
void move_fixed(Target to, Source from, Count count) {
#pragma GCC unroll 4
    for (Count index = 0; index < count; ++index)
        std::memcpy(to[index], from[index], Bytes);
}

/// Packs words a register at a time. The target is often memory that another core has just read, where each store
/// waits its turn, so fewer and wider stores are faster.
template <typename Word>
void move_words(Target to, Source from, Count count) {
    using Register [[gnu::vector_size(16)]] = Word;
    constexpr Count lanes = sizeof(Register) / sizeof(Word);
    Count done = 0;
    if (to.stride == sizeof(Word)) {
#pragma GCC unroll 2
        for (; done <= count - lanes; done += lanes) {
            Register words{};
#pragma GCC unroll 4
            for (Count lane = 0; lane < lanes; ++lane) {
                Word word = 0;
                std::memcpy(&word, from[done + lane], sizeof word);
                words[lane] = word;
            }
            std::memcpy(to[done], &words, sizeof words);
        }
    }
    if (done < count)
        move_fixed<sizeof(Word)>({to[done], to.stride}, {from[done], from.stride}, count - done);
}

void move_row(Target to, Source from, Count count, Count bytes) {
    switch (bytes) {
    case 1: return move_fixed<1>(to, from, count);
    case 2: return move_fixed<2>(to, from, count);
    case 4: return move_words<std::uint32_t>(to, from, count);
    case 8: return move_words<std::uint64_t>(to, from, count);
    case 12: return move_fixed<12>(to, from, count);
    case 16: return move_fixed<16>(to, from, count);
    case 24: return move_fixed<24>(to, from, count);
    case 32: return move_fixed<32>(to, from, count);
    default:
        for (Count index = 0; index < count; ++index)
            move_run(to[index], from[index], bytes);
    }
}

/// Interprets a layout (datatype/layout.hpp) to pack or unpack a stream. Packing reads the typed memory, and unpacking
/// writes it.
///
/// Each function takes the position in the stream and returns the next, so that it stays in a register.
template <bool Packing>
struct Cursor {
    using Stream = std::conditional_t<Packing, std::byte*, const std::byte*>;

    [[gnu::always_inline]] static Stream run(Stream stream, std::byte* memory, Count bytes) {
        if constexpr (Packing)
            move_run(stream, memory, bytes);
        else
            move_run(memory, stream, bytes);
        return stream + bytes;
    }

    template <Count Bytes>
    [[gnu::always_inline]] static Stream words(Stream stream, std::byte* block, std::span<const Count> offsets) {
        for (const Count offset : offsets)
            stream = run(stream, displaced(block, offset), Bytes);
        return stream;
    }

    /// Moves some of the words of a body that lists them.
    [[gnu::always_inline]] static Stream words(Stream stream, const Body& body, std::byte* block,
                                               std::span<const Count> offsets) {
        switch (body.word_bytes) {
        case 4: return words<4>(stream, block, offsets);
        case 8: return words<8>(stream, block, offsets);
        default: return words<16>(stream, block, offsets);
        }
    }

    /// Moves `count` whole blocks of a loop, starting with the one at `block`. They are `stride` apart.
    static Stream blocks(Stream stream, const Loop& loop, Count stride, std::byte* block, Count count) {
        if (!loop.body) {
            if constexpr (Packing)
                move_row({stream, loop.block_bytes}, {block, stride}, count, loop.block_bytes);
            else
                move_row({block, stride}, {stream, loop.block_bytes}, count, loop.block_bytes);
            return stream + count * loop.block_bytes;
        }
        const Body& body = *loop.body;
        for (; count > 0; --count, block = displaced(block, stride)) {
            if (body.word_bytes > 0)
                stream = words(stream, body, block, body.word_offsets);
            else
                for (const Loop& inner : body.loops)
                    stream = whole(stream, inner, block);
        }
        return stream;
    }

    [[gnu::always_inline]] static Stream whole(Stream stream, const Loop& loop, std::byte* origin) {
        std::byte* first = displaced(origin, loop.offset);
        return loop.is_one_run() ? run(stream, first, loop.block_bytes)
                                 : blocks(stream, loop, loop.stride, first, loop.count);
    }

    /// Moves `bytes` bytes of one block, after skipping `skip`.
    static Stream part_of_block(Stream stream, const Loop& loop, std::byte* block, Count skip, Count bytes) {
        if (!loop.body)
            return run(stream, block + skip, bytes);
        const Body& body = *loop.body;
        if (const Count word = body.word_bytes; word > 0 && skip % word == 0 && bytes % word == 0)
            return words(stream, body, block, std::span(body.word_offsets).subspan(skip / word, bytes / word));
        const auto index = std::upper_bound(body.ends.begin(), body.ends.end(), skip) - body.ends.begin();
        skip -= index > 0 ? body.ends[static_cast<std::size_t>(index - 1)] : 0;
        for (auto inner = body.loops.begin() + index; bytes > 0; ++inner, skip = 0) {
            const Count taken = std::min(bytes, inner->bytes() - skip);
            stream = taken == inner->bytes() ? whole(stream, *inner, block)
                                             : part(stream, *inner, inner->stride, block, skip, taken);
            bytes -= taken;
        }
        return stream;
    }

    /// Moves `bytes` bytes of a loop, after skipping `skip`: the end of a block, whole ones, and the start of another.
    static Stream part(Stream stream, const Loop& loop, Count stride, std::byte* origin, Count skip, Count bytes) {
        std::byte* block = displaced(displaced(origin, loop.offset), skip / loop.block_bytes * stride);
        if (const Count inside = skip % loop.block_bytes; inside > 0) {
            const Count taken = std::min(bytes, loop.block_bytes - inside);
            stream = part_of_block(stream, loop, block, inside, taken);
            block = displaced(block, stride);
            bytes -= taken;
        }
        const Count count = bytes / loop.block_bytes;
        stream = blocks(stream, loop, stride, block, count);
        if (const Count rest = bytes % loop.block_bytes; rest > 0)
            stream = part_of_block(stream, loop, displaced(block, count * stride), 0, rest);
        return stream;
    }

    static void move(Stream stream, const Buffer& buffer, Count offset, Count bytes) {
        const Loop& element = buffer.type->map().layout;
        const Count extent = buffer.type->extent();
        auto* origin = static_cast<std::byte*>(buffer.base);
        if (element.count == 1) {
            part(stream, element, extent, origin, offset, bytes);
            return;
        }
        origin = displaced(origin, offset / element.bytes() * extent);
        for (Count skip = offset % element.bytes(); bytes > 0; skip = 0, origin = displaced(origin, extent)) {
            const Count taken = std::min(bytes, element.bytes() - skip);
            stream = taken == element.bytes() ? whole(stream, element, origin) //
                                              : part(stream, element, element.stride, origin, skip, taken);
            bytes -= taken;
        }
    }
};

} // namespace

void detail::gather(const Buffer& buffer, Count offset, std::byte* out, Count bytes) {
    Cursor<true>::move(out, buffer, offset, bytes);
}

void detail::scatter(const Buffer& buffer, Count offset, const std::byte* in, Count bytes) {
    Cursor<false>::move(in, buffer, offset, bytes);
}

void copy(const Buffer& from, const Buffer& to) {
    const Count bytes = from.bytes();
    if (from.base == to.base && from.type == to.type)
        return;
    if (from.is_contiguous())
        return unpack(to, 0, from.data(), bytes);
    if (to.is_contiguous())
        return pack(from, 0, to.data(), bytes);

    constexpr Count chunk_bytes = 8192; // Stays in the first-level cache.
    std::array<std::byte, chunk_bytes> chunk;
    for (Count offset = 0; offset < bytes; offset += chunk_bytes) {
        const Count taken = std::min(chunk_bytes, bytes - offset);
        pack(from, offset, chunk.data(), taken);
        unpack(to, offset, chunk.data(), taken);
    }
}

Scratch::Scratch(Count count, const Datatype& type) : buffer_{nullptr, count, &type} {
    if (count == 0 || type.size() == 0)
        return;
    Count lowest = type.true_lower_bound();
    Count highest = lowest + type.true_extent();
    // A user's operation may assign whole structs, padding and all.
    if (type.lower_bound() <= lowest && highest <= type.lower_bound() + type.extent()) {
        lowest = type.lower_bound();
        highest = lowest + type.extent();
    }
    const Count reach = checked_product(count - 1, type.extent());
    Count& far_end = reach < 0 ? lowest : highest;
    far_end = checked_sum(far_end, reach);

    // It is the base that gets aligned, as in the program's own buffer, wherever the data lies relative to it.
    constexpr Count alignment = 64;
    block_bytes_ = static_cast<std::size_t>(checked_sum(checked_difference(highest, lowest), alignment));
    block_ = Pool::allocate(block_bytes_);
    const std::byte* unaligned = displaced(block_, -lowest);
    const auto excess = static_cast<Count>(reinterpret_cast<std::uintptr_t>(unaligned) % alignment);
    buffer_.base = displaced(unaligned, alignment - excess);
}

} // namespace cohort
