/// Where the elements of a Fortran array lie in memory.
#pragma once

#include "descriptor.hpp"

#include <mpi.h>

#include <array>
#include <cstddef>
#include <span>

namespace cohort::fortran {

/// A nest of loops, innermost first, over equal runs of adjacent bytes. A contiguous array has no loop.
class Section {
public:
    struct Loop {
        MPI_Count count;
        MPI_Count stride; ///< In bytes, and negative if the section runs backwards.
    };

    /// `descriptor` points to a Descriptor.
    explicit Section(const void* descriptor);

    std::byte* first() const { return first_; }
    bool is_contiguous() const { return depth_ == 0; }
    MPI_Count run_length() const { return run_length_; }
    std::span<const Loop> loops() const { return {loops_.data(), depth_}; }
    MPI_Count bytes() const;

    /// Calls `visit` with the address of each run, in the order of the array's elements.
    template <typename Visit>
    void for_each_run(Visit visit) const {
        walk(first_, depth_, visit);
    }

private:
    template <typename Visit>
    void walk(std::byte* start, std::size_t depth, Visit& visit) const {
        if (depth == 0)
            return visit(start);
        const Loop loop = loops_[depth - 1];
        for (MPI_Count i = 0; i < loop.count; ++i)
            walk(start + i * loop.stride, depth - 1, visit);
    }

    std::byte* first_ = nullptr;
    MPI_Count run_length_ = 0;
    std::size_t depth_ = 0;
    std::array<Loop, Descriptor::highest_rank> loops_;
};

/// A committed datatype for the first `count` items of `type` that `section` holds, as if it were contiguous.
/// The items, each `extent` bytes long, must fill its runs exactly, and it must hold that many.
MPI_Datatype section_datatype(const Section& section, MPI_Count count, MPI_Datatype type, MPI_Count extent);

} // namespace cohort::fortran
