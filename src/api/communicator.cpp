/// Communicator accessors, names and destructors.
#include "api/entry.hpp"
#include "api/group.hpp"
#include "comm/disconnect.hpp"
#include "comm/failures.hpp"
#include "comm/hints.hpp"
#include "comm/other_jobs.hpp"
#include "group/algebra.hpp"

#include <algorithm>

namespace cohort::api {
namespace {

const Membership& remote_group(const Communicator& comm) {
    if (!comm.is_inter())
        fail(MPI_ERR_COMM, "{} is an intracommunicator, and has no remote group", comm.description());
    return comm.peers;
}

/// Deletes the attributes of a communicator that the program may free.
Ref<Communicator> prepare_to_free(MPI_Comm handle) {
    Ref<Communicator> comm = &resolve_for_local_call(handle, "comm");
    if (is_predefined(handle))
        fail(MPI_ERR_COMM, "{} is predefined, and cannot be freed", comm->description());
    comm->attributes.clear(*comm);
    return comm;
}

/// A callback or another thread may have freed the handle while the lock was dropped.
void release_handle_if_live(MPI_Comm& handle) {
    resolve_for_local_call(handle, "comm");
    release_handle(handle);
}

} // namespace

void Comm_rank(const Communicator& comm, int& rank) {
    rank = comm.rank();
}

void Comm_size(const Communicator& comm, int& size) {
    size = comm.size();
}

void Comm_group(const Communicator& comm, MPI_Group& result) {
    store_group_handle(result, comm.local.processes, comm.session);
}

void Comm_test_inter(const Communicator& comm, int& flag) {
    flag = comm.is_inter();
}

void Comm_remote_size(const Communicator& comm, int& size) {
    size = remote_group(comm).size();
}

void Comm_remote_group(const Communicator& comm, MPI_Group& result) {
    store_group_handle(result, remote_group(comm).processes, comm.session);
}

void Comm_compare(const Communicator& first, const Communicator& second, int& result) {
    static_assert(MPI_IDENT < MPI_SIMILAR && MPI_SIMILAR < MPI_UNEQUAL);
    const int groups = std::max(compare(first.local.processes, second.local.processes),
                                compare(first.peers.processes, second.peers.processes));
    result = groups == MPI_IDENT && &first != &second ? MPI_CONGRUENT : groups;
}

void Comm_set_name(Communicator& comm, std::string_view name) {
    comm.name = object_name(name);
}

void Comm_get_name(const Communicator* comm, char* name, int& length) {
    const std::string_view text = comm ? std::string_view(comm->name) : "MPI_COMM_NULL";
    length = copy_string(text, name, MPI_MAX_OBJECT_NAME, "comm_name");
}

void Comm_set_info(Communicator& comm, const Info* info) {
    accept_hints(comm, info);
}

void Comm_get_info(const Communicator& comm, MPI_Info& result) {
    store_handle(result, hints_of(comm));
}

void Comm_free(MPI_Comm& handle) {
    if (const Ref<Communicator> comm = prepare_to_free(handle); comm->recovery) [[unlikely]]
        start_closing(*comm);
    release_handle_if_live(handle);
}

void Comm_disconnect(MPI_Comm& handle) {
    resolve(handle, "comm"); // Unlike freeing, this communicates.
    disconnect(*prepare_to_free(handle));
    release_handle_if_live(handle);
    review_other_jobs();
}

} // namespace cohort::api

#include "communicator.inc"
