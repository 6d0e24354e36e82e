package mpi;

/** A communicator whose processes form a graph, distributed or not. */
public final class GraphComm extends Intracomm {
    GraphComm(long handle) {
        super(handle);
    }

    @Override
    public GraphComm dup() throws MPIException {
        return (GraphComm) super.dup();
    }

    @Override
    public GraphComm dupWithInfo(Info info) throws MPIException {
        return (GraphComm) super.dupWithInfo(info);
    }

    @Override
    public GraphComm iDup() throws MPIException {
        return (GraphComm) super.iDup();
    }

    @Override
    public GraphComm clone() {
        return (GraphComm) super.clone();
    }

    @Override
    GraphComm ofSameClass(long copy) {
        return new GraphComm(copy);
    }

    public GraphParms getDims() throws MPIException {
        int[] nodeCount = {0}, edgeCount = {0};
        C.Graphdims_get(this, nodeCount, edgeCount);
        int[] index = new int[nodeCount[0]], edges = new int[edgeCount[0]];
        C.Graph_get(this, index.length, edges.length, index, edges);
        return new GraphParms(index, edges);
    }

    public int[] getNeighbors(int rank) throws MPIException {
        int[] neighbors = new int[C.Graph_neighbors_count(this, rank)];
        C.Graph_neighbors(this, rank, neighbors.length, neighbors);
        return neighbors;
    }

    public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
        int[] in = {0}, out = {0};
        boolean weighted = C.Dist_graph_neighbors_count(this, in, out);
        int[] sources = new int[in[0]], sourceWeights = new int[in[0]];
        int[] destinations = new int[out[0]], destinationWeights = new int[out[0]];
        C.Dist_graph_neighbors(this, in[0], sources, sourceWeights, out[0], destinations, destinationWeights);
        return new DistGraphNeighbors(sources, sourceWeights, destinations, destinationWeights, weighted);
    }

    public int map(int[] index, int[] edges) throws MPIException {
        return C.Graph_map(this, nodes(index, edges), index, edges);
    }

    /** Checks that the index stays within the edges. */
    static int nodes(int[] index, int[] edges) throws MPIException {
        for (int end : Arguments.present(index, "index"))
            Arguments.atLeast(end, edges, "edges");
        return index.length;
    }
}
