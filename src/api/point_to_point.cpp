#include "api/point_to_point.hpp"

#include <climits>

namespace cohort::api {

void reject_rank(const Communicator& comm, const char* role, int rank) {
    const int size = comm.peers.size();
    fail(MPI_ERR_RANK, "{} {} is not in {}{}, which has {}", role, rank, comm.is_inter() ? "the remote group of " : "",
         comm.description(), size == 1 ? "only rank 0" : fmt::format("ranks 0-{}", size - 1));
}

void reject_tag(int tag, const char* or_wildcard) {
    fail(MPI_ERR_TAG, "the tag is {}, but must be {}from 0 to {}", tag, or_wildcard, INT_MAX);
}

} // namespace cohort::api
