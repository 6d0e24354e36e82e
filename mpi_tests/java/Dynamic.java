import java.util.Arrays;
import mpi.*;

/** A program of its own, for two ranks. The children that it spawns run it too, and report their arguments. */
final class Dynamic extends Cases {
    private static final int ROOT = 1;

    public static void main(String[] args) {
        Throwable thrown = thrownBy(() -> run(args));
        if (thrown != null)
            throw new AssertionError(thrown);
    }

    private static void run(String[] args) throws MPIException {
        MPI.Init(args);
        world = MPI.COMM_WORLD;
        rank = world.getRank();
        Intercomm parent = Intercomm.getParent();
        if (parent.isNull()) {
            aChildGetsItsArguments();
            eachCommandHasItsArgumentsAndInfo();
            theRootsMistakesFailEveryRank();
            codesNeverOverrunTheirArray();
            aPublishedPortConnectsTwoGroups();
            System.out.println("passed");
        } else {
            char[] report = Arrays.toString(args).toCharArray();
            parent.send(report, report.length, MPI.CHAR, ROOT, 0);
            parent.disconnect();
            same(Intercomm.getParent().isNull(), true);
        }
        MPI.Finalize();
    }

    private static String[] childWith(String... arguments) {
        String[] java = {"-Xcheck:jni", "-cp", System.getProperty("java.class.path"), "Dynamic"};
        String[] all = Arrays.copyOf(java, java.length + arguments.length);
        System.arraycopy(arguments, 0, all, java.length, arguments.length);
        return all;
    }

    private static void expectReports(Intercomm children, String... expected) throws MPIException {
        same(children.getRemoteSize(), expected.length);
        for (int child = 0; rank == ROOT && child < expected.length; child++) {
            char[] report = new char[1000];
            int length = children.recv(report, report.length, MPI.CHAR, child, 0).getCount(MPI.CHAR);
            same(new String(report, 0, length), expected[child]);
        }
        children.disconnect();
        same(children.isNull(), true);
    }

    private static void aChildGetsItsArguments() throws MPIException {
        int[] codes = {-1, -1, -1};
        Intercomm children = rank == ROOT ? world.spawn("java", childWith(" a b", ""), 2, MPI.INFO_NULL, ROOT, codes)
                : world.spawn(null, new String[] {null}, -1, null, ROOT, codes);
        same(codes, ints(MPI.SUCCESS, MPI.SUCCESS, -1));
        expectReports(children, "[ a b, ]", "[ a b, ]");
    }

    private static void eachCommandHasItsArgumentsAndInfo() throws MPIException {
        Info soft = new Info();
        soft.set("soft", "1");
        String[] many = new String[100]; // More than JNI's local references.
        Arrays.fill(many, "x");
        int[] codes = new int[3];
        Intercomm children = rank != ROOT ? world.spawnMultiple(null, null, null, null, ROOT, codes)
                : world.spawnMultiple(new String[] {"java", "java"}, new String[][] {childWith(many), childWith()},
                        ints(2, 1), new Info[] {soft, null}, ROOT, codes);
        same(codes, ints(MPI.SUCCESS, MPI.ERR_SPAWN, MPI.SUCCESS));
        expectReports(children, Arrays.toString(many), "[]");
        soft.free();
    }

    private static void theRootsMistakesFailEveryRank() {
        String[] two = {"/missing", "/missing"};
        fails(MPI.ERR_ARG, () -> world.spawn(null, null, 1, null, ROOT, null));
        String message = fails(MPI.ERR_ARG, () -> world.spawn("java", new String[1], 1, null, ROOT, null)).getMessage();
        same(message.equals("argv[0] is null"), rank == ROOT);
        fails(MPI.ERR_ARG, () -> world.spawnMultiple(null, null, null, null, ROOT, null));
        fails(MPI.ERR_ARG, () -> world.spawnMultiple(two, null, ints(1), null, ROOT, null));
        fails(MPI.ERR_ARG, () -> world.spawnMultiple(two, new String[1][], ints(1, 1), null, ROOT, null));
        fails(MPI.ERR_ARG, () -> world.spawnMultiple(two, null, ints(1, 1), new Info[1], ROOT, null));
        fails(MPI.ERR_SPAWN, () -> world.spawnMultiple(two, new String[2][], ints(1, 1), null, ROOT, null));
        fails(MPI.ERR_ROOT, () -> world.spawn("java", null, 1, null, 2, null));
        fails(MPI.ERR_ARG, () -> world.accept(null, ROOT));
        fails(MPI.ERR_PORT, () -> world.connect(rank == ROOT ? "no port" : null, ROOT));
    }

    private static void codesNeverOverrunTheirArray() {
        int[] codes = {-1};
        fails(MPI.ERR_SPAWN, () -> world.spawn("/missing", null, 3, null, ROOT, codes));
        same(codes, ints(MPI.ERR_SPAWN));
        // The binding has room for no more codes than this limit of the library's.
        fails(MPI.ERR_ARG, () -> world.spawn("/missing", null, (1 << 24) + 1, null, ROOT, codes));
    }

    private static void aPublishedPortConnectsTwoGroups() throws MPIException {
        long[] id = {ProcessHandle.current().pid()};
        world.bcast(id, 1, MPI.LONG, 0);
        String service = "test " + id[0];
        Intercomm other;
        if (rank == 0) {
            String port = Intracomm.openPort();
            Intracomm.publishName(service, port);
            world.barrier();
            other = MPI.COMM_SELF.accept(port, 0);
            Intracomm.unpublishName(service, port);
            fails(MPI.ERR_NAME, () -> Intracomm.lookupName(service));

            Info brief = new Info();
            brief.set("timeout", "1");
            fails(MPI.ERR_PORT, () -> MPI.COMM_SELF.accept(port, brief, 0));
            brief.free();
            Intracomm.closePort(port);
            fails(MPI.ERR_PORT, () -> Intracomm.closePort(port));
        } else {
            world.barrier();
            other = MPI.COMM_SELF.connect(Intracomm.lookupName(service), 0);
        }
        int[] theirs = {-1};
        other.allReduce(ints(rank), theirs, 1, MPI.INT, MPI.SUM);
        same(theirs[0], 1 - rank);
        other.disconnect();
    }
}
