/// Which bytes of a buffer a call may touch.
///
/// Arguments that the C function will refuse, such as a negative count or a null datatype, reach nothing. With no
/// blocks, neither datatypes nor arrays are read, since they need not be valid on a rank that has no use for them.
#pragma once

#include <mpi.h>

namespace cohort::fortran {

/// In bytes from the buffer's start. Both are 0 if nothing is touched.
struct Reach {
    MPI_Count begin = 0;
    MPI_Count end = 0;
};

/// Blocks of `count` items that follow each other.
Reach equal_blocks(int blocks, MPI_Count count, int datatype);

/// Blocks that follow each other, as in MPI_Reduce_scatter.
template <typename Count>
Reach adjacent_blocks(int blocks, const Count* counts, int datatype);

/// The blocks of a call whose name ends in v. Displacements count items.
template <typename Count, typename Displacement>
Reach displaced_blocks(int blocks, const Count* counts, const Displacement* displacements, int datatype);

/// The blocks of a call whose name ends in w. Displacements count bytes.
template <typename Count, typename Displacement>
Reach typed_blocks(int blocks, const Count* counts, const Displacement* displacements, const int* datatypes);

/// This process's part in a collective.
int local_rank(const int* comm);
int local_size(const int* comm);
bool is_root(int root, const int* comm);

/// How many blocks a collective has for the others, and for the neighbours in a topology.
int peer_count(const int* comm);
int in_degree(const int* comm);
int out_degree(const int* comm);

} // namespace cohort::fortran
