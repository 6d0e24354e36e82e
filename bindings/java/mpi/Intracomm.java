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

    /** Null stands for MPI_UNWEIGHTED. */
    private static int[] weights(long edges, int[] weights) throws MPIException {
        return weights == null ? null : Arguments.atLeast(edges, weights, "the array of weights");
    }
}
