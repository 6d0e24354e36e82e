import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.*;

final class Files extends Cases {
    private interface Use {
        void use(File file, Path path) throws Exception;
    }

    /** Opens a new file in a folder of its own, as integers unless it is sequential. */
    private static void withFile(int mode, Use use) throws Exception {
        byte[] folder = new byte[4096];
        if (rank == 0)
            ByteBuffer.wrap(folder).put(
                    java.nio.file.Files.createTempDirectory("cohort").toString().getBytes(StandardCharsets.UTF_8));
        world.bcast(folder, folder.length, MPI.BYTE, 0);
        Path path = Path.of(new String(folder, StandardCharsets.UTF_8).trim(), "data");
        try {
            File file = new File(world, path.toString(), mode | MPI.MODE_CREATE);
            if ((mode & MPI.MODE_SEQUENTIAL) == 0)
                file.setView(0, MPI.INT, MPI.INT, "native");
            use.use(file, path);
            file.close();
            fails(MPI.ERR_FILE, file::getSize);
        } finally {
            if (rank == 0) {
                File.delete(path.toString());
                java.nio.file.Files.delete(path.getParent());
            }
        }
    }

    private static void withFile(Use use) throws Exception {
        withFile(MPI.MODE_RDWR, use);
    }

    private static void synchronize(File file) throws MPIException {
        file.sync();
        world.barrier();
        file.sync();
    }

    private interface Access {
        Status access(int[] data) throws MPIException;
    }

    /** What this rank writes one way comes back the other, once both pointers are where they were. */
    private static void roundTrip(File file, Access write, Access read) throws MPIException {
        file.setSize(0);
        int[] values = ints(rank + 1, rank + 5), back = ints(0, 0, -1);
        for (boolean writes : new boolean[] {true, false}) {
            file.seek(2 * rank, MPI.SEEK_SET);
            file.seekShared(0, MPI.SEEK_SET);
            same((writes ? write.access(values) : read.access(back)).getCount(MPI.INT), 2);
            synchronize(file);
        }
        same(back, ints(rank + 1, rank + 5, -1));
        int[] all = new int[9];
        same(file.readAt(0, all, 9, MPI.INT).getCount(MPI.INT), 8);
        same(all, ints(1, 5, 2, 6, 3, 7, 4, 8, 0));
    }

    public void everyAccessFindsItsPlace() throws Exception {
        long at = 2 * rank;
        Datatype type = MPI.INT;
        withFile((file, path) -> {
            roundTrip(file, data -> file.writeAt(at, data, 2, type), data -> file.readAt(at, data, 2, type));
            roundTrip(file, data -> file.writeAtAll(at, data, 2, type), data -> file.readAtAll(at, data, 2, type));
            roundTrip(file, data -> file.write(data, 2, type), data -> file.read(data, 2, type));
            roundTrip(file, data -> file.writeAll(data, 2, type), data -> file.readAll(data, 2, type));
            same(file.getPosition(), at + 2);
            roundTrip(file, data -> file.writeOrdered(data, 2, type), data -> file.readOrdered(data, 2, type));
            same(file.getPositionShared(), 8L);
            roundTrip(file, data -> file.iWriteAt(at, data, 2, type).waitStatus(),
                    data -> file.iReadAt(at, data, 2, type).waitStatus());
            roundTrip(file, data -> file.iWriteAtAll(at, data, 2, type).waitStatus(),
                    data -> file.iReadAtAll(at, data, 2, type).waitStatus());
            roundTrip(file, data -> file.iWrite(data, 2, type).waitStatus(),
                    data -> file.iRead(data, 2, type).waitStatus());
            roundTrip(file, data -> file.iWriteAll(data, 2, type).waitStatus(),
                    data -> file.iReadAll(data, 2, type).waitStatus());
        });
    }

    public void aSplitCollectiveGivesAnArrayItsResultAtTheEnd() throws Exception {
        withFile((file, path) -> {
            roundTrip(file, data -> {
                file.writeAtAllBegin(2 * rank, data, 2, MPI.INT);
                return file.writeAtAllEnd(data);
            }, data -> {
                file.readAllBegin(data, 2, MPI.INT);
                fails(MPI.ERR_IO, () -> file.readAllBegin(new int[2], 2, MPI.INT));
                return file.readAllEnd(data);
            });
            roundTrip(file, data -> {
                file.writeAllBegin(data, 2, MPI.INT);
                return file.writeAllEnd(data);
            }, data -> {
                file.readOrderedBegin(data, 2, MPI.INT);
                return file.readOrderedEnd(data);
            });
            roundTrip(file, data -> {
                file.writeOrderedBegin(data, 2, MPI.INT);
                return file.writeOrderedEnd(data);
            }, data -> {
                file.readAtAllBegin(2 * rank, data, 2, MPI.INT);
                return file.readAtAllEnd(data);
            });
        });
    }

