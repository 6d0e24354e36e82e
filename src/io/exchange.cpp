#include "io/exchange.hpp"

#include "base/error.hpp"

namespace cohort::io {

void Piece::check(Count window_bytes) const {
    bool fits = 0 <= header_.series && header_.series <= bytes() && bytes() <= window_bytes;
    Count left = bytes();
    Count end = 0;
    for (auto series = runs_.begin(); fits && series != runs_.end(); ++series) {
        fits = series->offset >= end && series->bytes > 0 && series->count > 0 &&
               (series->count == 1 || series->stride >= series->bytes);
        end = series->offset + (Count{series->count} - 1) * series->stride + series->bytes;
        left -= Count{series->count} * series->bytes;
        fits &= end <= window_bytes;
    }
    if (!fits || (!runs_.empty() && left != 0))
        fail(MPI_ERR_INTERN, "another process sent a malformed request to access a file");
}

} // namespace cohort::io
