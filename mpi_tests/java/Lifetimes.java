import java.lang.ref.WeakReference;
import java.nio.IntBuffer;
import java.util.concurrent.FutureTask;
import mpi.*;

final class Lifetimes extends Cases {
    private static final int LONG = 1 << 18; // So many integers stay in the sender's buffer until they are received.

    public void aPendingSendKeepsItsBufferUntilItIsComplete() throws MPIException {
        IntBuffer kept = MPI.newIntBuffer(LONG).put(LONG - 1, 1), freed = MPI.newIntBuffer(LONG).put(LONG - 1, 2);
        WeakReference<IntBuffer> keptAlive = new WeakReference<>(kept), freedAlive = new WeakReference<>(freed);
        Request request = world.isSend(kept, LONG, MPI.INT, next, 1);
        world.isSend(freed, LONG, MPI.INT, next, 2).free();
        kept = freed = null;
        System.gc();
        same(keptAlive.get() != null && freedAlive.get() != null, true);
        world.barrier();

        int[] received = new int[LONG];
        for (int tag : ints(1, 2)) {
            world.recv(received, LONG, MPI.INT, previous, tag);
            same(received[LONG - 1], tag);
        }
        request.waitFor();
        System.gc();
        same(keptAlive.get(), null);
    }

    public void aWindowKeepsItsMemoryUntilItIsFreed() throws MPIException {
        IntBuffer memory = MPI.newIntBuffer(1);
        WeakReference<IntBuffer> alive = new WeakReference<>(memory);
        Win win = new Win(memory, 1, 1, MPI.INFO_NULL, world);
        memory = null;
        System.gc();
        same(alive.get() != null, true);
        win.free();
        System.gc();
        same(alive.get(), null);
    }

    /** The other thread's call has begun once its message is here, and cannot end before the collection has. */
    public void aBlockingCallOnArraysDoesNotStallTheCollector() throws Exception {
        int[] received = {0};
        FutureTask<Status> blocked =
                new FutureTask<>(() -> world.sendRecv(ints(1), 1, MPI.INT, rank, 1, received, 1, MPI.INT, rank, 2));
        new Thread(blocked).start();
        world.recv(new int[1], 1, MPI.INT, rank, 1);
        WeakReference<Object> garbage = new WeakReference<>(new Object());
        System.gc();
        same(garbage.get(), null);
        world.send(ints(42), 1, MPI.INT, rank, 2);
        blocked.get();
        same(received, ints(42));
    }
}