    public void theSharedPointerGivesEachAccessAPlaceOfItsOwn() throws Exception {
        withFile((file, path) -> {
            file.writeShared(ints(1 << rank), 1, MPI.INT);
            file.iWriteShared(ints(16 << rank), 1, MPI.INT).waitFor();
            synchronize(file);
            file.seekShared(-8, MPI.SEEK_END);
            int[] seen = new int[2];
            file.readShared(seen, 1, MPI.INT);
            file.iReadShared(MPI.slice(seen, 1), 1, MPI.INT).waitFor();
            world.allReduce(seen, 2, MPI.INT, MPI.SUM);
            same(Arrays.stream(seen).sum(), 255);
        });
    }

    public void aSplitCollectiveKeepsItsBufferUntilItEnds() throws Exception {
        withFile((file, path) -> {
            IntBuffer buffer = MPI.newIntBuffer(1);
            WeakReference<IntBuffer> alive = new WeakReference<>(buffer);
            file.writeOrderedBegin(buffer, 1, MPI.INT);
            buffer = null;
            System.gc();
            same(alive.get() != null, true);
            file.writeOrderedEnd(null);
            System.gc();
            same(alive.get(), null);
        });
    }

    public void aBadBufferFailsOnlyItsRank() throws Exception {
        withFile((file, path) -> {
            file.setErrhandler(MPI.ERRORS_ARE_FATAL);
            Attempt write = () -> file.writeOrdered(new int[rank == 1 ? 1 : 2], 2, MPI.INT);
            if (rank == 1)
                fails(MPI.ERR_BUFFER, write);
            else
                write.run();
            same(file.getErrhandler(), MPI.ERRORS_ARE_FATAL);
            synchronize(file);
            same(file.getSize(), 24L);
            fails(MPI.ERR_BUFFER, () -> file.iRead(MPI.newIntBuffer(1).asReadOnlyBuffer(), 1, MPI.INT));
            fails(MPI.ERR_NO_SUCH_FILE, () -> new File(world, path + " is missing", MPI.MODE_RDONLY));
            fails(MPI.ERR_ARG, () -> File.delete(null));
        });
    }

    public void aLongKeepsAllItsBytesInExternal32() throws Exception {
        withFile((file, path) -> {
            file.setView(16, MPI.LONG, MPI.LONG, "external32");
            same(file.getTypeExtent(MPI.LONG), 1);
            same(file.getByteOffset(1), 24L);
            file.writeAtAll(rank, new long[] {Long.MAX_VALUE - rank}, 1, MPI.LONG);
            synchronize(file);
            same(ByteBuffer.wrap(java.nio.file.Files.readAllBytes(path)).getLong(16 + 8 * next), Long.MAX_VALUE - next);
        });
    }

    public void aViewReportsTheCurrentDisplacementAsANumber() throws Exception {
        withFile(MPI.MODE_WRONLY | MPI.MODE_SEQUENTIAL, (file, path) -> {
            same(file.getView().getEType(), MPI.BYTE);
            file.writeOrdered(ints(rank), 1, MPI.INT);
            Datatype pair = committed(Datatype.createContiguous(2, MPI.INT));
            file.setView(MPI.DISPLACEMENT_CURRENT, MPI.INT, pair, "native");
            pair.free();
            FileView view = file.getView();
            same(new Object[] {view.getDisp(), view.getEType(), view.getFileType().getSize(), view.getDataRep()},
                    new Object[] {16L, MPI.INT, 2, "native"});
            view.getFileType().free();
        });
    }

    public void aFileReportsWhatItWasGiven() throws Exception {
        withFile((file, path) -> {
            Info hints = new Info();
            hints.set("cb_buffer_size", "1048576");
            file.setInfo(hints);
            hints.free();
            Info used = file.getInfo();
            same(used.get("cb_buffer_size"), "1048576");
            used.free();
            Group group = file.getGroup();
            same(group.getRank(), rank);
            group.free();
            file.preallocate(100);
            file.setAtomicity(true);
            same(new Object[] {file.getSize(), file.getAtomicity(), file.getAMode()},
                    new Object[] {100L, true, MPI.MODE_RDWR | MPI.MODE_CREATE});
        });
    }
}
