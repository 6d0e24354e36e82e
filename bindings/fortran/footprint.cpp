#include "footprint.hpp"

#include "handles.hpp"

#include <algorithm>

namespace cohort::fortran {
namespace {

/// Beyond any memory, yet small enough that a few of them can be added.
constexpr MPI_Count saturation_limit = MPI_Count{1} << 60;

MPI_Count saturated(MPI_Count value) {
    return std::clamp(value, -saturation_limit, saturation_limit);
}

MPI_Count saturating_product(MPI_Count first, MPI_Count second) {
    MPI_Count product = 0;
    if (__builtin_mul_overflow(first, second, &product))
        return (first < 0) == (second < 0) ? saturation_limit : -saturation_limit;
    return saturated(product);
}

enum class Unit { item, byte };

Footprint block(MPI_Count count, int datatype, MPI_Count displacement = 0, Unit unit = Unit::byte) {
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

    const MPI_Count start = saturated(first_byte) + saturating_product(displacement, unit == Unit::item ? extent : 1);
    const MPI_Count last_item = saturating_product(count - 1, extent);
    return {start + std::min<MPI_Count>(last_item, 0), start + saturated(span) + std::max<MPI_Count>(last_item, 0)};
}

template <typename BlockAt>
Footprint enclosing(int blocks, BlockAt block_at) {
    Footprint all;
    for (int i = 0; i < blocks; ++i) {
        const Footprint one = block_at(i);
        all = {std::min(all.begin, one.begin), std::max(all.end, one.end)};
    }
    return all;
}

int query_comm(int (*query)(MPI_Comm, int*), const int* comm) {
    int answer = 0;
    if (const auto handle = to_c<MPI_Comm>(*comm); handle != MPI_COMM_NULL)
        query(handle, &answer);
    return answer;
}

struct Degrees {
    int in = 0;
    int out = 0;
};

/// Zero where there is no topology, so that the program's own call reports the error.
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

Footprint equal_blocks(int blocks, MPI_Count count, int datatype) {
    return block(saturating_product(blocks, count), datatype);
}

template <typename Count>
Footprint adjacent_blocks(int blocks, const Count* counts, int datatype) {
    MPI_Count total = 0;
    for (int i = 0; i < blocks; ++i)
        total = saturated(total + saturated(counts[i]));
    return block(total, datatype);
}

template <typename Count, typename Displacement>
Footprint displaced_blocks(int blocks, const Count* counts, const Displacement* displacements, int datatype) {
    return enclosing(blocks, [&](int i) { return block(counts[i], datatype, displacements[i], Unit::item); });
}

template <typename Count, typename Displacement>
Footprint typed_blocks(int blocks, const Count* counts, const Displacement* displacements, const int* datatypes) {
    return enclosing(blocks, [&](int i) { return block(counts[i], datatypes[i], displacements[i]); });
}

template Footprint adjacent_blocks(int, const int*, int);
template Footprint adjacent_blocks(int, const MPI_Count*, int);
template Footprint displaced_blocks(int, const int*, const int*, int);
template Footprint displaced_blocks(int, const MPI_Count*, const MPI_Aint*, int);
template Footprint typed_blocks(int, const int*, const int*, const int*);
template Footprint typed_blocks(int, const int*, const MPI_Aint*, const int*);
template Footprint typed_blocks(int, const MPI_Count*, const MPI_Aint*, const int*);

int local_rank(const int* comm) {
    return query_comm(PMPI_Comm_rank, comm);
}

int local_size(const int* comm) {
    return query_comm(PMPI_Comm_size, comm);
}

bool is_root(int root, const int* comm) {
    return root == (query_comm(PMPI_Comm_test_inter, comm) ? MPI_ROOT : local_rank(comm));
}

int peer_count(const int* comm) {
    return query_comm(query_comm(PMPI_Comm_test_inter, comm) ? PMPI_Comm_remote_size : PMPI_Comm_size, comm);
}

int in_degree(const int* comm) {
    return degrees(to_c<MPI_Comm>(*comm)).in;
}

int out_degree(const int* comm) {
    return degrees(to_c<MPI_Comm>(*comm)).out;
}

} // namespace cohort::fortran
