#include "arguments.hpp"

#include <numeric>
#include <string_view>

namespace cohort::foreign {

ShortString::~ShortString() {
    const std::string_view text(text_.data(), text_.size());
    const std::size_t end = text.find('\0');
    if (end == std::string_view::npos)
        return;
    const std::size_t copied = text.copy(variable_, std::min(end, room_ - 1));
    variable_[copied] = '\0';
    if (length_)
        *length_ = static_cast<int>(copied);
}

namespace {

int query(int (*function)(MPI_Comm, int*), MPI_Comm comm) {
    int result = 0;
    return comm != MPI_COMM_NULL && function(comm, &result) == MPI_SUCCESS ? result : 0;
}

struct Degrees {
    int in = 0;
    int out = 0;
};

Degrees degrees_of(MPI_Comm comm) {
    Degrees degrees;
    int is_weighted = 0;
    switch (query(core.Topo_test, comm)) {
    case MPI_CART: degrees.in = degrees.out = 2 * query(core.Cartdim_get, comm); break;
    case MPI_GRAPH:
        core.Graph_neighbors_count(comm, query(core.Comm_rank, comm), &degrees.in);
        degrees.out = degrees.in;
        break;
    case MPI_DIST_GRAPH: core.Dist_graph_neighbors_count(comm, &degrees.in, &degrees.out, &is_weighted); break;
    default: break;
    }
    return degrees;
}

} // namespace

int peer_count(Foreign<MPI_Comm> comm) {
    const auto standard = to_standard<MPI_Comm>(comm);
    return query(query(core.Comm_test_inter, standard) != 0 ? core.Comm_remote_size : core.Comm_size, standard);
}

int in_degree(Foreign<MPI_Comm> comm) {
    return degrees_of(to_standard<MPI_Comm>(comm)).in;
}

int out_degree(Foreign<MPI_Comm> comm) {
    return degrees_of(to_standard<MPI_Comm>(comm)).out;
}

bool is_root(int root, Foreign<MPI_Comm> comm) {
    return root == query(core.Comm_rank, to_standard<MPI_Comm>(comm));
}

MPI_Count total(const int* counts, int length) {
    return counts && length > 0 ? std::accumulate(counts, counts + length, MPI_Count{0}) : 0;
}

} // namespace cohort::foreign
