#include "base/error.hpp"
#include "datatype/buffer.hpp"
#include "datatype/constructors.hpp"
#include "datatype/serialize.hpp"
#include "datatype/signature.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <vector>

using namespace cohort;

namespace {

using Bytes = std::vector<std::byte>;

/// A type map as the standard writes it down: every entry and every marker.
struct NaiveMap {
    struct Entry {
        Count displacement;
        Count size;
    };
    std::vector<Entry> entries;
    std::vector<Count> lower_markers;
    std::vector<Count> upper_markers;

    void add(const NaiveMap& other, Count displacement) {
        for (const Entry& entry : other.entries)
            entries.push_back({entry.displacement + displacement, entry.size});
        for (const Count marker : other.lower_markers)
            lower_markers.push_back(marker + displacement);
        for (const Count marker : other.upper_markers)
            upper_markers.push_back(marker + displacement);
    }

    void resize(Count lower_bound, Count extent) {
        lower_markers = {lower_bound};
        upper_markers = {lower_bound + extent};
    }

    /// The displacement of each byte of the packed stream.
    std::vector<Count> stream(Count count = 1) const {
        std::vector<Count> places;
        const Count step = extent();
        for (Count element = 0; element < count; ++element)
            for (const Entry& entry : entries)
                for (Count byte = 0; byte < entry.size; ++byte)
                    places.push_back(element * step + entry.displacement + byte);
        return places;
    }

    Count true_lower_bound() const {
        Count lowest = entries.empty() ? 0 : entries.front().displacement;
        for (const Entry& entry : entries)
            lowest = std::min(lowest, entry.displacement);
        return lowest;
    }

    Count true_extent() const {
        const Count lowest = true_lower_bound();
        Count span = 0;
        for (const Entry& entry : entries)
            span = std::max(span, entry.displacement + entry.size - lowest);
        return span;
    }

    Count lower_bound() const { return lower_markers.empty() ? true_lower_bound() : std::ranges::min(lower_markers); }

    Count extent() const {
        if (!upper_markers.empty())
            return std::ranges::max(upper_markers) - lower_bound();
        Count alignment = 1;
        for (const Entry& entry : entries)
            alignment = std::max(alignment, entry.size);
        return (true_extent() + alignment - 1) / alignment * alignment;
    }
};

struct Sample {
    Ref<Datatype> type;
    NaiveMap map;
};

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    Count between(Count lowest, Count highest) { return std::uniform_int_distribution(lowest, highest)(random_); }

    Bytes bytes(Count count) {
        Bytes result(count);
        for (std::byte& byte : result)
            byte = static_cast<std::byte>(random_() >> 8);
        return result;
    }

    Sample sample(int depth) {
        if (depth == 0)
            return primitive();
        switch (between(0, 5)) {
        case 0: return primitive();
        case 1: return resized(sample(depth - 1));
        case 2: return array(sample(depth - 1));
        default: return blocks(depth);
        }
    }

private:
    Sample primitive() {
        const std::array handles{MPI_CHAR, MPI_SHORT, MPI_INT, MPI_FLOAT, MPI_DOUBLE, MPI_INTEGER16};
        Datatype& type = predefined_type(handles[between(0, handles.size() - 1)]);
        return {&type, {{{0, type.size()}}, {}, {}}};
    }

    Sample resized(Sample old) {
        const Count lower_bound = between(-8, 8);
        const Count extent = between(0, 1) ? old.type->size() : between(-40, 40);
        old.map.resize(lower_bound, extent);
        return {make_resized(*old.type, lower_bound, extent), old.map};
    }

    Sample array(const Sample& old) {
        Selection selection{.size = between(0, 7), .start = between(0, 3), .length = between(1, 3)};
        selection.period = selection.length * between(0, 2);
        NaiveMap map;
        for (Count index = selection.start; index < selection.size; ++index) {
            const Count distance = index - selection.start;
            if ((selection.period > 0 ? distance % selection.period : distance) < selection.length)
                map.add(old.map, index * old.map.extent());
        }
        map.resize(0, selection.size * old.map.extent());
        return {make_array({&selection, 1}, *old.type), map};
    }

