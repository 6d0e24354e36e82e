#include "base/error.hpp"
#include "datatype/buffer.hpp"
#include "datatype/constructors.hpp"
#include "datatype/external32.hpp"
#include "datatype/serialize.hpp"
#include "datatype/signature.hpp"
#include "support/catch.hpp"
#include "unit/random_types.hpp"

#include <algorithm>
#include <array>
#include <vector>

using namespace cohort;
using namespace cohort::random_types;

namespace {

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
        pack_external32(memory.as(*sample.type), 0, memory.as(*sample.type).bytes(), external.data());
        REQUIRE(external == expected);

        const Scratch back(2, *sample.type);
        unpack_external32(back.buffer(), 0, back.buffer().bytes(), external.data());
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
