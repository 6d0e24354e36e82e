/// Where a datatype's bytes lie, as nested loops over contiguous runs of bytes (a dataloop, in MPICH's terms).
///
/// A layout knows nothing of basic types or of bounds. It is immutable, shares its bodies with the layouts that it was
/// made from, and is always in normal form: runs that touch are one run, and like blocks at equal distances are one
/// loop. So a layout that is one run of bytes is known to be, and a regular one takes constant memory.
#pragma once

#include "base/object.hpp"
#include "base/types.hpp"

#include <vector>

namespace cohort {

struct Body;

/// `count` blocks that are `stride` bytes apart, the first at `offset`.
struct Loop {
    Count offset = 0;
    Count count = 1;
    Count stride = 0;
    Count block_bytes = 0; ///< How many bytes of data a block has.
    Ref<const Body> body;  ///< Where they lie, counted from the block's address. Null if they are one run.

    Count bytes() const { return count * block_bytes; }
    bool is_one_run() const { return count == 1 && !body; }
};

/// Loops that follow each other in the packed stream. None is empty.
struct Body : Object {
    explicit Body(std::vector<Loop> sequence);

    std::vector<Loop> loops;
    std::vector<Count> ends; ///< How many bytes have been packed after each loop, for seeking.

    /// Where the loops are short, as in an irregular index list, stepping through them would cost more than the
    /// copying. Then the same data is also listed as words of one size. Otherwise `word_bytes` is 0.
    Count word_bytes = 0; ///< 4, 8 or 16.
    std::vector<Count> word_offsets;
};

inline Loop run_of_bytes(Count bytes) {
    return {.block_bytes = bytes, .body = {}};
}

/// `count` copies of a layout that are `stride` bytes apart.
Loop repeat(Loop loop, Count count, Count stride);

/// Joins layouts, one after the other.
class Concatenation {
public:
    void append(Loop loop);
    Loop finish() &&;

private:
    std::vector<Loop> loops_;
};

} // namespace cohort
