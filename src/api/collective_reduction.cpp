/// The reduction collectives.
#include "api/collective.hpp"
#include "api/collective_arguments.hpp"
#include "coll/user_op.hpp"

namespace cohort::api {
namespace {

/// The arguments that all reductions have.
struct Reduction {
    KeptBuffer input;
    Buffer result;
    Ref<const Op> op;
};

/// A buffer that this process does not use has a count of 0.
[[gnu::always_inline]] inline Reduction checked_reduction(const void* sendbuf, Count input_count, void* recvbuf,
                                                          Count result_count, const Datatype& type, const Op& op,
                                                          bool in_place) {
    const Buffer input =
        checked_buffer(in_place ? recvbuf : sendbuf, input_count, type, in_place ? "recvbuf" : "sendbuf");
    const Buffer result = checked_buffer(recvbuf, result_count, type, "recvbuf");
    if (!in_place)
        check_apart(input, result);
    op.check_for_reduction(type);
    return {input, result, &op};
}

Task reduce_scatter(const Team& whole, const Communicator& comm, const Reduction& reduction, const Partition& pieces,
                    bool in_place) {
    return coll::with_op(whole, *reduction.op, [&comm, &reduction, pieces, in_place](const Team& team, const Op& op) {
        if (comm.is_inter())
            return coll::inter::reduce_scatter(both_groups(team, comm), pieces, reduction.result, op);
        return in_place ? coll::reduce_scatter_in_place(team, pieces, op)
                        : coll::reduce_scatter(team, pieces, reduction.result, op);
    });
}

auto plan_scan(const void* sendbuf, void* recvbuf, Count count, const Datatype& type, const Op& op, Communicator& comm,
               coll::Prefix prefix) {
    comm.require_one_group("a scan");
    const bool is_inclusive = prefix == coll::Prefix::inclusive;
    // Rank 0 gets no exclusive result. If it passes one buffer twice it still has to fail, as the others do.
    const Count result_count = is_inclusive || comm.rank() > 0 || recvbuf == sendbuf ? count : 0;
    return plan(comm, is_inclusive ? CollectiveKind::scan : CollectiveKind::exscan, count,
                [prefix, call = checked_reduction(sendbuf, count, recvbuf, result_count, type, op,
                                                  is_in_place(sendbuf, comm))](const Team& whole) {
                    return coll::with_op(whole, *call.op, [&call, prefix](const Team& team, const Op& operation) {
                        return coll::scan(team, call.input, call.result.slice(0, call.input.count), operation, prefix);
                    });
                });
}

} // namespace

Collective auto Reduce(const void* sendbuf, void* recvbuf, Count count, TypeArgument type, Argument<MPI_Op> op,
                       int root, Communicator& comm) {
    const Role role = role_for(root, comm);
    Reduction reduction{};
    if (role.is_root || role.is_member)
        reduction = checked_reduction(sendbuf, role.is_member ? count : 0, recvbuf, role.is_root ? count : 0, type, op,
                                      role.is_root && is_in_place(sendbuf, comm));
    return plan(comm, CollectiveKind::reduce, count, [&comm, root, call = std::move(reduction)](const Team& whole) {
        if (root == MPI_PROC_NULL)
            return Task();
        return coll::with_op(whole, *call.op, [&comm, &call, root](const Team& team, const Op& operation) {
            return comm.is_inter()
                       ? coll::inter::reduce(both_groups(team, comm), call.input, call.result, operation, root)
                       : coll::reduce(team, call.input, call.result, operation, root);
        });
    });
}

Collective auto Allreduce(const void* sendbuf, void* recvbuf, Count count, const Datatype& type, const Op& op,
                          Communicator& comm) {
    return plan(comm, CollectiveKind::allreduce, count,
                [&comm, call = checked_reduction(sendbuf, count, recvbuf, count, type, op, is_in_place(sendbuf, comm))](
                    const Team& whole) {
                    return coll::with_op(whole, *call.op, [&comm, &call](const Team& team, const Op& operation) {
                        if (comm.is_inter())
                            return coll::inter::allreduce(both_groups(team, comm), call.input, call.result, operation);
                        return coll::allreduce(team, call.input, call.result, operation);
                    });
                });
}

Collective auto Reduce_scatter_block(const void* sendbuf, void* recvbuf, Count count, const Datatype& type,
                                     const Op& op, Communicator& comm) {
    const bool in_place = is_in_place(sendbuf, comm);
    const Count total = checked_product(not_negative(count, "recvcount"), comm.size());
    Reduction reduction = checked_reduction(sendbuf, total, recvbuf, count, type, op, in_place);
    return plan(comm, CollectiveKind::reduce_scatter_block, count,
                [&comm, in_place, call = std::move(reduction)](const Team& team) {
                    const Partition pieces = Partition::repeating(call.input.slice(0, call.result.count));
                    return reduce_scatter(team, comm, call, pieces, in_place);
                });
}

Collective auto Reduce_scatter(const void* sendbuf, void* recvbuf, Counts counts, const Datatype& type, const Op& op,
                               Communicator& comm) {
    std::vector<Count> sums(comm.size() + 1);
    for (int rank = 0; rank < comm.size(); ++rank)
        sums[rank + 1] = checked_sum(sums[rank], count_at(counts, rank));
    const bool in_place = is_in_place(sendbuf, comm);
    const Count total = sums.back();
    Reduction reduction = checked_reduction(sendbuf, total, recvbuf, counts[comm.rank()], type, op, in_place);
    return plan(comm, CollectiveKind::reduce_scatter, total,
                [&comm, in_place, call = std::move(reduction), starts = std::move(sums)](const Team& team) {
                    const Partition pieces = Partition::in_units(call.input.slice(0, 1), starts.data());
                    return reduce_scatter(team, comm, call, pieces, in_place);
                });
}

Collective auto Scan(const void* sendbuf, void* recvbuf, Count count, const Datatype& type, const Op& op,
                     Communicator& comm) {
    return plan_scan(sendbuf, recvbuf, count, type, op, comm, coll::Prefix::inclusive);
}

Collective auto Exscan(const void* sendbuf, void* recvbuf, Count count, const Datatype& type, const Op& op,
                       Communicator& comm) {
    return plan_scan(sendbuf, recvbuf, count, type, op, comm, coll::Prefix::exclusive);
}

} // namespace cohort::api

#include "collective_reduction.inc"
