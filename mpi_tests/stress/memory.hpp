/// The data that the stress test moves, and the model of where a datatype puts it.
#pragma once

#include "stress/faults.hpp"
#include "stress/random.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

namespace stress {

using Word = std::uint32_t;
using Bytes = std::vector<char>;

constexpr int most_bytes = 600'000;

inline void expect_equal(long long actual, long long expected, const std::string& what) {
    if (actual != expected && !faults().have_struck())
        throw std::runtime_error(what + " is " + std::to_string(actual) + ", but the model has " +
                                 std::to_string(expected));
}

inline void expect_equal(const char* actual, const Bytes& expected, const std::string& what) {
    if (expected.empty() || std::memcmp(actual, expected.data(), expected.size()) == 0)
        return;
    const auto at = std::mismatch(expected.begin(), expected.end(), actual).first - expected.begin();
    expect_equal(actual[at], expected[at], "byte " + std::to_string(at) + " of " + what);
}

/// Bytes that any rank can work out from their `name`.
inline Bytes content(std::uint64_t name, int bytes) {
    static const std::vector<std::uint64_t> noise = [] {
        std::vector<std::uint64_t> words(most_bytes / 4);
        Random random(0);
        for (std::uint64_t& word : words)
            word = random.next();
        return words;
    }();
    const char* start = reinterpret_cast<const char*>(noise.data()) + Random(name).below(most_bytes);
    return {start, start + bytes};
}

inline void append(Bytes& whole, const Bytes& part) {
    whole.insert(whole.end(), part.begin(), part.end());
}

/// A random place for a stream of bytes: to MPI a count and a datatype, to the model a list of runs.
class Layout {
public:
    Layout(Random& random, int bytes) : count(bytes), extent(bytes), runs_{{0, bytes}} {
        if (random.one_in(4))
            lay_out_regularly(random, bytes);
        else if (random.one_in(4))
            lay_out_irregularly(random, bytes);
    }
    Layout(const Layout&) = delete;
    ~Layout() { free_type(); }

    /// Operations that have started with the datatype must still complete.
    void free_type() {
        if (type != MPI_BYTE && type != MPI_DATATYPE_NULL)
            MPI_Type_free(&type);
    }

    /// `stream` may be too short to fill the layout.
    void scatter(const Bytes& stream, char* memory) const {
        auto next = stream.begin();
        for (const auto& [offset, bytes] : runs_) {
            const auto end = next + std::min<std::ptrdiff_t>(bytes, stream.end() - next);
            std::copy(std::exchange(next, end), end, memory + offset);
        }
    }

    Bytes gather(const char* memory) const {
        Bytes stream;
        for (const auto& [offset, bytes] : runs_)
            stream.insert(stream.end(), memory + offset, memory + offset + bytes);
        return stream;
    }

    int count;
    MPI_Datatype type = MPI_BYTE;
    int extent; ///< At most twice the bytes.

private:
    /// A vector, and the rest of the bytes after it.
    void lay_out_regularly(Random& random, int bytes) {
        const int block = random.pick({1, 4, 8, 24, 1000}) * (1 + bytes / 4096);
        const int stride = block + random.below(block + 1);
        const int blocks = bytes / block;
        runs_.clear();
        for (int index = 0; index <= blocks; ++index)
            runs_.push_back({index * stride, index < blocks ? block : bytes % block});
        extent = runs_.back().offset + runs_.back().bytes;

        std::array<MPI_Datatype, 2> parts{MPI_DATATYPE_NULL, MPI_BYTE};
        MPI_Type_vector(blocks, block, stride, MPI_BYTE, parts.data());
        const std::array lengths{1, runs_.back().bytes};
        const std::array<MPI_Aint, 2> offsets{0, runs_.back().offset};
        MPI_Type_create_struct(2, lengths.data(), offsets.data(), parts.data(), &type);
        MPI_Type_free(parts.data());
        commit();
    }

    /// Pieces of any length, out of order.
    void lay_out_irregularly(Random& random, int bytes) {
        const int pieces = 1 + random.below(20);
        std::vector<int> lengths(pieces), offsets(pieces);
        runs_.resize(pieces);
        extent = 0;
        int left = pieces;
        for (const int piece : random.permutation(pieces)) {
            const int length = --left == 0 ? bytes : random.below(bytes / 2 + 1);
            runs_[piece] = {offsets[piece] = extent, lengths[piece] = length};
            extent += length + random.below(length + 1);
            bytes -= length;
        }
        MPI_Type_indexed(pieces, lengths.data(), offsets.data(), MPI_BYTE, &type);
        commit();
    }

    void commit() {
        count = 1;
        MPI_Type_commit(&type);
    }

    struct Run {
        int offset;
        int bytes;
    };
    std::vector<Run> runs_;
};

/// Memory in a random layout, whose gaps and end must stay as they are.
class Buffer : public Layout {
public:
    Buffer(Random& random, int bytes, const Bytes& stream = {}) : Layout(random, bytes), memory_(holding(stream)) {}

    char* data() { return memory_.data(); }
    void expect(const Bytes& stream, const std::string& what) const {
        expect_equal(memory_.data(), holding(stream), what);
    }

private:
    Bytes holding(const Bytes& stream) const {
        Bytes memory(extent + 8);
        std::memset(memory.data(), '#', memory.size());
        scatter(stream, memory.data());
        return memory;
    }

    Bytes memory_;
};

/// An operation on Words, and its model.
struct Reduction {
    MPI_Op op;
    Word (*combine)(Word left, Word right);

    void apply(const char* left, char* right, std::size_t bytes) const {
        for (std::size_t at = 0; at < bytes; at += sizeof(Word)) {
            Word one = 0, other = 0;
            std::memcpy(&one, left + at, sizeof one);
            std::memcpy(&other, right + at, sizeof other);
            other = combine(one, other);
            std::memcpy(right + at, &other, sizeof other);
        }
    }
};

inline Reduction any_predefined_reduction(Random& random) {
    return random.pick<Reduction>({{MPI_SUM, [](Word left, Word right) { return left + right; }},
                                   {MPI_BXOR, [](Word left, Word right) { return left ^ right; }},
                                   {MPI_MAX, [](Word left, Word right) { return left > right ? left : right; }}});
}

} // namespace stress
