/// The barrier, and the collectives that move data to or from a root.
#include "api/collective.hpp"

#include "api/collective_arguments.hpp"

namespace cohort::api {
namespace {

/// The buffer for the root's own `block` of a scatter.
Buffer own_scatter_block(void* recvbuf, Count count, TypeArgument type, const Buffer& block, SizeMatch match) {
    if (recvbuf == MPI_IN_PLACE)
        return block;
    const Buffer own = checked_buffer(recvbuf, count, type, "recvbuf");
    check_own_block(block, own, match);
    return own;
}

/// The team that a linear gather or scatter talks to: the remote group of an intercommunicator, or else the local one.
Team peer_team(const Team& team, const Communicator& comm) {
    return team.with(comm.is_inter() ? comm.peers : comm.local);
}

} // namespace

Collective auto Barrier(Communicator& comm) {
    return plan(comm, CollectiveKind::barrier, [&comm](const Team& team) {
        return comm.is_inter() ? coll::inter::barrier(both_groups(team, comm)) : coll::barrier(team);
    });
}

Collective auto Bcast(void* buffer, Count count, TypeArgument type, int root, Communicator& comm) {
    const Role role = role_for(root, comm);
    const Buffer checked = role.is_root || role.is_member ? checked_buffer(buffer, count, type, "buffer") : no_data();
    return plan(comm, CollectiveKind::bcast, checked.bytes(),
                [&comm, data = KeptBuffer(checked), root](const Team& team) {
                    if (!comm.is_inter())
                        return coll::bcast(team, data, root);
                    return root == MPI_PROC_NULL ? Task() : coll::inter::bcast(both_groups(team, comm), data, root);
                });
}

Collective auto Gather(const void* sendbuf, Count send_count, TypeArgument send_type, void* recvbuf,
                       Count receive_count, TypeArgument receive_type, int root, Communicator& comm) {
    const Role role = role_for(root, comm);
    KeptBuffer own;
    KeptBuffer first;
    if (role.is_root)
        first = checked_pieces(recvbuf, receive_count, receive_type, comm.peers.size(), "recvbuf");
    if (role.is_member)
        own = role.is_root ? own_contribution(sendbuf, send_count, send_type, first.repeated()[root], SizeMatch::exact)
                           : checked_buffer(sendbuf, send_count, send_type, "sendbuf");
    return plan(comm, CollectiveKind::gather, own.bytes(), [&comm, own, first, root](const Team& team) {
        if (!comm.is_inter())
            return coll::gather(team, own, first.repeated(), root);
        return root == MPI_PROC_NULL ? Task() : coll::gatherv(peer_team(team, comm), own, first.repeated(), root);
    });
}

Collective auto Gatherv(const void* sendbuf, Count send_count, TypeArgument send_type, void* recvbuf, Counts counts,
                        Counts displacements, TypeArgument receive_type, int root, Communicator& comm) {
    const Role role = role_for(root, comm);
    KeptBuffer own;
    BlockTable table;
    if (role.is_root)
        table = BlockTable(comm.peers.size(), recvbuf, counts, displacements, receive_type, "recvbuf");
    if (role.is_member)
        own = role.is_root ? own_contribution(sendbuf, send_count, send_type, table[root], SizeMatch::at_least)
                           : checked_buffer(sendbuf, send_count, send_type, "sendbuf");
    return plan(comm, CollectiveKind::gatherv, [&comm, own, all = std::move(table), root](const Team& team) {
        return root == MPI_PROC_NULL ? Task() : coll::gatherv(peer_team(team, comm), own, all.blocks(), root);
    });
}

Collective auto Scatter(const void* sendbuf, Count send_count, TypeArgument send_type, void* recvbuf,
                        Count receive_count, TypeArgument receive_type, int root, Communicator& comm) {
    const Role role = role_for(root, comm);
    KeptBuffer own;
    KeptBuffer first;
    if (role.is_root)
        first = checked_pieces(sendbuf, send_count, send_type, comm.peers.size(), "sendbuf");
    if (role.is_member)
        own = role.is_root
                  ? own_scatter_block(recvbuf, receive_count, receive_type, first.repeated()[root], SizeMatch::exact)
                  : checked_buffer(recvbuf, receive_count, receive_type, "recvbuf");
    return plan(comm, CollectiveKind::scatter, own.bytes(), [&comm, own, first, root](const Team& team) {
        if (!comm.is_inter())
            return coll::scatter(team, first.repeated(), own, root);
        return root == MPI_PROC_NULL ? Task() : coll::scatterv(peer_team(team, comm), first.repeated(), own, root);
    });
}

Collective auto Scatterv(const void* sendbuf, Counts counts, Counts displacements, TypeArgument send_type,
                         void* recvbuf, Count receive_count, TypeArgument receive_type, int root, Communicator& comm) {
    const Role role = role_for(root, comm);
    KeptBuffer own;
    BlockTable table;
    if (role.is_root)
        table = BlockTable(comm.peers.size(), sendbuf, counts, displacements, send_type, "sendbuf");
    if (role.is_member)
        own = role.is_root ? own_scatter_block(recvbuf, receive_count, receive_type, table[root], SizeMatch::at_least)
                           : checked_buffer(recvbuf, receive_count, receive_type, "recvbuf");
    return plan(comm, CollectiveKind::scatterv, [&comm, own, all = std::move(table), root](const Team& team) {
        return root == MPI_PROC_NULL ? Task() : coll::scatterv(peer_team(team, comm), all.blocks(), own, root);
    });
}

} // namespace cohort::api

#include "collective.inc"
