package mpi;

/** A communicator within one group. A constructor that leaves this process out returns one that is null. */
public class Intracomm extends Comm {
    Intracomm(long handle) {
        super(handle);
    }

    @Override
    public Intracomm dup() throws MPIException {
        return (Intracomm) super.dup();
    }

    @Override
    public Intracomm dupWithInfo(Info info) throws MPIException {
        return (Intracomm) super.dupWithInfo(info);
    }

    @Override
    public Intracomm iDup() throws MPIException {
        return (Intracomm) super.iDup();
    }

    @Override
    public Intracomm clone() {
        return (Intracomm) super.clone();
    }

    @Override
    Intracomm ofSameClass(long copy) {
        return new Intracomm(copy);
    }

    /** Collective over the group, which comes from a {@link Session}. */
    public static Intracomm createFromGroup(Group group, String tag, Info info) throws MPIException {
        byte[] text = Arguments.text(tag, "tag");
        return new Intracomm(C.Comm_create_from_group(group, text, Info.optional(info), MPI.ERRORS_RETURN));
    }

    public final Intracomm split(int color, int key) throws MPIException {
        return new Intracomm(C.Comm_split(this, color, key));
    }

    public final Intracomm splitType(int type, int key, Info info) throws MPIException {
        return new Intracomm(C.Comm_split_type(this, type, key, Info.optional(info)));
    }

    public final Intracomm create(Group group) throws MPIException {
        return new Intracomm(C.Comm_create(this, group));
    }

