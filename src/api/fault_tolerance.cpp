/// User-Level Failure Mitigation: the calls of mpi-ext.h.
#include "api/communicator_request.hpp"
#include "api/entry.hpp"
#include "api/group.hpp"
#include "comm/failures.hpp"
#include "comm/recovery.hpp"
#include "comm/shrink.hpp"

namespace cohort::api {
namespace {

class AgreementRequest final : public Request {
public:
    using Request::Request;
    bool may_be_abandoned() const override { return false; }
    bool is_collective() const override { return true; }
};

/// After a look for news, so that a program can poll with any of the calls that ask.
Recovery& updated_recovery(Communicator& comm) {
    look_for_failures(comm);
    return Recovery::of(comm);
}

void store_failed_group(MPI_Group& result, Communicator& comm, std::size_t count) {
    const Recovery& recovery = Recovery::of(comm);
    std::vector<ProcessId> processes;
    for (const int rank : std::span(recovery.failed()).first(count))
        processes.push_back(recovery.members().processes[rank]);
    store_group_handle(result, Group::adopt(std::move(processes)), comm.session);
}

} // namespace

void Comm_revoke(Communicator& comm) {
    Recovery::of(comm).revoke();
}

void Comm_is_revoked(Communicator& comm, int& flag) {
    flag = updated_recovery(comm).is_revoked();
}

void Comm_get_failed(Communicator& comm, MPI_Group& result) {
    store_failed_group(result, comm, updated_recovery(comm).failed().size());
}

void Comm_ack_failed(Communicator& comm, int num_to_ack, int& num_acked) {
    not_negative(num_to_ack, "num_to_ack", MPI_ERR_ARG);
    Recovery& recovery = updated_recovery(comm);
    recovery.acknowledge(num_to_ack);
    num_acked = recovery.acknowledged();
}

void Comm_failure_ack(Communicator& comm) {
    updated_recovery(comm).acknowledge(INT_MAX);
}

void Comm_failure_get_acked(Communicator& comm, MPI_Group& result) {
    store_failed_group(result, comm, Recovery::of(comm).acknowledged());
}

void Comm_agree(Communicator& comm, int& flag) {
    const Waiting waiting;
    Completion completion;
    start_agreement(comm, flag, completion);
    wait_for(completion);
}

void Comm_iagree(Communicator& comm, int& flag, MPI_Request& result) {
    const Ref<Request> request = make<AgreementRequest>(&comm);
    store_handle(result, request);
    start_agreement(comm, flag, request->completion);
}

void Comm_shrink(Communicator& comm, MPI_Comm& result) {
    const Waiting waiting;
    Completion completion;
    const Ref<Communicator> survivors = start_shrinking(comm, completion);
    wait_for(completion);
    store_handle(result, survivors);
}

void Comm_ishrink(Communicator& comm, MPI_Comm& result, MPI_Request& request_handle) {
    const Ref<CommunicatorRequest> request = make<CommunicatorRequest>(&comm);
    store_handle(request_handle, request);
    request->made = start_shrinking(comm, request->completion);
    store_handle(result, request->made);
    request->hold_back_handle();
}

} // namespace cohort::api

#include "fault_tolerance.inc"
