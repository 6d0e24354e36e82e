/// The hints of a file: the standard's, and those of ROMIO's that job scripts and libraries commonly give.
#pragma once

#include "io/storage.hpp"
#include "objects/info.hpp"

namespace cohort::io {

/// Plain data. Rank 0's hold for all ranks, since two-phase I/O needs them to agree.
struct Hints {
    enum class Choice : std::uint8_t { automatic, enable, disable };

    /// For a file system with these properties (io/storage.hpp).
    static Hints defaults(bool is_local, Count block_bytes);
    /// The `file_perm` of `info`, which may be null.
    static int permissions_in(const Info* info);

    /// Takes the known and valid hints of `info`, which may be null. Others keep their values.
    void accept(const Info* info);
    /// `aggregator_count` is how many these hints come to.
    void report(Info& info, int aggregator_count) const;
    /// The POSIX_FADV_ value for `access_style`.
    int advice() const;

    Choice collective(Direction direction) const {
        return direction == Direction::read ? collective_read : collective_write;
    }
    /// How much of the file an independent read may cover at a time, holes included.
    Count sieve_limit() const { return sieving == Choice::disable ? 0 : sieve_bytes; }

    Count buffer_bytes = 0; ///< What an aggregator holds of the file at a time.
    Count stripe_bytes = 0; ///< What the aggregators' domains are aligned to.
    Count sieve_bytes = 0;
    Count aggregators = 0;          ///< 0 leaves it to `aggregators_per_host`.
    Count aggregators_per_host = 0; ///< 0 leaves it to a tunable.
    std::uint32_t access_style = 0; ///< A bit for each of the standard's words.
    Choice collective_read = Choice::automatic;
    Choice collective_write = Choice::automatic;
    Choice sieving = Choice::automatic;
    std::uint8_t unused = 0;
};
static_assert(std::has_unique_object_representations_v<Hints>, "no padding may travel");

} // namespace cohort::io
