/// A file view: the bytes of a file that a process sees, as copies of its filetype laid end to end.
///
/// A position counts those bytes, in the file's data representation, and an offset counts all bytes of the file. A view
/// never changes, and once it is made its functions need no lock.
#pragma once

#include "datatype/runs.hpp"
#include "io/representation.hpp"
#include "io/storage.hpp"

namespace cohort::io {

class View : public Object {
public:
    /// Throws an Error unless the standard allows such a view. Only one that is not `writable` may overlap itself.
    View(Count disp, Datatype& elementary, Datatype& tile, const DataRepresentation& datarep, bool writable);

    /// The size of an etype in the file. It is positive.
    Count etype_bytes() const { return etype_bytes_; }
    /// Where the view ends: at 0 if it is empty, and otherwise beyond any file.
    Count end() const { return tiling_.bytes(); }
    /// The average length of its contiguous runs.
    Count mean_run_bytes() const { return mean_run_bytes_; }
    /// Whether each of these positions, of which there are some, has a higher offset than the one before.
    bool ascends(Range positions) const;

    /// `position` must be before the end.
    Count offset_of(Count position) const;
    /// The first of `positions` whose offset is not below `offset`, or else their end. They should ascend.
    Count first_from(Count offset, Range positions) const;
    /// The same in the whole view, even if its copies of the filetype interleave.
    Count first_from(Count offset) const;

    /// As in datatype/runs.hpp, with offsets in the file.
    bool visit_series(Range positions, const auto& visit) const {
        Count left = positions.bytes();
        return cohort::visit_series(tiling_, 0, positions.begin, left, visit);
    }
    bool visit_runs(Range positions, const auto& visit) const {
        return cohort::visit_runs(tiling_, positions.begin, positions.bytes(), visit);
    }

    const Count displacement;
    const Ref<Datatype> etype;
    const Ref<Datatype> filetype;
    const DataRepresentation& representation;

private:
    Loop tiling_;
    Count etype_bytes_ = 1;
    Count tile_bytes_ = 0;
    Count mean_run_bytes_ = offset_limit;
    bool tile_overlaps_itself_ = false;
    bool tiles_overlap_ = false;
};

} // namespace cohort::io