    /// Covers the vector, indexed and struct constructors. Blocks often touch or repeat, so that they get merged.
    Sample blocks(int depth) {
        TypeBuilder builder;
        NaiveMap map;
        Sample old = sample(depth - 1);
        Count length = between(0, 3);
        const Count gap = between(0, 1) * between(-20, 20);
        for (Count rows = between(1, 4), next = between(0, 1) * between(-30, 30); rows > 0; --rows) {
            const Count extent = old.map.extent();
            const Count count = between(0, 1) ? 1 : between(0, 5);
            const Count stride = length * extent + gap;
            builder.add_blocks(next, count, stride, length, *old.type);
            for (Count index = 0; index < count * length; ++index)
                map.add(old.map, next + index / length * stride + index % length * extent);
            next += count * stride + (between(0, 3) == 0 ? between(-50, 50) : 0);
            if (between(0, 2) == 0) {
                old = sample(depth - 1);
                length = between(0, 3);
            }
        }
        return {std::move(builder).make_type(), map};
    }

    std::minstd_rand random_;
};

/// Random memory that holds some elements of a sample, with a margin on both sides.
struct Memory {
    Memory(Generator& generator, const NaiveMap& map, Count elements) : count(elements), places(map.stream(count)) {
        const Count lowest = places.empty() ? 0 : std::ranges::min(places);
        const Count highest = places.empty() ? 0 : std::ranges::max(places);
        bytes = generator.bytes(highest - lowest + 129);
        origin = 64 - lowest;
    }

    Buffer as(const Datatype& type) { return {displaced(bytes.data(), origin), count, &type}; }
    Count size() const { return std::ssize(places); }
    std::byte& at(Count position) { return bytes[origin + places[position]]; }

    Bytes stream(Count offset, Count length) {
        Bytes result;
        for (Count position = offset; position < offset + length; ++position)
            result.push_back(at(position));
        return result;
    }

    Count count;
    std::vector<Count> places;
    Bytes bytes;
    Count origin;
};

Bytes packed(const Buffer& buffer, Count offset, Count length) {
    Bytes result(length);
    pack(buffer, offset, result.data(), length);
    return result;
}

Bytes packed(const Buffer& buffer) {
    return packed(buffer, 0, buffer.bytes());
}

void for_random_types(void (*check)(Generator& generator, const Sample& sample)) {
    for (unsigned seed = 1; seed <= 1500; ++seed) {
        CAPTURE(seed);
        Generator generator(seed * 7919);
        check(generator, generator.sample(3));
    }
}

int error_class_of(const auto& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.error_class;
    }
    return MPI_SUCCESS;
}

} // namespace

TEST_CASE("random types have the size and bounds of their type maps") {
    for_random_types([](Generator&, const Sample& sample) {
        const auto& [type, map] = sample;
        REQUIRE(type->size() == std::ssize(map.stream()));
        REQUIRE(type->lower_bound() == map.lower_bound());
        REQUIRE(type->extent() == map.extent());
        REQUIRE(type->true_lower_bound() == map.true_lower_bound());
        REQUIRE(type->true_extent() == map.true_extent());
    });
}

TEST_CASE("a buffer is contiguous exactly when its bytes follow each other") {
    for_random_types([](Generator&, const Sample& sample) {
        for (const Count count : {0, 1, 2}) {
            const std::vector<Count> places = sample.map.stream(count);
            const auto jump = std::ranges::adjacent_find(places, [](Count a, Count b) { return b != a + 1; });
            REQUIRE(Buffer{nullptr, count, sample.type.get()}.is_contiguous() == (jump == places.end()));
        }
    });
}

TEST_CASE("any byte range packs and unpacks as the type map says, and nothing else is written") {
    for_random_types([](Generator& generator, const Sample& sample) {
        Memory memory(generator, sample.map, generator.between(1, 5));
        REQUIRE(packed(memory.as(*sample.type)) == memory.stream(0, memory.size()));

        const Count offset = generator.between(0, memory.size());
        const Count length = generator.between(0, memory.size() - offset);
        REQUIRE(packed(memory.as(*sample.type), offset, length) == memory.stream(offset, length));

        const Bytes incoming = generator.bytes(length);
        Memory expected = memory;
        for (Count index = 0; index < length; ++index)
            expected.at(offset + index) = incoming[index];
        unpack(memory.as(*sample.type), offset, incoming.data(), length);
        REQUIRE(memory.bytes == expected.bytes);
    });
}

TEST_CASE("strided blocks of every small size are packed") {
    Generator generator(1);
    for (Count block = 1; block <= 70; ++block) {
        CAPTURE(block);
        NaiveMap map;
        for (Count byte = 0; byte < 19 * block; ++byte)
            map.entries.push_back({byte / block * 100 + byte % block, 1});
        Memory memory(generator, map, 1);
        REQUIRE(packed(memory.as(*make_vector(19, block, 100, byte_type()))) == memory.stream(0, memory.size()));
    }
}

