package mpi;

/** The collectives of {@link Comm} that move data. Each has one private method behind all of its forms. */
abstract class Collectives extends PointToPoint {
    Collectives(long handle) {
        super(handle);
    }

    public void barrier() throws MPIException {
        C.Barrier(BLOCKING, this);
    }

    public Request iBarrier() throws MPIException {
        return new Request(C.Barrier(NONBLOCKING, this));
    }

    public void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
        bcast(BLOCKING, buf, count, type, root);
    }

    public Request iBcast(Object buf, int count, Datatype type, int root) throws MPIException {
        return bcast(NONBLOCKING, buf, count, type, root);
    }

    private Request bcast(boolean nonblocking, Object buf, int count, Datatype type, int root) throws MPIException {
        return Call.run(call -> C.Bcast(nonblocking,
                isRoot(root) ? call.in(buf, count, type) : isMember(root) ? call.out(buf, count, type) : 0,
                count, type, root, this));
    }

    public void gather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype, int root) throws MPIException {
        gather(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    public Request iGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype, int root) throws MPIException {
        return gather(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** In place at the root; on the other ranks, what they send. */
    public void gather(Object buf, int count, Datatype type, int root) throws MPIException {
        gather(BLOCKING, isRoot(root) ? Call.IN_PLACE : buf, count, type, buf, count, type, root);
    }

    public Request iGather(Object buf, int count, Datatype type, int root) throws MPIException {
        return gather(NONBLOCKING, isRoot(root) ? Call.IN_PLACE : buf, count, type, buf, count, type, root);
    }

    private Request gather(boolean nonblocking, Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype, int root) throws MPIException {
        return Call.run(call -> C.Gather(nonblocking,
                isMember(root) ? call.in(sendbuf, sendcount, sendtype) : 0, sendcount, sendtype,
                isRoot(root) ? call.out(recvbuf, (long) peers() * recvcount, recvtype) : 0, recvcount, recvtype,
                root, this));
    }

    public void gatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
            int[] rdispls, Datatype recvtype, int root) throws MPIException {
        gatherv(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype, root);
    }

    public Request iGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
            int[] rdispls, Datatype recvtype, int root) throws MPIException {
        return gatherv(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype, root);
    }

    /** In place, for the root. */
    public void gatherv(Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype, int root)
            throws MPIException {
        gatherv(BLOCKING, Call.IN_PLACE, 0, null, recvbuf, recvcounts, rdispls, recvtype, root);
    }

    public Request iGatherv(Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype, int root)
            throws MPIException {
        return gatherv(NONBLOCKING, Call.IN_PLACE, 0, null, recvbuf, recvcounts, rdispls, recvtype, root);
    }

    /** For the other ranks. */
    public void gatherv(Object sendbuf, int sendcount, Datatype sendtype, int root) throws MPIException {
        gatherv(BLOCKING, sendbuf, sendcount, sendtype, null, null, null, null, root);
    }

    public Request iGatherv(Object sendbuf, int sendcount, Datatype sendtype, int root) throws MPIException {
        return gatherv(NONBLOCKING, sendbuf, sendcount, sendtype, null, null, null, null, root);
    }

    private Request gatherv(boolean nonblocking, Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] rdispls, Datatype recvtype, int root) throws MPIException {
        return Call.run(call -> C.Gatherv(nonblocking,
                isMember(root) ? call.in(sendbuf, sendcount, sendtype) : 0, sendcount, sendtype,
                isRoot(root) ? call.out(recvbuf, Span.of(peers(), recvcounts, rdispls, recvtype)) : 0,
                recvcounts, rdispls, recvtype, root, this));
    }

    public void scatter(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype, int root) throws MPIException {
        scatter(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    public Request iScatter(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype, int root) throws MPIException {
        return scatter(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** In place at the root; on the other ranks, what they receive. */
    public void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
        scatter(BLOCKING, buf, count, type, isRoot(root) ? Call.IN_PLACE : buf, count, type, root);
    }

    public Request iScatter(Object buf, int count, Datatype type, int root) throws MPIException {
        return scatter(NONBLOCKING, buf, count, type, isRoot(root) ? Call.IN_PLACE : buf, count, type, root);
    }

    private Request scatter(boolean nonblocking, Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype, int root) throws MPIException {
        return Call.run(call -> C.Scatter(nonblocking,
                isRoot(root) ? call.in(sendbuf, (long) peers() * sendcount, sendtype) : 0, sendcount, sendtype,
                isMember(root) ? call.out(recvbuf, recvcount, recvtype) : 0, recvcount, recvtype,
                root, this));
    }

    public void scatterv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype, int root) throws MPIException {
        scatterv(BLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcount, recvtype, root);
    }

    public Request iScatterv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype, int root) throws MPIException {
        return scatterv(NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** In place, for the root. */
    public void scatterv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, int root)
            throws MPIException {
        scatterv(BLOCKING, sendbuf, sendcounts, sdispls, sendtype, Call.IN_PLACE, 0, null, root);
    }

    public Request iScatterv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, int root)
            throws MPIException {
        return scatterv(NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype, Call.IN_PLACE, 0, null, root);
    }

    /** For the other ranks. */
    public void scatterv(Object recvbuf, int recvcount, Datatype recvtype, int root) throws MPIException {
        scatterv(BLOCKING, null, null, null, null, recvbuf, recvcount, recvtype, root);
    }

    public Request iScatterv(Object recvbuf, int recvcount, Datatype recvtype, int root) throws MPIException {
        return scatterv(NONBLOCKING, null, null, null, null, recvbuf, recvcount, recvtype, root);
    }

    private Request scatterv(boolean nonblocking, Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
            Object recvbuf, int recvcount, Datatype recvtype, int root) throws MPIException {
        return Call.run(call -> C.Scatterv(nonblocking,
                isRoot(root) ? call.in(sendbuf, Span.of(peers(), sendcounts, sdispls, sendtype)) : 0,
                sendcounts, sdispls, sendtype,
                isMember(root) ? call.out(recvbuf, recvcount, recvtype) : 0, recvcount, recvtype, root, this));
    }

    public void allGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype) throws MPIException {
        allGather(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    public Request iAllGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype) throws MPIException {
        return allGather(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    /** In place. */
    public void allGather(Object buf, int count, Datatype type) throws MPIException {
        allGather(BLOCKING, Call.IN_PLACE, 0, null, buf, count, type);
    }

    public Request iAllGather(Object buf, int count, Datatype type) throws MPIException {
        return allGather(NONBLOCKING, Call.IN_PLACE, 0, null, buf, count, type);
    }

    private Request allGather(boolean nonblocking, Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype) throws MPIException {
        return Call.run(call -> C.Allgather(nonblocking,
                call.in(sendbuf, sendcount, sendtype), sendcount, sendtype,
                call.out(recvbuf, (long) peers() * recvcount, recvtype), recvcount, recvtype, this));
    }

    public void allGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
            int[] rdispls, Datatype recvtype) throws MPIException {
        allGatherv(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    public Request iAllGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
            int[] rdispls, Datatype recvtype) throws MPIException {
        return allGatherv(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    /** In place. */
    public void allGatherv(Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        allGatherv(BLOCKING, Call.IN_PLACE, 0, null, recvbuf, recvcounts, rdispls, recvtype);
    }

    public Request iAllGatherv(Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        return allGatherv(NONBLOCKING, Call.IN_PLACE, 0, null, recvbuf, recvcounts, rdispls, recvtype);
    }

    private Request allGatherv(boolean nonblocking, Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        return Call.run(call -> C.Allgatherv(nonblocking,
                call.in(sendbuf, sendcount, sendtype), sendcount, sendtype,
                call.out(recvbuf, Span.of(peers(), recvcounts, rdispls, recvtype)),
                recvcounts, rdispls, recvtype, this));
    }

    public void allToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype) throws MPIException {
        allToAll(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    public Request iAllToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype) throws MPIException {
        return allToAll(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    private Request allToAll(boolean nonblocking, Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype) throws MPIException {
        return Call.run(call -> C.Alltoall(nonblocking,
                call.in(sendbuf, (long) peers() * sendcount, sendtype), sendcount, sendtype,
                call.out(recvbuf, (long) peers() * recvcount, recvtype), recvcount, recvtype, this));
    }

    public void allToAllv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        allToAllv(BLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    public Request iAllToAllv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        return allToAllv(NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    private Request allToAllv(boolean nonblocking, Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
            Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        return Call.run(call -> C.Alltoallv(nonblocking,
                call.in(sendbuf, Span.of(peers(), sendcounts, sdispls, sendtype)),
                sendcounts, sdispls, sendtype,
                call.out(recvbuf, Span.of(peers(), recvcounts, rdispls, recvtype)),
                recvcounts, rdispls, recvtype, this));
    }

    public void allToAllw(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype[] sendtypes, Object recvbuf,
            int[] recvcounts, int[] rdispls, Datatype[] recvtypes) throws MPIException {
        allToAllw(BLOCKING, sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes);
    }

    public Request iAllToAllw(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype[] sendtypes, Object recvbuf,
            int[] recvcounts, int[] rdispls, Datatype[] recvtypes) throws MPIException {
        return allToAllw(NONBLOCKING, sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes);
    }

    private Request allToAllw(boolean nonblocking, Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype[] sendtypes, Object recvbuf, int[] recvcounts, int[] rdispls, Datatype[] recvtypes)
            throws MPIException {
        return Call.run(call -> C.Alltoallw(nonblocking,
                call.in(sendbuf, Span.of(peers(), sendcounts, sdispls, sendtypes)),
                sendcounts, sdispls, sendtypes,
                call.out(recvbuf, Span.of(peers(), recvcounts, rdispls, recvtypes)),
                recvcounts, rdispls, recvtypes, this));
    }

    public void neighborAllGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype) throws MPIException {
        neighborAllGather(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    public Request iNeighborAllGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype) throws MPIException {
        return neighborAllGather(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    private Request neighborAllGather(boolean nonblocking, Object sendbuf, int sendcount, Datatype sendtype,
            Object recvbuf, int recvcount, Datatype recvtype) throws MPIException {
        return Call.run(call -> C.Neighbor_allgather(nonblocking,
                call.in(sendbuf, sendcount, sendtype), sendcount, sendtype,
                call.out(recvbuf, (long) degrees().in() * recvcount, recvtype), recvcount, recvtype, this));
    }

    public void neighborAllGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
            int[] rdispls, Datatype recvtype) throws MPIException {
        neighborAllGatherv(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    public Request iNeighborAllGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        return neighborAllGatherv(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    private Request neighborAllGatherv(boolean nonblocking, Object sendbuf, int sendcount, Datatype sendtype,
            Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        return Call.run(call -> C.Neighbor_allgatherv(nonblocking,
                call.in(sendbuf, sendcount, sendtype), sendcount, sendtype,
                call.out(recvbuf, Span.of(degrees().in(), recvcounts, rdispls, recvtype)),
                recvcounts, rdispls, recvtype, this));
    }

    public void neighborAllToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype) throws MPIException {
        neighborAllToAll(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    public Request iNeighborAllToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
            Datatype recvtype) throws MPIException {
        return neighborAllToAll(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    private Request neighborAllToAll(boolean nonblocking, Object sendbuf, int sendcount, Datatype sendtype,
            Object recvbuf, int recvcount, Datatype recvtype) throws MPIException {
        return Call.run(call -> C.Neighbor_alltoall(nonblocking,
                call.in(sendbuf, (long) degrees().out() * sendcount, sendtype), sendcount, sendtype,
                call.out(recvbuf, (long) degrees().in() * recvcount, recvtype), recvcount, recvtype, this));
    }

    public void neighborAllToAllv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        neighborAllToAllv(BLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    public Request iNeighborAllToAllv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
            Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        return neighborAllToAllv(NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls,
                recvtype);
    }

    private Request neighborAllToAllv(boolean nonblocking, Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype sendtype, Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
        return Call.run(call -> C.Neighbor_alltoallv(nonblocking,
                call.in(sendbuf, Span.of(degrees().out(), sendcounts, sdispls, sendtype)),
                sendcounts, sdispls, sendtype,
                call.out(recvbuf, Span.of(degrees().in(), recvcounts, rdispls, recvtype)),
                recvcounts, rdispls, recvtype, this));
    }
}
