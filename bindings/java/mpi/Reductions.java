package mpi;

/** The reductions of {@link Comm}. Each has one private method behind all of its forms. */
abstract class Reductions extends Collectives {
    Reductions(long handle) {
        super(handle);
    }

    public void reduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root) throws MPIException {
        reduce(BLOCKING, sendbuf, recvbuf, count, type, op, root);
    }

    public Request iReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        return reduce(NONBLOCKING, sendbuf, recvbuf, count, type, op, root);
    }

    /** In place at the root; on the other ranks, what they contribute. */
    public void reduce(Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        reduce(BLOCKING, isRoot(root) ? Call.IN_PLACE : buf, buf, count, type, op, root);
    }

    public Request iReduce(Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        return reduce(NONBLOCKING, isRoot(root) ? Call.IN_PLACE : buf, buf, count, type, op, root);
    }

    private Request reduce(boolean nonblocking, Object sendbuf, Object recvbuf, int count, Datatype type, Op op,
            int root) throws MPIException {
        return Call.run(call -> C.Reduce(nonblocking,
                isMember(root) ? call.in(sendbuf, count, type) : 0, isRoot(root) ? call.out(recvbuf, count, type) : 0,
                count, call.reducing(type, op), op, root, this));
    }

    public void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
        allReduce(BLOCKING, sendbuf, recvbuf, count, type, op);
    }

    public Request iAllReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
        return allReduce(NONBLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** In place. */
    public void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
        allReduce(BLOCKING, Call.IN_PLACE, buf, count, type, op);
    }

    public Request iAllReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
        return allReduce(NONBLOCKING, Call.IN_PLACE, buf, count, type, op);
    }

    private Request allReduce(boolean nonblocking, Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return Call.run(call -> C.Allreduce(nonblocking,
                call.in(sendbuf, count, type), call.out(recvbuf, count, type),
                count, call.reducing(type, op), op, this));
    }

    public void reduceScatter(Object sendbuf, Object recvbuf, int[] counts, Datatype type, Op op) throws MPIException {
        reduceScatter(BLOCKING, sendbuf, recvbuf, counts, type, op);
    }

    public Request iReduceScatter(Object sendbuf, Object recvbuf, int[] counts, Datatype type, Op op)
            throws MPIException {
        return reduceScatter(NONBLOCKING, sendbuf, recvbuf, counts, type, op);
    }

    /** In place. */
    public void reduceScatter(Object buf, int[] counts, Datatype type, Op op) throws MPIException {
        reduceScatter(BLOCKING, Call.IN_PLACE, buf, counts, type, op);
    }

    public Request iReduceScatter(Object buf, int[] counts, Datatype type, Op op) throws MPIException {
        return reduceScatter(NONBLOCKING, Call.IN_PLACE, buf, counts, type, op);
    }

    private Request reduceScatter(boolean nonblocking, Object sendbuf, Object recvbuf, int[] counts, Datatype type,
            Op op) throws MPIException {
        long all = Arguments.sum(getSize(), counts, "counts");
        return Call.run(call -> C.Reduce_scatter(nonblocking,
                call.in(sendbuf, all, type),
                call.out(recvbuf, sendbuf == Call.IN_PLACE ? all : counts[getRank()], type),
                counts, call.reducing(type, op), op, this));
    }

    public void reduceScatterBlock(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        reduceScatterBlock(BLOCKING, sendbuf, recvbuf, count, type, op);
    }

    public Request iReduceScatterBlock(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return reduceScatterBlock(NONBLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** In place. */
    public void reduceScatterBlock(Object buf, int count, Datatype type, Op op) throws MPIException {
        reduceScatterBlock(BLOCKING, Call.IN_PLACE, buf, count, type, op);
    }

    public Request iReduceScatterBlock(Object buf, int count, Datatype type, Op op) throws MPIException {
        return reduceScatterBlock(NONBLOCKING, Call.IN_PLACE, buf, count, type, op);
    }

    private Request reduceScatterBlock(boolean nonblocking, Object sendbuf, Object recvbuf, int count, Datatype type,
            Op op) throws MPIException {
        long all = (long) getSize() * count;
        return Call.run(call -> C.Reduce_scatter_block(nonblocking,
                call.in(sendbuf, all, type), call.out(recvbuf, sendbuf == Call.IN_PLACE ? all : count, type),
                count, call.reducing(type, op), op, this));
    }

    public void scan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
        scan(BLOCKING, sendbuf, recvbuf, count, type, op);
    }

    public Request iScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
        return scan(NONBLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** In place. */
    public void scan(Object buf, int count, Datatype type, Op op) throws MPIException {
        scan(BLOCKING, Call.IN_PLACE, buf, count, type, op);
    }

    public Request iScan(Object buf, int count, Datatype type, Op op) throws MPIException {
        return scan(NONBLOCKING, Call.IN_PLACE, buf, count, type, op);
    }

    private Request scan(boolean nonblocking, Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return Call.run(call -> C.Scan(nonblocking,
                call.in(sendbuf, count, type), call.out(recvbuf, count, type),
                count, call.reducing(type, op), op, this));
    }

    public void exScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
        exScan(BLOCKING, sendbuf, recvbuf, count, type, op);
    }

    public Request iExScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
        return exScan(NONBLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** In place. */
    public void exScan(Object buf, int count, Datatype type, Op op) throws MPIException {
        exScan(BLOCKING, Call.IN_PLACE, buf, count, type, op);
    }

    public Request iExScan(Object buf, int count, Datatype type, Op op) throws MPIException {
        return exScan(NONBLOCKING, Call.IN_PLACE, buf, count, type, op);
    }

    private Request exScan(boolean nonblocking, Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return Call.run(call -> C.Exscan(nonblocking,
                call.in(sendbuf, count, type), call.out(recvbuf, count, type),
                count, call.reducing(type, op), op, this));
    }

    public static void reduceLocal(Object in, Object inOut, int count, Datatype type, Op op) throws MPIException {
        Call.blocking(call -> C.Reduce_local(
                call.in(in, count, type), call.out(inOut, count, type), count, call.reducing(type, op), op));
    }
}