TEST_CASE("an irregular index list is packed word by word, from any offset") {
    Generator generator(4);
    for (MPI_Datatype handle : {MPI_INT, MPI_DOUBLE, MPI_INTEGER16}) {
        const Datatype& word = predefined_type(handle);
        TypeBuilder builder;
        NaiveMap map;
        for (int block = 0; block < 200; ++block) {
            map.entries.push_back({generator.between(-99, 99) * word.size(), word.size()});
            builder.add_block(map.entries.back().displacement, 1, word);
        }
        const Ref<Datatype> list = std::move(builder).make_type();
        REQUIRE(list->map().layout.body->word_bytes == word.size());
        Memory memory(generator, map, 3);
        for (Count offset = 0; offset < memory.size() - 96; offset += 6)
            REQUIRE(packed(memory.as(*list), offset, 96) == memory.stream(offset, 96));
    }
}

TEST_CASE("a copy between two scattered layouts keeps the stream") {
    Generator generator(2);
    const Ref<Datatype> threes = make_vector(7000, 3, 5, byte_type());
    const Ref<Datatype> sevens = make_vector(3000, 7, -8, byte_type());
    Bytes source = generator.bytes(threes->extent());
    const Buffer from{source.data(), 1, threes.get()};
    const Scratch to(1, *sevens);
    copy(from, to.buffer());
    CHECK(packed(to.buffer()) == packed(from));
}

TEST_CASE("scratch space is aligned, and holds a copy of any buffer") {
    for_random_types([](Generator& generator, const Sample& sample) {
        Memory memory(generator, sample.map, 3);
        const Scratch scratch(3, *sample.type);
        const Scratch neighbour(3, *sample.type);
        copy(memory.as(*sample.type), scratch.buffer());
        unpack(neighbour.buffer(), 0, generator.bytes(memory.size()).data(), memory.size());
        REQUIRE(packed(scratch.buffer()) == memory.stream(0, memory.size()));
        REQUIRE(reinterpret_cast<std::uintptr_t>(scratch.buffer().base) % alignof(std::max_align_t) == 0);
    });
}

TEST_CASE("a partial stream counts its whole primitives, and has no count when it ends inside one") {
    for_random_types([](Generator& generator, const Sample& sample) {
        const auto& entries = sample.map.entries;
        if (entries.empty())
            return;
        const Count primitives = generator.between(0, 3 * std::ssize(entries));
        Count bytes = 0;
        for (Count index = 0; index < primitives; ++index)
            bytes += entries[index % entries.size()].size;
        REQUIRE(primitives_in(bytes, *sample.type).value_or(-1) == primitives);
        REQUIRE(bytes_for(primitives, *sample.type).value_or(-1) == bytes);
        if (entries[primitives % entries.size()].size > 1)
            REQUIRE_FALSE(primitives_in(bytes + 1, *sample.type).has_value());
    });
}

TEST_CASE("external32 reverses the bytes of each primitive") {
    for_random_types([](Generator& generator, const Sample& sample) {
        Memory memory(generator, sample.map, 2);
        Bytes expected = memory.stream(0, memory.size());
        const auto& entries = sample.map.entries;
        auto next = expected.begin();
        for (std::size_t index = 0; index < 2 * entries.size(); ++index) {
            const auto first = std::exchange(next, next + entries[index % entries.size()].size);
            std::reverse(first, next);
        }
        Bytes external(2 * sample.type->map().external_size);
        pack_external32(memory.as(*sample.type), external.data());
        REQUIRE(external == expected);

        const Scratch back(2, *sample.type);
        unpack_external32(back.buffer(), external.data());
        REQUIRE(packed(back.buffer()) == memory.stream(0, memory.size()));
    });
}

TEST_CASE("a serialised type comes back with its layout, bounds and basic type") {
    for_random_types([](Generator& generator, const Sample& sample) {
        const Ref<const Datatype> copy = deserialize(serialize(*sample.type));
        REQUIRE(copy->is_committed());
        REQUIRE(copy->lower_bound() == sample.type->lower_bound());
        REQUIRE(copy->true_lower_bound() == sample.type->true_lower_bound());
        REQUIRE(copy->true_extent() == sample.type->true_extent());
        if (sample.type->basic_type())
            REQUIRE(copy->basic_type() == sample.type->basic_type());
        Memory memory(generator, sample.map, 2);
        REQUIRE(packed(memory.as(*copy)) == memory.stream(0, memory.size()));
    });
}

