/// Random nested datatypes, each beside a naive model of its type map.
#pragma once

#include "datatype/buffer.hpp"
#include "datatype/constructors.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace cohort::random_types {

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
        const bool is_listed = between(0, 1);
        std::vector<Block> list;
        std::vector<Ref<const Datatype>> listed_types;
        Sample old = sample(depth - 1);
        Count length = between(0, 3);
        const Count gap = between(0, 1) * between(-20, 20);
        for (Count rows = between(1, 4), next = between(0, 1) * between(-30, 30); rows > 0; --rows) {
            const Count extent = old.map.extent();
            const Count count = between(0, 1) ? 1 : between(0, 5);
            const Count stride = length * extent + gap;
            if (!is_listed)
                builder.add_blocks(next, count, stride, length, *old.type);
            for (Count index = 0; is_listed && index < count; ++index)
                list.push_back({next + index * stride, length, listed_types.emplace_back(old.type).get()});
            for (Count index = 0; index < count * length; ++index)
                map.add(old.map, next + index / length * stride + index % length * extent);
            next += count * stride + (between(0, 3) == 0 ? between(-50, 50) : 0);
            if (between(0, 2) == 0) {
                old = sample(depth - 1);
                length = between(0, 3);
            }
        }
        builder.add_list(list.size(), [&](std::size_t index) { return list[index]; });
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

} // namespace cohort::random_types
