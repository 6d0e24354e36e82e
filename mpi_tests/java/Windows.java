import java.nio.IntBuffer;
import mpi.*;

final class Windows extends Cases {
    public void aFenceCompletesOperationsOnArraysToo() throws MPIException {
        IntBuffer memory = MPI.newIntBuffer(3).put(2, 20 + rank);
        Win win = new Win(memory, 3, 1, MPI.INFO_NULL, world);
        same(new Object[] {win.getAttr(MPI.WIN_SIZE), win.getAttr(MPI.WIN_DISP_UNIT)}, new Object[] {12, 4});
        int[] fetched = {0};
        win.fence(0);
        win.put(ints(rank), 1, MPI.INT, next, 0, 1, MPI.INT);
        win.accumulate(ints(5), 1, MPI.INT, 0, 1, 1, MPI.INT, MPI.SUM);
        win.get(fetched, 1, MPI.INT, next, 2, 1, MPI.INT);
        fails(MPI.ERR_RMA_RANGE, () -> win.put(ints(0), 1, MPI.INT, next, 3, 1, MPI.INT));
        win.fence(0);
        same(ints(memory.get(0), memory.get(1), fetched[0]), ints(previous, rank == 0 ? 20 : 0, 20 + next));

        win.post(world.getGroup().incl(ints(previous)), 0);
        win.start(world.getGroup().incl(ints(next)), 0);
        win.getAccumulate(ints(1), 1, MPI.INT, fetched, 1, MPI.INT, next, 0, 1, MPI.INT, MPI.SUM);
        win.complete();
        win.waitFor();
        same(ints(fetched[0], memory.get(0)), ints(rank, previous + 1));
        win.free();
        fails(MPI.ERR_WIN, () -> win.fence(0));
    }

    public void anAllocatedWindowHasAtomics() throws MPIException {
        Win win = new Win(1, 1, MPI.INFO_NULL, world, MPI.newIntBuffer(0), Win.FLAVOR_PRIVATE);
        int[] old = {0};
        win.lock(MPI.LOCK_EXCLUSIVE, next, 0);
        win.rPut(ints(7), 1, MPI.INT, next, 0, 1, MPI.INT).waitFor();
        win.flush(next);
        win.compareAndSwap(ints(8), ints(7), old, MPI.INT, next, 0);
        win.flush(next);
        same(old, ints(7));
        win.fetchAndOp(null, old, MPI.INT, next, 0, MPI.NO_OP);
        win.unlock(next);
        same(old, ints(8));
        win.free();
    }

    public void aSynchronizationFillsTheArrayOfARequestOnce() throws MPIException {
        Win win = new Win(MPI.newIntBuffer(1).put(0, rank), 1, 1, MPI.INFO_NULL, world);
        int[] flushed = {-1};
        int[] unlocked = {-1};
        win.lockAll(0);
        Request first = win.rGetAccumulate(null, 0, MPI.INT, flushed, 1, MPI.INT, next, 0, 1, MPI.INT, MPI.NO_OP);
        win.flushLocal(next);
        same(flushed, ints(next));
        Request second = win.rGet(unlocked, 1, MPI.INT, previous, 0, 1, MPI.INT);
        win.unlockAll();
        same(unlocked, ints(previous));
        flushed[0] = unlocked[0] = -2;
        Request.waitAll(new Request[] {first, second});
        same(ints(flushed[0], unlocked[0]), ints(-2, -2));
        win.free();
    }

    public void aDynamicWindowIsReachedByAddress() throws MPIException {
        IntBuffer memory = MPI.newIntBuffer(1).put(0, rank);
        Win win = new Win(MPI.INFO_NULL, world);
        fails(MPI.ERR_BUFFER, () -> win.attach(memory, 2));
        fails(MPI.ERR_BUFFER, () -> win.attach(IntBuffer.allocate(1), 1));
        win.attach(memory, 1);
        long[] address = {MPI.getAddress(memory)};
        world.sendRecvReplace(address, 1, MPI.LONG, next, 0, previous, 0);
        int[] fetched = {-1};
        win.lockAll(0);
        win.rGet(fetched, 1, MPI.INT, previous, address[0], 1, MPI.INT).waitFor();
        same(fetched, ints(previous));
        win.unlockAll();
        world.barrier();
        win.detach(memory);
        win.free();
    }
}