TEST_CASE("a damaged serialised type is refused, or else stays within its own true bounds") {
    for_random_types([](Generator& generator, const Sample& sample) {
        Bytes bytes = serialize(*sample.type);
        bytes[generator.between(0, std::ssize(bytes) - 1)] = generator.bytes(1).front();
        Ref<const Datatype> type;
        if (error_class_of([&] { type = deserialize(bytes); }) != MPI_SUCCESS)
            return;
        if (type->size() > 10000 || type->true_extent() > 10000)
            return;
        constexpr Count margin = 256;
        Bytes memory(type->true_extent() + 2 * margin, std::byte{0});
        std::fill_n(memory.begin() + margin, type->true_extent(), std::byte{1});
        void* base = displaced(displaced(memory.data(), margin), -type->true_lower_bound());
        REQUIRE(packed({base, 1, type.get()}) == Bytes(type->size(), std::byte{1}));
    });
}

TEST_CASE("regular types take constant memory, however they are described") {
    const Datatype& number = predefined_type(MPI_DOUBLE);
    const Ref<Datatype> billion = make_vector(1'000'000'000, 1, 32, number);
    CHECK(billion->size() == 8'000'000'000);
    CHECK_FALSE(billion->map().layout.body);

    // Seeking to the last block must not visit the others, which do not exist.
    const double last = 2.5;
    double seen = 0;
    const Buffer huge{displaced(&last, -32 * Count{999'999'999}), 1, billion.get()};
    pack(huge, billion->size() - 8, reinterpret_cast<std::byte*>(&seen), 8);
    CHECK(seen == last);

    TypeBuilder one_by_one;
    for (Count index = 0; index < 1000; ++index)
        one_by_one.add_block(index / 2 * 32 + index % 2 * 8, 1, number);
    const Loop layout = std::move(one_by_one).finish().layout;
    CHECK_FALSE(layout.body);
    CHECK(layout.count == 500);
}

TEST_CASE("only a committed type that is plain bytes has a plain size") {
    const Datatype& integer = predefined_type(MPI_INT);
    const auto once_committed = [](const Ref<Datatype>& type) {
        CHECK(type->plain_size() == -1);
        type->commit();
        return type->plain_size();
    };
    const Selection second_of_two{.size = 2, .start = 1, .length = 1};
    const Ref<Datatype> shifted = make_resized(*make_array({&second_of_two, 1}, integer), 4, 4);
    CHECK(integer.plain_size() == 4);
    CHECK(predefined_type(MPI_DOUBLE_INT).plain_size() == -1);
    CHECK(once_committed(make_vector(3, 2, 8, integer)) == 24);
    CHECK(once_committed(make_vector(3, 2, 12, integer)) == -1);
    CHECK(once_committed(make_contiguous(Count{1} << 29, integer)) == -1);
    CHECK(once_committed(shifted) == -1);
}

TEST_CASE("types that are too large or too deep are refused") {
    const Datatype& integer = predefined_type(MPI_INT);
    constexpr Count huge = Count{1} << 62;
    CHECK(error_class_of([&] { make_contiguous(huge, integer); }) == MPI_ERR_VALUE_TOO_LARGE);
    CHECK(error_class_of([&] { make_vector(3, 1, huge, integer); }) == MPI_ERR_VALUE_TOO_LARGE);
    CHECK(error_class_of([&] { make_vector(huge, 1, 0, integer); }) == MPI_ERR_VALUE_TOO_LARGE);
    CHECK(error_class_of([&] { make_resized(integer, huge, huge); }) == MPI_ERR_VALUE_TOO_LARGE);

    Ref<Datatype> deepest = &predefined_type(MPI_CHAR);
    for (Count depth = 1; depth <= max_type_depth; ++depth) {
        TypeBuilder builder;
        builder.add_block(0, 1, *deepest);
        builder.add_block(depth * (depth + 3) / 2, 1 + depth % 2, byte_type());
        deepest = std::move(builder).make_type();
    }
    CHECK(error_class_of([&] { make_contiguous(1, *deepest); }) == MPI_ERR_TYPE);
    Bytes memory = Generator(3).bytes(deepest->extent());
    CHECK(packed({memory.data(), 1, deserialize(serialize(*deepest)).get()}) ==
          packed({memory.data(), 1, deepest.get()}));
}
