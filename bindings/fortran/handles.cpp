#include "handles.hpp"

#include "copies.hpp"

#include <algorithm>

namespace cohort::fortran {
namespace {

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

template <typename Handle>
Handles<Handle>::Handles(int* variables, MPI_Count count, Intent intent)
    : variables_(variables), count_(std::max<MPI_Count>(count, 0)), intent_(intent),
      many_(count_ > few_.size() ? count_ : 0), handles_(many_.empty() ? few_.data() : many_.data()) {
    // No handle is a null pointer, so one that still is after the call was not stored.
    for (std::size_t i = 0; i < count_; ++i)
        handles_[i] = intent == Intent::out ? nullptr : to_c<Handle>(variables[i]);
}

template <typename Handle>
Handles<Handle>::~Handles() {
    if (intent_ == Intent::in)
        return;
    for (std::size_t i = 0; i < count_; ++i)
        if (handles_[i])
            variables_[i] = to_fortran(handles_[i]);
}

template class Handles<MPI_Comm>;
template class Handles<MPI_Datatype>;
template class Handles<MPI_Errhandler>;
template class Handles<MPI_Group>;
template class Handles<MPI_Info>;
template class Handles<MPI_Message>;
template class Handles<MPI_Op>;
template class Handles<MPI_Request>;
template class Handles<MPI_Session>;
template class Handles<MPI_Win>;

Requests::Requests(int* variables, int count, Intent intent) : handles_(variables, count, intent) {
    if (PendingCopies::any())
        for (std::size_t i = 0; i < handles_.size(); ++i)
            copies_.push_back(PendingCopies::find(get()[i]));
}

Requests::~Requests() {
    for (std::size_t i = 0; i < copies_.size(); ++i)
        if (copies_[i])
            copies_[i]->settle(get()[i] == MPI_REQUEST_NULL);
}

int peer_count(const int* comm) {
    const auto handle = to_c<MPI_Comm>(*comm);
    int is_inter = 0;
    int count = 0;
    if (handle != MPI_COMM_NULL && PMPI_Comm_test_inter(handle, &is_inter) == MPI_SUCCESS)
        (is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(handle, &count);
    return count;
}

int in_degree(const int* comm) {
    return degrees(to_c<MPI_Comm>(*comm)).in;
}

int out_degree(const int* comm) {
    return degrees(to_c<MPI_Comm>(*comm)).out;
}

} // namespace cohort::fortran