    public final Intracomm createGroup(Group group, int tag) throws MPIException {
        return new Intracomm(C.Comm_create_group(this, group, tag));
    }

    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        int[] flags = CartComm.periodsFor(dims, periods);
        return new CartComm(C.Cart_create(this, dims.length, dims, flags, reorder));
    }

    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
        return new GraphComm(C.Graph_create(this, GraphComm.nodes(index, edges), index, edges, reorder));
    }

    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, int[] weights, Info info,
            boolean reorder) throws MPIException {
        long edges = Arguments.sum(Arguments.length(sources, "sources"), degrees, "degrees");
        Arguments.atLeast(edges, destinations, "destinations");
        return new GraphComm(C.Dist_graph_create(this, sources.length, sources, degrees, destinations,
                weights(edges, weights), Info.optional(info), reorder));
    }

    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, Info info,
            boolean reorder) throws MPIException {
        return createDistGraph(sources, degrees, destinations, null, info, reorder);
    }

    public final GraphComm createDistGraphAdjacent(int[] sources, int[] sourceWeights, int[] destinations,
            int[] destinationWeights, Info info, boolean reorder) throws MPIException {
        int in = Arguments.length(sources, "sources");
        int out = Arguments.length(destinations, "destinations");
        return new GraphComm(C.Dist_graph_create_adjacent(this, in, sources, weights(in, sourceWeights),
                out, destinations, weights(out, destinationWeights), Info.optional(info), reorder));
    }

    public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
    }

    /** Only the root's command, argv, maxprocs and info are used. {@code argv} and {@code errcodes} may be null. */
    public final Intercomm spawn(String command, String[] argv, int maxprocs, Info info, int root, int[] errcodes)
            throws MPIException {
        byte[] program = null;
        byte[][] words = null;
        try {
            if (getRank() == root) {
                words = argv == null ? null : Arguments.texts(argv, "argv");
                program = Arguments.text(command, "command");
            }
        } catch (MPIException refused) {
            throw failEverywhere(refused, () -> C.Comm_spawn(null, null, 0, MPI.INFO_NULL, root, this, null));
        }
        return new Intercomm(C.Comm_spawn(program, words, maxprocs, Info.optional(info), root, this, errcodes));
    }

    /** As {@link #spawn}, for each command. {@code argv} and {@code info} may be null, and so may their entries. */
    public final Intercomm spawnMultiple(String[] commands, String[][] argv, int[] maxprocs, Info[] info, int root,
            int[] errcodes) throws MPIException {
        Arguments.Query<Long> withoutPrograms =
                () -> C.Comm_spawn_multiple(0, null, null, null, null, root, this, errcodes);
        if (getRank() != root)
            return new Intercomm(withoutPrograms.get());
        Programs programs;
        try {
            programs = Programs.of(commands, argv, maxprocs, info);
        } catch (MPIException refused) {
            throw failEverywhere(refused, withoutPrograms);
        }
        return new Intercomm(C.Comm_spawn_multiple(commands.length, programs.commands, programs.argv, maxprocs,
                programs.info, root, this, errcodes));
    }

    public static String openPort() throws MPIException {
        return openPort(null);
    }

    public static String openPort(Info info) throws MPIException {
        return Arguments.text(MPI.MAX_PORT_NAME, port -> C.Open_port(Info.optional(info), port));
    }

    public static void closePort(String port) throws MPIException {
        C.Close_port(Arguments.text(port, "port"));
    }

    public final Intercomm accept(String port, int root) throws MPIException {
        return accept(port, null, root);
    }

    /** Only the root's port and info are used. */
    public final Intercomm accept(String port, Info info, int root) throws MPIException {
        return new Intercomm(C.Comm_accept(optionalPort(port), Info.optional(info), root, this));
    }

    public final Intercomm connect(String port, int root) throws MPIException {
        return connect(port, null, root);
    }

    /** Only the root's port and info are used. */
    public final Intercomm connect(String port, Info info, int root) throws MPIException {
        return new Intercomm(C.Comm_connect(optionalPort(port), Info.optional(info), root, this));
    }

    public static void publishName(String service, String port) throws MPIException {
        publishName(service, null, port);
    }

    public static void publishName(String service, Info info, String port) throws MPIException {
        C.Publish_name(Arguments.text(service, "service"), Info.optional(info), Arguments.text(port, "port"));
    }

    public static void unpublishName(String service, String port) throws MPIException {
        unpublishName(service, null, port);
    }

    public static void unpublishName(String service, Info info, String port) throws MPIException {
        C.Unpublish_name(Arguments.text(service, "service"), Info.optional(info), Arguments.text(port, "port"));
    }

    public static String lookupName(String service) throws MPIException {
        return lookupName(service, null);
    }

    public static String lookupName(String service, Info info) throws MPIException {
        byte[] name = Arguments.text(service, "service");
        return Arguments.text(MPI.MAX_PORT_NAME, port -> C.Lookup_name(name, Info.optional(info), port));
    }

    /** The root's arguments of {@link #spawnMultiple}, checked and converted. */
    private record Programs(byte[][] commands, byte[][][] argv, Info[] info) {
        static Programs of(String[] commands, String[][] argv, int[] maxprocs, Info[] info) throws MPIException {
            int count = Arguments.length(commands, "commands");
            Arguments.atLeast(count, maxprocs, "maxprocs");
            var programs = new Programs(Arguments.texts(commands, "commands"), new byte[count][][], new Info[count]);
            for (int index = 0; index < count; index++) {
                if (argv != null && Arguments.atLeast(count, argv, "argv")[index] != null)
                    programs.argv[index] = Arguments.texts(argv[index], "argv[" + index + "]");
                programs.info[index] =
                        Info.optional(info == null ? null : Arguments.atLeast(count, info, "info")[index]);
            }
            return programs;
        }
    }

    /** A root that stayed out of a spawn would leave the others waiting, so it makes one that fails on every rank. */
    private static MPIException failEverywhere(MPIException refused, Arguments.Query<Long> invalidSpawn) {
        try {
            invalidSpawn.get();
        } catch (MPIException expected) {
            // It says less than the first.
        }
        return refused;
    }

    /** If the root's is null, the library fails the call on every rank. */
    private static byte[] optionalPort(String port) throws MPIException {
        return port == null ? null : Arguments.text(port, "port");
    }

    /** Null stands for MPI_UNWEIGHTED. */
    private static int[] weights(long edges, int[] weights) throws MPIException {
        return weights == null ? null : Arguments.atLeast(edges, weights, "the array of weights");
    }
}
