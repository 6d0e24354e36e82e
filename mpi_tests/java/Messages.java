import java.nio.IntBuffer;
import mpi.*;

final class Messages extends Cases {
    private static void passesRound(Object sent, Object received, Datatype type) throws MPIException {
        Status status = world.sendRecv(sent, 2, type, next, 5, received, 2, type, MPI.ANY_SOURCE, MPI.ANY_TAG);
        same(ints(status.getSource(), status.getTag(), status.getCount(type)), ints(previous, 5, 2));
        same(received, sent);
    }

    public void everyPrimitiveArrayTravels() throws MPIException {
        passesRound(new byte[] {-1, 2}, new byte[2], MPI.BYTE);
        passesRound(new boolean[] {false, true}, new boolean[2], MPI.BOOLEAN);
        passesRound(new char[] {'a', '\u20ac'}, new char[2], MPI.CHAR);
        passesRound(new short[] {-1, 300}, new short[2], MPI.SHORT);
        passesRound(new long[] {-1, 1L << 40}, new long[2], MPI.LONG);
        passesRound(new float[] {0.5f, 2}, new float[2], MPI.FLOAT);
        passesRound(new double[] {0.1, 2, 3, 4}, new double[4], MPI.DOUBLE_COMPLEX);
        passesRound(MPI.newDoubleBuffer(2).put(1, 0.25), MPI.newDoubleBuffer(2), MPI.DOUBLE);
    }

    public void aSliceBeginsAtItsOffsetAndAShortMessageLeavesTheRest() throws MPIException {
        IntBuffer direct = MPI.newIntBuffer(3).put(ints(1, 2, 3));
        int[] array = {9, 9, 9, 9};
        world.sendRecv(MPI.slice(direct, 1), 2, MPI.INT, next, 0, MPI.slice(array, 1), 3, MPI.INT, previous, 0);
        same(array, ints(9, 2, 3, 9));
        world.sendRecvReplace(array = ints(rank), 1, MPI.INT, next, 0, previous, 0);
        same(array, ints(previous));
    }

    public void everySendModeDelivers() throws MPIException {
        byte[] room = new byte[4 * (MPI.BSEND_OVERHEAD + 4)];
        MPI.attachBuffer(room);
        int[] received = new int[6];
        Request[] receives = new Request[6];
        for (int tag = 0; tag < 6; tag++)
            receives[tag] = world.iRecv(MPI.slice(received, tag), 1, MPI.INT, previous, tag);
        world.barrier();
        world.bSend(ints(1), 1, MPI.INT, next, 0);
        world.sSend(ints(2), 1, MPI.INT, next, 1);
        world.rSend(ints(3), 1, MPI.INT, next, 2);
        Request.waitAll(new Request[] {world.ibSend(ints(4), 1, MPI.INT, next, 3),
                world.isSend(ints(5), 1, MPI.INT, next, 4), world.irSend(ints(6), 1, MPI.INT, next, 5)});
        same(Request.waitAllStatus(receives)[4].getTag(), 4);
        same(received, ints(1, 2, 3, 4, 5, 6));
        same(MPI.detachBuffer() == room, true);
    }

    public void interleavedReceivesLeaveEachOthersElementsAlone() throws MPIException {
        Datatype everyOther = committed(Datatype.createVector(3, 1, 2, MPI.INT));
        int[] array = new int[6];
        Request[] receives = {world.iRecv(array, 1, everyOther, previous, 0),
                world.iRecv(MPI.slice(array, 1), 1, everyOther, previous, 1)};
        everyOther.free();
        world.send(ints(1, 3, 5), 3, MPI.INT, next, 0);
        world.send(ints(2, 4, 6), 3, MPI.INT, next, 1);
        Request.waitAll(receives);
        same(array, ints(1, 2, 3, 4, 5, 6));
    }

    public void aPersistentRequestReadsItsArrayAtEachStart() throws MPIException {
        int[] sent = {-1}, received = {-1};
        Prequest[] both = {world.recvInit(received, 1, MPI.INT, previous, 0),
                world.sendInit(sent, 1, MPI.INT, next, 0)};
        for (sent[0] = 0; sent[0] < 3; sent[0]++) {
            Prequest.startAll(both);
            Request.waitAll(both);
            same(received, sent);
        }
        received[0] = 77;
        both[0].waitFor();
        for (Prequest request : both)
            request.free();
        same(received, ints(77));
    }

    public void completionCallsSayWhichRequestIsComplete() throws MPIException {
        int[] late = {0}, early = {0};
        Request[] requests = {world.iRecv(late, 1, MPI.INT, previous, 0), MPI.REQUEST_NULL,
                world.iRecv(early, 1, MPI.INT, previous, 1)};
        same(Request.testAny(requests), MPI.UNDEFINED);
        same(Request.testSome(requests), ints());
        same(Request.testAllStatus(requests), null);
        same(requests[0].test(), false);
        world.barrier();
        world.send(ints(1), 1, MPI.INT, next, 1);
        while (requests[2].getStatus() == null)
            Thread.yield();
        same(early, ints(1));
        same(Request.waitSomeStatus(requests)[0].getIndex(), 2);
        world.barrier();
        world.send(ints(2), 1, MPI.INT, next, 0);
        same(Request.waitAny(requests), 0);
        same(late, ints(2));
        same(Request.waitSome(requests), null);

        Request cancelled = world.iRecv(late, 1, MPI.INT, previous, 9);
        cancelled.cancel();
        same(cancelled.waitStatus().isCancelled() && cancelled.isNull(), true);
        cancelled.free();
    }

    public void aProbedMessageCanBeReceivedAndUnpacked() throws MPIException {
        byte[] packed = new byte[world.packSize(2, MPI.INT) + world.packSize(1, MPI.DOUBLE)];
        int middle = world.pack(ints(rank, 7), 2, MPI.INT, packed, 0);
        int end = world.pack(new double[] {0.5}, 1, MPI.DOUBLE, packed, middle);
        Request sending = world.iSend(packed, end, MPI.PACKED, next, 3);
        Message message = new Message();
        same(world.iProbe(previous, 4), null);
        same(message.imProbe(previous, 4, world), null);
        same(world.probe(previous, 3).getElementsX(MPI.PACKED), new Count(end));
        byte[] received = new byte[message.mProbe(previous, 3, world).getCount(MPI.PACKED)];
        message.mRecv(received, received.length, MPI.PACKED);
        same(message.isNull(), true);
        sending.waitFor();

        int[] numbers = new int[2];
        double[] half = new double[1];
        same(world.unpack(received, world.unpack(received, 0, numbers, 2, MPI.INT), half, 1, MPI.DOUBLE), end);
        same(numbers, ints(previous, 7));
        same(half[0], 0.5);
    }
}
