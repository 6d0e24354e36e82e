import java.nio.ByteBuffer;
import mpi.*;

final class Collectives extends Cases {
    private static final int[] ONES = {1, 1, 1, 1}, BACKWARDS = {3, 2, 1, 0}, RANKS = {0, 1, 2, 3};

    public void onlyTheRootNeedsTheWholeBuffer() throws MPIException {
        boolean isRoot = rank == 2;
        int[] one = {rank};
        world.iBcast(one, 1, MPI.INT, 2).waitFor();
        same(one, ints(2));

        int[] all = isRoot ? new int[4] : null;
        world.gather(ints(rank), 1, MPI.INT, all, 1, MPI.INT, 2);
        same(all, isRoot ? RANKS : null);
        world.iScatterv(all, isRoot ? ONES : null, BACKWARDS, MPI.INT, one, 1, MPI.INT, 2).waitFor();
        same(one, ints(3 - rank));
        world.gatherv(ints(rank), 1, MPI.INT, all, ONES, BACKWARDS, isRoot ? MPI.INT : null, 2);
        same(all, isRoot ? BACKWARDS : null);
        world.scatter(all, 1, MPI.INT, one, 1, MPI.INT, 2);
        same(one, ints(3 - rank));
        world.reduce(ints(rank), all, 1, MPI.INT, MPI.SUM, 2);
        same(all, isRoot ? ints(6, 2, 1, 0) : null);
    }

    public void theShortFormsWorkInPlace() throws MPIException {
        int[] data = rank == 0 ? new int[4] : ints(rank);
        world.gather(data, 1, MPI.INT, 0);
        same(data, rank == 0 ? RANKS : ints(rank));
        world.scatter(data = rank == 0 ? ints(5, 6, 7, 8) : ints(0), 1, MPI.INT, 0);
        same(data[0], 5 + rank);
        if (rank == 0) {
            world.gatherv(data = ints(0, 0, 0, 5), ONES, BACKWARDS, MPI.INT, 0);
            same(data, ints(8, 7, 6, 5));
            world.scatterv(data, ONES, RANKS, MPI.INT, 0);
        } else {
            world.gatherv(data, 1, MPI.INT, 0);
            world.scatterv(data, 1, MPI.INT, 0);
            same(data, ints(8 - rank));
        }
        (data = new int[4])[rank] = rank;
        world.allGather(data, 1, MPI.INT);
        same(data, RANKS);
        world.reduce(data, 4, MPI.INT, MPI.SUM, 1);
        same(data, rank == 1 ? ints(0, 4, 8, 12) : RANKS);
        world.reduceScatter(data = RANKS.clone(), ONES, MPI.INT, MPI.SUM);
        same(data[0], 4 * rank);
        world.iScan(data = ints(2), 1, MPI.INT, MPI.PROD).waitFor();
        same(data, ints(2 << rank));
    }

    public void everyRankExchangesWithEveryOther() throws MPIException {
        int[] all = new int[4], own = {rank, rank, rank, rank};
        world.iAllGatherv(own, 1, MPI.INT, all, ONES, BACKWARDS, MPI.INT).waitFor();
        same(all, BACKWARDS);
        world.allToAll(own, 1, MPI.INT, all, 1, MPI.INT);
        same(all, RANKS);
        world.allToAllv(own, ONES, RANKS, MPI.INT, all, ONES, BACKWARDS, MPI.INT);
        same(all, BACKWARDS);
        Datatype[] types = {MPI.INT, MPI.INT, MPI.INT, MPI.INT};
        world.iAllToAllw(own, ONES, new int[4], types, all, ONES, ints(0, 4, 8, 12), types).waitFor();
        same(all, RANKS);
        world.reduceScatterBlock(RANKS, all = new int[1], 1, MPI.INT, MPI.SUM);
        same(all, ints(4 * rank));
        world.exScan(ONES, all, 1, MPI.INT, MPI.SUM);
        same(all, ints(rank));
        world.iBarrier().waitFor();
    }

    public void predefinedOperationsSeeJavasTypes() throws MPIException {
        byte[] signed = {(byte) (1 - rank)};
        world.allReduce(signed, 1, MPI.BYTE, MPI.MIN);
        same(signed[0], (byte) -2);
        boolean[] any = {rank == 3, false};
        world.allReduce(any, 2, MPI.BOOLEAN, MPI.LOR);
        same(any, new boolean[] {true, false});

        ByteBuffer pairs = MPI.newByteBuffer(2 * MPI.doubleInt.getExtent());
        DoubleInt.Data second = MPI.doubleInt.getData(pairs, 1);
        second.putValue(rank == 2 ? 9.5 : rank);
        second.putIndex(rank);
        world.allReduce(pairs, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
        same(second.getValue() + second.getIndex(), 11.5);
        same(MPI.shortInt.getExtent(), MPI.SHORT_INT.getExtent());

        float[] turn = new float[2];
        FloatComplex.get(turn).putImag(1);
        world.allReduce(turn, 1, MPI.FLOAT_COMPLEX, MPI.PROD);
        same(FloatComplex.get(turn).getReal(), 1f);
    }

    public void userFunctionsRunInRankOrderWhileSeveralArePending() throws MPIException {
        Op append = new Op(new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type) {
                same(type, MPI.INT);
                for (int index = 0; index < count; index++) {
                    int[] right = (int[]) inOut;
                    right[index] = Integer.parseInt(((int[]) in)[index] + "" + right[index]);
                }
            }
        }, false);
        Op addOuter = new Op(new UserFunction() {
            @Override
            public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
                for (int at : ints(4, 12))
                    inOut.putInt(at, in.getInt(at) + inOut.getInt(at));
            }
        }, true);
        Datatype odd = committed(Datatype.createIndexed(ints(1, 1), ints(1, 3), MPI.INT));
        int[] digits = {rank + 1, 4 - rank}, sums = {rank, 1, rank, 2};
        Request.waitAll(new Request[] {
                world.iAllReduce(digits, 2, MPI.INT, append), world.iAllReduce(sums, 1, odd, addOuter)});
        same(digits, ints(1234, 4321));
        same(sums, ints(rank, 4, rank, 8));
        Comm.reduceLocal(ints(9), digits, 1, MPI.INT, append);
        same(digits[0], 91234);
        append.free();
        same(append.isNull(), true);
    }

    public void anIntercommunicatorExchangesWithTheOtherGroup() throws MPIException {
        boolean isAlone = rank == 0;
        Intercomm inter = world.createIntercomm(world.split(isAlone ? 0 : 1, 0), 0, isAlone ? 1 : 0, 7);
        int[] others = new int[inter.getRemoteSize()];
        inter.allGather(ints(rank), 1, MPI.INT, others, 1, MPI.INT);
        same(others, isAlone ? ints(1, 2, 3) : ints(0));
        int[] one = rank <= 1 ? ints(rank + 5) : null;
        inter.dup().bcast(one, 1, MPI.INT, isAlone ? 0 : rank == 1 ? MPI.ROOT : MPI.PROC_NULL);
        same(one, rank <= 1 ? ints(6) : null);
        same(inter.merge(isAlone).getRank(), previous);
    }
}
