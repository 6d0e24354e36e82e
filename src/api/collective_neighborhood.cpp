/// The collectives in which every member talks to its neighbours in a topology.
#include "api/collective.hpp"
#include "api/collective_arguments.hpp"

namespace cohort::api {
namespace {

/// Stays valid for as long as the communicator does.
coll::Neighbourhood neighbours_in(const Communicator& comm) {
    if (!comm.topology)
        fail(MPI_ERR_TOPOLOGY, "{} has no topology", comm.description());
    return {comm.topology->sources, comm.topology->destinations, comm.topology->kind == MPI_CART};
}

int in_degree(const Communicator& comm) {
    return static_cast<int>(neighbours_in(comm).sources.size());
}

int out_degree(const Communicator& comm) {
    return static_cast<int>(neighbours_in(comm).destinations.size());
}

/// The first of the equal pieces for some neighbours. With no neighbours, there need be no buffer.
Buffer pieces_for(int neighbours, const void* base, Count count, const Datatype& type, const char* name) {
    return checked_pieces(base, neighbours > 0 ? count : std::min<Count>(count, 0), type, neighbours, name);
}

auto plan_neighbor_alltoallv(Communicator& comm, CollectiveKind kind, BlockTable outgoing, BlockTable incoming) {
    return plan(comm, kind, [&comm, out = std::move(outgoing), in = std::move(incoming)](const Team& team) {
        return coll::neighbour_alltoall(team, neighbours_in(comm), out.blocks(), in.blocks());
    });
}

} // namespace

Collective auto Neighbor_allgather(const void* sendbuf, Count send_count, const Datatype& send_type, void* recvbuf,
                                   Count receive_count, const Datatype& receive_type, Communicator& comm) {
    const KeptBuffer own = pieces_for(std::min(out_degree(comm), 1), sendbuf, send_count, send_type, "sendbuf");
    const KeptBuffer first = pieces_for(in_degree(comm), recvbuf, receive_count, receive_type, "recvbuf");
    return plan(comm, CollectiveKind::neighbor_allgather, [&comm, own, first](const Team& team) {
        return coll::neighbour_alltoall(team, neighbours_in(comm), Blocks::always(own), first.repeated());
    });
}

Collective auto Neighbor_allgatherv(const void* sendbuf, Count send_count, TypeArgument send_type, void* recvbuf,
                                    Counts counts, Counts displacements, TypeArgument receive_type,
                                    Communicator& comm) {
    const KeptBuffer own = pieces_for(std::min(out_degree(comm), 1), sendbuf, send_count, send_type, "sendbuf");
    BlockTable table(in_degree(comm), recvbuf, counts, displacements, receive_type, "recvbuf");
    return plan(comm, CollectiveKind::neighbor_allgatherv, [&comm, own, all = std::move(table)](const Team& team) {
        return coll::neighbour_alltoall(team, neighbours_in(comm), Blocks::always(own), all.blocks());
    });
}

Collective auto Neighbor_alltoall(const void* sendbuf, Count send_count, const Datatype& send_type, void* recvbuf,
                                  Count receive_count, const Datatype& receive_type, Communicator& comm) {
    const KeptBuffer out = pieces_for(out_degree(comm), sendbuf, send_count, send_type, "sendbuf");
    const KeptBuffer in = pieces_for(in_degree(comm), recvbuf, receive_count, receive_type, "recvbuf");
    return plan(comm, CollectiveKind::neighbor_alltoall, [&comm, out, in](const Team& team) {
        return coll::neighbour_alltoall(team, neighbours_in(comm), out.repeated(), in.repeated());
    });
}

Collective auto Neighbor_alltoallv(const void* sendbuf, Counts send_counts, Counts send_displacements,
                                   TypeArgument send_type, void* recvbuf, Counts receive_counts,
                                   Counts receive_displacements, TypeArgument receive_type, Communicator& comm) {
    return plan_neighbor_alltoallv(
        comm, CollectiveKind::neighbor_alltoallv,
        BlockTable(out_degree(comm), sendbuf, send_counts, send_displacements, send_type, "sendbuf"),
        BlockTable(in_degree(comm), recvbuf, receive_counts, receive_displacements, receive_type, "recvbuf"));
}

Collective auto Neighbor_alltoallw(const void* sendbuf, Counts send_counts, Counts send_displacements,
                                   Array<const MPI_Datatype> send_types, void* recvbuf, Counts receive_counts,
                                   Counts receive_displacements, Array<const MPI_Datatype> receive_types,
                                   Communicator& comm) {
    return plan_neighbor_alltoallv(
        comm, CollectiveKind::neighbor_alltoallw,
        BlockTable(out_degree(comm), sendbuf, send_counts, send_displacements, send_types, "sendbuf"),
        BlockTable(in_degree(comm), recvbuf, receive_counts, receive_displacements, receive_types, "recvbuf"));
}

} // namespace cohort::api

#include "collective_neighborhood.inc"
