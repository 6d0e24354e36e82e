/// Making, asking and freeing communicators.
#include "api/entry.hpp"
#include "api/group.hpp"
#include "comm/construct.hpp"

namespace cohort::api {
namespace {

int checked_color(int color) {
    if (color < 0 && color != MPI_UNDEFINED)
        fail(MPI_ERR_ARG, "color is {}, but must be MPI_UNDEFINED or not negative", color);
    return color;
}

} // namespace

void Comm_rank(const Communicator& comm, int& rank) {
    rank = comm.rank();
}

void Comm_size(const Communicator& comm, int& size) {
    size = comm.size();
}

void Comm_group(const Communicator& comm, MPI_Group& result) {
    give_group(result, comm.local.processes, comm.session);
}

void Comm_dup(Communicator& comm, MPI_Comm& result) {
    give(result, duplicate(comm));
}

void Comm_split(Communicator& comm, int color, int key, MPI_Comm& result) {
    give(result, split(comm, checked_color(color), key));
}

void Comm_free(MPI_Comm& handle) {
    Communicator& comm = resolve(handle, "comm");
    if (is_predefined(handle))
        fail(MPI_ERR_COMM, "{} is predefined, and cannot be freed", comm.description());
    comm.attributes.clear(comm);
    take_back(handle);
}

} // namespace cohort::api

#include "communicator.inc"
