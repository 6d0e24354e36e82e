/// The collectives in which every member sends to all others.
#include "api/collective.hpp"
#include "api/collective_arguments.hpp"

namespace cohort::api {
namespace {

/// `outgoing` is unused if the call works in place.
auto plan_alltoallv(Communicator& comm, CollectiveKind kind, BlockTable outgoing, BlockTable incoming, bool in_place) {
    if (!in_place && !comm.is_inter())
        check_own_block(outgoing[comm.rank()], incoming[comm.rank()], SizeMatch::at_least);
    return plan(comm, kind, [&comm, in_place, out = std::move(outgoing), in = std::move(incoming)](const Team& team) {
        if (comm.is_inter())
            return coll::inter::alltoallv(both_groups(team, comm), out.blocks(), in.blocks());
        return in_place ? coll::alltoallv_in_place(team, in.blocks())
                        : coll::alltoallv(team, out.blocks(), in.blocks());
    });
}

} // namespace

Collective auto Allgather(const void* sendbuf, Count send_count, TypeArgument send_type, void* recvbuf,
                          Count receive_count, const Datatype& receive_type, Communicator& comm) {
    const Buffer piece = checked_pieces(recvbuf, receive_count, receive_type, comm.peers.size(), "recvbuf");
    const Buffer sent = comm.is_inter() ? checked_buffer(sendbuf, send_count, send_type, "sendbuf")
                                        : own_contribution(sendbuf, send_count, send_type,
                                                           Partition::repeating(piece)[comm.rank()], SizeMatch::exact);
    return plan(comm, CollectiveKind::allgather, piece.bytes(),
                [&comm, own = KeptBuffer(sent), first = KeptBuffer(piece)](const Team& team) {
                    if (comm.is_inter())
                        return coll::inter::allgather(both_groups(team, comm), own, first.repeated());
                    return coll::allgather(team, own, first.repeated());
                });
}

Collective auto Allgatherv(const void* sendbuf, Count send_count, TypeArgument send_type, void* recvbuf, Counts counts,
                           Counts displacements, TypeArgument receive_type, Communicator& comm) {
    BlockTable table(comm.peers.size(), recvbuf, counts, displacements, receive_type, "recvbuf");
    const KeptBuffer own =
        comm.is_inter() ? checked_buffer(sendbuf, send_count, send_type, "sendbuf")
                        : own_contribution(sendbuf, send_count, send_type, table[comm.rank()], SizeMatch::at_least);
    return plan(comm, CollectiveKind::allgatherv, [&comm, own, all = std::move(table)](const Team& team) {
        // No member knows the counts of its own group, so between groups nothing can be aggregated at a leader.
        if (comm.is_inter())
            return coll::inter::alltoallv(both_groups(team, comm), Blocks::always(own), all.blocks());
        return coll::allgatherv(team, own, all.blocks());
    });
}

Collective auto Alltoall(const void* sendbuf, Count send_count, TypeArgument send_type, void* recvbuf,
                         Count receive_count, const Datatype& receive_type, Communicator& comm) {
    const bool in_place = is_in_place(sendbuf, comm);
    const Buffer incoming = checked_pieces(recvbuf, receive_count, receive_type, comm.peers.size(), "recvbuf");
    const Buffer outgoing =
        in_place ? incoming : checked_pieces(sendbuf, send_count, send_type, comm.peers.size(), "sendbuf");
    if (!in_place && !comm.is_inter())
        check_own_block(outgoing, incoming, SizeMatch::exact);
    return plan(comm, CollectiveKind::alltoall, incoming.bytes(),
                [&comm, in_place, out = KeptBuffer(outgoing), in = KeptBuffer(incoming)](const Team& team) {
                    if (comm.is_inter())
                        return coll::inter::alltoallv(both_groups(team, comm), out.repeated(), in.repeated());
                    return in_place ? coll::alltoall_in_place(team, in.repeated())
                                    : coll::alltoall(team, out.repeated(), in.repeated());
                });
}

Collective auto Alltoallv(const void* sendbuf, Counts send_counts, Counts send_displacements, TypeArgument send_type,
                          void* recvbuf, Counts receive_counts, Counts receive_displacements, TypeArgument receive_type,
                          Communicator& comm) {
    const bool in_place = is_in_place(sendbuf, comm);
    const int size = comm.peers.size();
    return plan_alltoallv(
        comm, CollectiveKind::alltoallv,
        in_place ? BlockTable() : BlockTable(size, sendbuf, send_counts, send_displacements, send_type, "sendbuf"),
        BlockTable(size, recvbuf, receive_counts, receive_displacements, receive_type, "recvbuf"), in_place);
}

Collective auto Alltoallw(const void* sendbuf, Counts send_counts, Counts send_displacements,
                          Array<const MPI_Datatype> send_types, void* recvbuf, Counts receive_counts,
                          Counts receive_displacements, Array<const MPI_Datatype> receive_types, Communicator& comm) {
    const bool in_place = is_in_place(sendbuf, comm);
    const int size = comm.peers.size();
    return plan_alltoallv(
        comm, CollectiveKind::alltoallw,
        in_place ? BlockTable() : BlockTable(size, sendbuf, send_counts, send_displacements, send_types, "sendbuf"),
        BlockTable(size, recvbuf, receive_counts, receive_displacements, receive_types, "recvbuf"), in_place);
}

} // namespace cohort::api

#include "collective_all.inc"
