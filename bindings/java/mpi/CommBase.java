package mpi;

/**
 * A communicator's rank, size and group. {@link Comm} inherits its methods a chapter at a time: this class,
 * {@link PointToPoint}, {@link Collectives} and {@link Reductions}.
 */
abstract class CommBase extends Handle {
    /** The first argument of a native method that serves both the blocking and the nonblocking form. */
    static final boolean BLOCKING = false, NONBLOCKING = true;

    CommBase(long handle) {
        super(handle);
    }

    public int getRank() throws MPIException {
        return C.Comm_rank(this);
    }

    public int getSize() throws MPIException {
        return C.Comm_size(this);
    }

    public boolean isInter() throws MPIException {
        return C.Comm_test_inter(this);
    }

    public int getTopology() throws MPIException {
        return C.Topo_test(this);
    }

    /** How many processes a collective exchanges blocks with. */
    final int peers() throws MPIException {
        return isInter() ? C.Comm_remote_size(this) : getSize();
    }

    final boolean isRoot(int root) throws MPIException {
        return root == (isInter() ? MPI.ROOT : getRank());
    }

    /** Whether this process is of the group that the root sends to or receives from. */
    static boolean isMember(int root) {
        return root >= 0;
    }

    /** How many blocks a neighbourhood collective receives and sends. */
    record Degrees(int in, int out) {}

    final Degrees degrees() throws MPIException {
        int topology = getTopology();
        if (topology == MPI.CART || topology == MPI.GRAPH) {
            int both = topology == MPI.CART ? 2 * C.Cartdim_get(this) : C.Graph_neighbors_count(this, getRank());
            return new Degrees(both, both);
        }
        if (topology != MPI.DIST_GRAPH)
            throw new MPIException(MPI.ERR_TOPOLOGY, "the communicator has no topology");
        int[] in = {0}, out = {0};
        C.Dist_graph_neighbors_count(this, in, out);
        return new Degrees(in[0], out[0]);
    }
}
