/// How a collective's buffer is divided among the ranks. These are views: they own no memory, table or datatype.
#pragma once

#include "datatype/buffer.hpp"

#include <algorithm>

namespace cohort {

/// The half-open range of ranks [first, end).
struct Ranks {
    int first;
    int end;

    int size() const { return end - first; }
    bool empty() const { return first == end; }
    bool contains(int rank) const { return first <= rank && rank < end; }
};

/// Whether two buffers begin with the same data. An equal address is not enough: it may be MPI_BOTTOM.
inline bool coincide(const Buffer& one, const Buffer& other) {
    return one.base == other.base && one.type == other.type;
}

/// One array, cut into a piece for each rank in order, so that the pieces of consecutive ranks travel as one message.
class Partition {
public:
    /// Every piece is as long as the first.
    static Partition repeating(const Buffer& first) { return {first, 0, nullptr}; }

    /// The pieces differ by at most one element.
    static Partition evenly(const Buffer& whole, int pieces) {
        return {whole.slice(0, whole.count / pieces), static_cast<int>(whole.count % pieces), nullptr};
    }

    /// The piece of a rank begins after `starts[rank]` units, and ends where the next begins.
    static Partition in_units(const Buffer& first_unit, const Count* starts) { return {first_unit, 0, starts}; }

    Buffer operator[](Ranks ranks) const {
        const Count first = start(ranks.first);
        return unit_.slice(first, start(ranks.end) - first);
    }
    Buffer operator[](int rank) const { return (*this)[Ranks{rank, rank + 1}]; }

    /// The same partition of other memory, which begins with the piece of `first_rank`.
    Partition moved_to(const Buffer& memory, int first_rank) const {
        return {memory.slice(-start(first_rank), unit_.count), longer_pieces_, starts_};
    }

private:
    Partition(const Buffer& unit, int longer_pieces, const Count* starts)
        : unit_(unit), starts_(starts), longer_pieces_(longer_pieces) {}

    Count start(int rank) const {
        return starts_ ? starts_[rank] * unit_.count : rank * unit_.count + std::min(rank, longer_pieces_);
    }

    Buffer unit_;
    const Count* starts_;
    int longer_pieces_;
};

/// A buffer for each rank, anywhere in memory and of any type.
class Blocks {
public:
    Blocks(const Partition& pieces) : pieces_(pieces) {}
    explicit Blocks(const Buffer* table) : pieces_(Partition::repeating({})), table_(table) {}

    /// One and the same buffer for every rank.
    static Blocks always(const Buffer& buffer) {
        Blocks blocks(Partition::repeating(buffer));
        blocks.step_ = 0;
        return blocks;
    }

    Buffer operator[](int rank) const { return table_ ? table_[rank] : pieces_[rank * step_]; }

private:
    Partition pieces_;
    const Buffer* table_ = nullptr;
    int step_ = 1;
};

} // namespace cohort
