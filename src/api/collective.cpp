/// The collectives that move data.
#include "api/collective.hpp"

#include "api/buffer.hpp"
#include "base/info.hpp"
#include "coll/collectives.hpp"

namespace cohort::api {

Collective auto Barrier(Communicator& comm) {
    return plan(comm, CollectiveKind::barrier, coll::barrier);
}

Collective auto Bcast(void* buffer, Count count, const Datatype& type, int root, Communicator& comm) {
    if (root < 0 || root >= comm.size())
        fail(MPI_ERR_ROOT, "root {} is not in {}, which has ranks 0-{}", root, comm.description(), comm.size() - 1);
    return plan(comm, CollectiveKind::bcast,
                [data = checked_buffer(buffer, count, type, "buffer"), kept = Ref(&type), root](Team team) {
                    return coll::bcast(team, data, root);
                });
}

} // namespace cohort::api

#include "collective.inc"
