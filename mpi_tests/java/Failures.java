import mpi.*;

final class Failures extends Cases {
    private static final int[] ONES = {1, 1, 1, 1};

    public void anExceptionHasTheClassTheCodeAndTheMessage() throws MPIException {
        MPIException failure = fails(MPI.ERR_RANK, () -> world.send(ONES, 1, MPI.INT, 99, 0));
        same(failure.getMessage().contains("99") && failure.getErrorCode() != MPI.SUCCESS, true);
        Request tooShort = world.iRecv(new int[1], 1, MPI.INT, previous, 0);
        world.send(ONES, 2, MPI.INT, next, 0);
        fails(MPI.ERR_TRUNCATE, tooShort::waitFor);
        same(tooShort.isNull(), true);
    }

    public void aBufferThatIsTooShortIsRefused() throws MPIException {
        Datatype strided = committed(Datatype.createVector(2, 1, 4, MPI.INT));
        Datatype backwards = committed(Datatype.createVector(2, 1, -1, MPI.INT));
        Datatype vast = committed(Datatype.createVector(2, 1, 1 << 30, Datatype.createContiguous(1 << 20, MPI.INT)));
        Datatype[] types = {MPI.INT, MPI.INT, MPI.INT, MPI.INT};
        for (Object four : new Object[] {new int[4], MPI.newIntBuffer(4), MPI.slice(new int[6], 2)})
            for (Attempt attempt : new Attempt[] {
                    () -> world.send(four, 5, MPI.INT, next, 0),
                    () -> world.iRecv(four, 1, strided, next, 0),
                    () -> world.recvInit(four, 1, backwards, next, 0),
                    () -> world.recv(four, Integer.MAX_VALUE, vast, next, 0),
                    () -> world.allGather(ONES, 2, MPI.INT, four, 2, MPI.INT),
                    () -> world.allToAll(four, 1 << 30, MPI.INT, four, 1 << 30, MPI.INT),
                    () -> world.allGatherv(four, ONES, ints(0, 1, 2, 4), MPI.INT),
                    () -> world.allGatherv(four, ONES, ints(0, 1, 2, -1), MPI.INT),
                    () -> world.allToAllw(ONES, ONES, new int[4], types, four, ONES, ints(0, 4, 8, 13), types),
                    () -> world.reduceScatter(four, ints(2, 1, 1, 1), MPI.INT, MPI.SUM),
                    () -> world.reduceScatterBlock(four, 2, MPI.INT, MPI.SUM),
                    () -> world.unpack(new byte[64], 0, four, 5, MPI.INT)})
                fails(MPI.ERR_BUFFER, attempt);
        fails(MPI.ERR_COUNT, () -> world.send(ONES, -1, MPI.INT, next, 0));
        fails(MPI.ERR_TRUNCATE, () -> world.pack(ONES, 4, MPI.INT, new byte[16], 1));
    }

    public void aSliceOutsideItsBufferIsAnIllegalArgument() {
        same(MPI.slice(ONES, 4).capacity(), 0);
        for (int offset : ints(-1, 5))
            same(String.valueOf(thrownBy(() -> MPI.slice(ONES, offset))), "java.lang.IllegalArgumentException: "
                    + "MPI.slice: offset " + offset + " is outside a buffer of 4 elements");
    }

    public void whatIsNoFitBufferIsRefused() {
        for (Object wrong : new Object[] {null, "text", new int[1][1], MPI.newIntBuffer(1).asReadOnlyBuffer()})
            fails(MPI.ERR_BUFFER, () -> world.recv(wrong, 1, MPI.INT, next, 0));
    }

    public void anArrayOfArgumentsThatIsTooShortIsRefused() {
        for (Attempt attempt : new Attempt[] {
                () -> world.allGatherv(new int[4], ints(1), ONES, MPI.INT),
                () -> world.reduceScatter(new int[4], null, MPI.INT, MPI.SUM),
                () -> world.createCart(ints(2, 2), new boolean[1], false),
                () -> world.createGraph(ints(1, 2, 3, 9), ONES, false),
                () -> world.createDistGraph(ints(0), ints(2), ints(1), null, false),
                () -> world.getGroup().rangeIncl(new int[][] {{0, 1}}),
                () -> Datatype.createStruct(ONES, ONES, new Datatype[] {MPI.INT}),
                () -> world.setName(null),
                () -> Request.waitAll(null)})
            fails(MPI.ERR_ARG, attempt);
    }

    public void aFreedOrNullObjectIsRefused() throws MPIException {
        Comm comm = world.dup();
        Group group = world.getGroup();
        Datatype type = MPI.INT.dup();
        Info info = new Info();
        Op op = new Op(new UserFunction() {}, true);
        same(type.getSize(), 1);
        for (Freeable object : new Freeable[] {comm, group, type, info, op})
            object.free();
        fails(MPI.ERR_COMM, comm::barrier);
        fails(MPI.ERR_COMM, comm::free);
        fails(MPI.ERR_COMM, () -> Comm.compare(world, null));
        fails(MPI.ERR_GROUP, group::getSize);
        fails(MPI.ERR_TYPE, type::getSize);
        fails(MPI.ERR_TYPE, () -> world.send(ONES, 1, type, next, 0));
        fails(MPI.ERR_TYPE, () -> world.send(ONES, 0, null, next, 0));
        fails(MPI.ERR_INFO, info::size);
        fails(MPI.ERR_OP, () -> world.allReduce(new int[1], 1, MPI.INT, op));
        fails(MPI.ERR_REQUEST, () -> Request.waitAll(new Request[1]));
        fails(MPI.ERR_COMM, MPI.COMM_WORLD::free);
        same(MPI.COMM_WORLD.getSize(), 4);
    }

    public void whatAUserFunctionThrowsComesOutOfItsOwnCall() throws MPIException {
        for (Throwable expected : new Throwable[] {new MPIException("mine"), new ArithmeticException(), new Error()}) {
            int[] calls = {0};
            Op op = new Op(new UserFunction() {
                @Override
                public void call(Object in, Object inOut, int count, Datatype type) throws MPIException {
                    calls[0]++;
                    if (expected instanceof MPIException failure)
                        throw failure;
                    if (expected instanceof Error error)
                        throw error;
                    throw (RuntimeException) expected;
                }
            }, true);
            same(thrownBy(() -> Comm.reduceLocal(ONES, new int[4], 4, MPI.INT, op)), expected);

            // An algorithm may leave some ranks with nothing to combine.
            calls[0] = 0;
            same(thrownBy(() -> world.allReduce(new int[1], 1, MPI.INT, op)), calls[0] == 1 ? expected : null);
            calls[0] = 0;
            Request pending = world.iAllReduce(new int[1], 1, MPI.INT, op);
            while (pending.getStatus() == null)
                world.iProbe(next, 0);
            same(thrownBy(pending::waitFor), calls[0] == 1 ? expected : null);
            world.allReduce(calls, 1, MPI.INT, MPI.MAX);
            same(calls, ints(1));
        }
    }
}
