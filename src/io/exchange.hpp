/// What the ranks tell each other in two-phase I/O (io/two_phase.hpp).
///
/// In each round, a rank sends a request to every aggregator whose window its range reaches into. That is a header, and
/// unless it is empty the runs that the rank accesses there, and for a write their data. A read gets its data in a
/// reply, which is short if the file ends first.
#pragma once

#include "coll/team.hpp"
#include "datatype/runs.hpp"
#include "io/hints.hpp"
#include "io/storage.hpp"

#include <vector>

namespace cohort::io {

/// What a rank tells all others of its access, before the first round.
struct Outline {
    Range range; ///< From its first byte in the file to its last. Empty if it has nothing for the aggregators.
    Count mean_run_bytes = 0;
};

/// What all ranks of one collective access have in common.
struct Exchange {
    Direction direction;
    Team requests;
    Team replies; ///< Their receives are posted before those of the requests, so they need a tag of their own.
    std::vector<int> aggregators;
    Hints hints;
    std::vector<Outline> outlines{};
};

/// What one rank accesses in one window.
class Piece {
public:
    /// Offsets count from the start of the window, and ascend.
    void append(const Series& series) {
        const auto narrow = [](Count value) { return static_cast<std::int32_t>(value); };
        runs_.push_back({narrow(series.offset), narrow(series.bytes), narrow(series.count), narrow(series.stride)});
        ++header_.series;
        header_.bytes += series.count * series.bytes;
    }

    Count bytes() const { return header_.bytes; }
    /// The memory that it takes with its data.
    Count footprint() const { return header_.series * Count{sizeof(Runs)} + bytes(); }

    /// Throws an Error unless what has arrived of it so far fits a window of this size.
    void check(Count window_bytes) const;

    /// Calls `visit(run, data)` for each run.
    void visit_runs(const auto& visit) const {
        std::byte* next = data;
        for (const Runs& series : runs_)
            for (Count index = 0, offset = series.offset; index < series.count; ++index, offset += series.stride)
                visit(Range{offset, offset + series.bytes}, std::exchange(next, next + series.bytes));
    }

    // Its messages.
    Buffer header_buffer() { return bytes_at(&header_, sizeof header_); }
    Buffer runs_buffer() {
        runs_.resize(header_.series);
        return bytes_at(runs_.data(), header_.series * Count{sizeof(Runs)});
    }
    Buffer data_buffer() const { return bytes_at(data, bytes()); }

    std::byte* data = nullptr; ///< Packed.

private:
    struct Runs {
        std::int32_t offset;
        std::int32_t bytes;
        std::int32_t count;
        std::int32_t stride;
    };

    struct {
        Count series = 0;
        Count bytes = 0;
    } header_;
    std::vector<Runs> runs_;
};

} // namespace cohort::io
