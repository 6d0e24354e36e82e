/// List I/O: moves any number of runs between a file and memory, in few system calls and bounded memory.
///
/// Runs that touch in the file share a vectored call. Short ones that lie close together are read by data sieving, and
/// are written through a mapping where that is safe. Holes are never written. It needs no lock.
#pragma once

#include "io/storage.hpp"

#include <vector>

namespace cohort::io {

class ListIo {
public:
    /// A read covers up to `sieve_bytes` of the file at a time, holes included.
    ListIo(Storage& storage, Direction direction, Count sieve_bytes = 0)
        : storage_(storage), direction_(direction), sieve_bytes_(sieve_bytes) {}

    /// May leave the work to a later call. False once a read has met the end of the file.
    bool add(Count offset, std::byte* memory, Count bytes) {
        runs_.push_back({{offset, offset + bytes}, memory});
        return runs_.size() < most_runs || flush();
    }
    bool flush();

    /// The bytes of the runs, in their order, up to the first that was beyond the end of the file.
    Count moved() const { return moved_; }

private:
    static constexpr std::size_t most_runs = 4096;

    struct Run : Range {
        std::byte* memory;
    };
    using Runs = std::span<const Run>;

    Runs leading_cluster(Runs runs) const;
    bool read_by_sieving(Runs cluster);
    bool try_scatter(Runs cluster);
    bool move_directly(Runs runs);

    Storage& storage_;
    Direction direction_;
    Count sieve_bytes_;
    Count moved_ = 0;
    std::vector<Run> runs_;

    // Scratch memory.
    std::vector<std::byte> bytes_;
    std::vector<iovec> vectors_;
    std::vector<Range> ranges_;
};

} // namespace cohort::io
