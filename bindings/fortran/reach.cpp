#include "reach.hpp"

#include "handles.hpp"

#include <algorithm>

namespace cohort::fortran {
namespace {

/// Beyond any memory, yet small enough that a few of them can be added.
constexpr MPI_Count vast = MPI_Count{1} << 60;

MPI_Count limited(MPI_Count value) {
    return std::clamp(value, -vast, vast);
}

MPI_Count times(MPI_Count first, MPI_Count second) {
    MPI_Count product = 0;
    if (__builtin_mul_overflow(first, second, &product))
        return (first < 0) == (second < 0) ? vast : -vast;
    return limited(product);
}

enum class Unit { item, byte };

Reach block(MPI_Count count, int datatype, MPI_Count displacement = 0, Unit unit = Unit::byte) {
    if (count <= 0)
        return {};
    const auto type = to_c<MPI_Datatype>(datatype);
    MPI_Count lower_bound = 0;
    MPI_Count extent = 0;
    if (type == MPI_DATATYPE_NULL || PMPI_Type_get_extent_c(type, &lower_bound, &extent) != MPI_SUCCESS)
        return {};
    MPI_Count first_byte = 0;
    MPI_Count span = 0;
    PMPI_Type_get_true_extent_c(type, &first_byte, &span);
    if (span == 0)
        return {};

    const MPI_Count start = limited(first_byte) + times(displacement, unit == Unit::item ? extent : 1);
    const MPI_Count last_item = times(count - 1, extent);
    return {start + std::min<MPI_Count>(last_item, 0), start + limited(span) + std::max<MPI_Count>(last_item, 0)};
}

template <typename BlockAt>
Reach enclosing(int blocks, BlockAt block_at) {
    Reach all;
    for (int i = 0; i < blocks; ++i) {
        const Reach one = block_at(i);
        all = {std::min(all.begin, one.begin), std::max(all.end, one.end)};
    }
    return all;
}

int ask(int (*query)(MPI_Comm, int*), const int* comm) {
    int answer = 0;
    if (const auto handle = to_c<MPI_Comm>(*comm); handle != MPI_COMM_NULL)
        query(handle, &answer);
    return answer;
}

struct Degrees {
    int in = 0;
    int out = 0;
};

/// Zero where there is no topology, which leaves the complaint to the call that the program made.
Degrees degrees(MPI_Comm comm) {
    int topology = MPI_UNDEFINED;
    if (comm != MPI_COMM_NULL)
        PMPI_Topo_test(comm, &topology);

    Degrees found;
    if (topology == MPI_CART) {
        int dimensions = 0;
        PMPI_Cartdim_get(comm, &dimensions);
        found.in = found.out = 2 * dimensions;
    } else if (topology == MPI_GRAPH) {
        int rank = 0;
        PMPI_Comm_rank(comm, &rank);
        PMPI_Graph_neighbors_count(comm, rank, &found.in);
        found.out = found.in;
    } else if (topology == MPI_DIST_GRAPH) {
        int weighted = 0;
        PMPI_Dist_graph_neighbors_count(comm, &found.in, &found.out, &weighted);
    }
    return found;
}

} // namespace

Reach equal_blocks(int blocks, MPI_Count count, int datatype) {
    return block(times(blocks, count), datatype);
}

template <typename Count>
Reach adjacent_blocks(int blocks, const Count* counts, int datatype) {
    MPI_Count total = 0;
    for (int i = 0; i < blocks; ++i)
        total = limited(total + limited(counts[i]));
    return block(total, datatype);
}

template <typename Count, typename Displacement>
Reach displaced_blocks(int blocks, const Count* counts, const Displacement* displacements, int datatype) {
    return enclosing(blocks, [&](int i) { return block(counts[i], datatype, displacements[i], Unit::item); });
}

template <typename Count, typename Displacement>
Reach typed_blocks(int blocks, const Count* counts, const Displacement* displacements, const int* datatypes) {
    return enclosing(blocks, [&](int i) { return block(counts[i], datatypes[i], displacements[i]); });
}

template Reach adjacent_blocks(int, const int*, int);
template Reach adjacent_blocks(int, const MPI_Count*, int);
template Reach displaced_blocks(int, const int*, const int*, int);
template Reach displaced_blocks(int, const MPI_Count*, const MPI_Aint*, int);
template Reach typed_blocks(int, const int*, const int*, const int*);
template Reach typed_blocks(int, const int*, const MPI_Aint*, const int*);
template Reach typed_blocks(int, const MPI_Count*, const MPI_Aint*, const int*);

int local_rank(const int* comm) {
    return ask(PMPI_Comm_rank, comm);
}

int local_size(const int* comm) {
    return ask(PMPI_Comm_size, comm);
}

bool is_root(int root, const int* comm) {
    return root == (ask(PMPI_Comm_test_inter, comm) ? MPI_ROOT : local_rank(comm));
}

int peer_count(const int* comm) {
    return ask(ask(PMPI_Comm_test_inter, comm) ? PMPI_Comm_remote_size : PMPI_Comm_size, comm);
}

int in_degree(const int* comm) {
    return degrees(to_c<MPI_Comm>(*comm)).in;
}

int out_degree(const int* comm) {
    return degrees(to_c<MPI_Comm>(*comm)).out;
}

} // namespace cohort::fortran
