/// A call's footprint in a buffer: the range of bytes that it may touch.
///
/// Arguments that the C function will refuse, such as a negative count or a null datatype, have an empty footprint.
/// With no blocks, neither datatypes nor arrays are read, since they are not significant on that rank.
#pragma once

#include <mpi.h>

namespace cohort::fortran {

/// In bytes from the buffer's start. Both are 0 if nothing is touched.
struct Footprint {
    MPI_Count begin = 0;
    MPI_Count end = 0;
};

/// Blocks of `count` items that follow each other.
Footprint equal_blocks(int blocks, MPI_Count count, int datatype);

/// Blocks that follow each other, as in MPI_Reduce_scatter.
template <typename Count>
Footprint adjacent_blocks(int blocks, const Count* counts, int datatype);

/// The blocks of a call whose name ends in v. Displacements count items.
template <typename Count, typename Displacement>
Footprint displaced_blocks(int blocks, const Count* counts, const Displacement* displacements, int datatype);

/// The blocks of a call whose name ends in w. Displacements count bytes.
template <typename Count, typename Displacement>
Footprint typed_blocks(int blocks, const Count* counts, const Displacement* displacements, const int* datatypes);

/// This process's rank, its group's size, and whether it is the root.
int local_rank(const int* comm);
int local_size(const int* comm);
bool is_root(int root, const int* comm);

/// The number of blocks in a collective's buffer: one for each peer, or for each neighbour in a topology.
int peer_count(const int* comm);
int in_degree(const int* comm);
int out_degree(const int* comm);

} // namespace cohort::fortran
