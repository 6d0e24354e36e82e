/// Which bytes of an aggregator's window the ranks access: a bit for each, so that any number of runs takes the same
/// memory, and they may come in any order and overlap.
#pragma once

#include "io/storage.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace cohort::io {

class Coverage {
public:
    /// Forgets all, and makes room for offsets below `bytes`.
    void reset(Count bytes) { words_.assign((bytes + bits - 1) / bits, 0); }

    /// `run` must not be empty.
    void add(Range run) {
        std::uint64_t* const first = &words_[run.begin / bits];
        std::uint64_t* const last = &words_[(run.end - 1) / bits];
        const std::uint64_t from_begin = all << (run.begin % bits);
        const std::uint64_t up_to_end = all >> (bits - 1 - (run.end - 1) % bits);
        if (first == last) {
            *first |= from_begin & up_to_end;
            return;
        }
        *first |= from_begin;
        std::fill(first + 1, last, all);
        *last |= up_to_end;
    }

    /// Calls `visit(run)` for the covered runs in ascending order, with holes of up to `bridged` bytes counted in.
    void visit_runs(Count bridged, const auto& visit) const {
        const Count end = std::ssize(words_) * bits;
        for (Count next = find(true, 0); next < end;) {
            Range run{next, next};
            while (next < end && next - run.end <= bridged) {
                run.end = find(false, next);
                next = find(true, run.end);
            }
            visit(run);
        }
    }

private:
    static constexpr Count bits = 64;
    static constexpr std::uint64_t all = ~std::uint64_t{0};

    /// The first offset from `offset` on whose bit is `value`, or else the end of the words.
    Count find(bool value, Count offset) const {
        std::uint64_t mask = all << (offset % bits);
        for (Count index = offset / bits; index < std::ssize(words_); ++index, mask = all)
            if (const std::uint64_t matches = (value ? words_[index] : ~words_[index]) & mask; matches != 0)
                return index * bits + std::countr_zero(matches);
        return std::ssize(words_) * bits;
    }

    std::vector<std::uint64_t> words_;
};

} // namespace cohort::io
