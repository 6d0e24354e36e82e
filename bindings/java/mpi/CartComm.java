package mpi;

/** A communicator whose processes form a grid. */
public final class CartComm extends Intracomm {
    CartComm(long handle) {
        super(handle);
    }

    @Override
    public CartComm dup() throws MPIException {
        return (CartComm) super.dup();
    }

    @Override
    public CartComm dupWithInfo(Info info) throws MPIException {
        return (CartComm) super.dupWithInfo(info);
    }

    @Override
    public CartComm iDup() throws MPIException {
        return (CartComm) super.iDup();
    }

    @Override
    public CartComm clone() {
        return (CartComm) super.clone();
    }

    @Override
    CartComm ofSameClass(long copy) {
        return new CartComm(copy);
    }

    /** Replaces each zero in {@code dims} so that the grid has so many nodes. */
    public static void createDims(int nodes, int[] dims) throws MPIException {
        C.Dims_create(nodes, Arguments.length(dims, "dims"), dims);
    }

    public CartParms getTopo() throws MPIException {
        int count = C.Cartdim_get(this);
        int[] dims = new int[count], periods = new int[count], coords = new int[count];
        C.Cart_get(this, count, dims, periods, coords);
        return new CartParms(dims, periods, coords);
    }

    public int getRank(int[] coords) throws MPIException {
        return C.Cart_rank(this, Arguments.atLeast(C.Cartdim_get(this), coords, "coords"));
    }

    public int[] getCoords(int rank) throws MPIException {
        int[] coords = new int[C.Cartdim_get(this)];
        C.Cart_coords(this, rank, coords.length, coords);
        return coords;
    }

    public ShiftParms shift(int direction, int displacement) throws MPIException {
        int[] source = {0}, dest = {0};
        C.Cart_shift(this, direction, displacement, source, dest);
        return new ShiftParms(source[0], dest[0]);
    }

    public CartComm sub(boolean[] remainDims) throws MPIException {
        Arguments.atLeast(C.Cartdim_get(this), remainDims, "remainDims");
        return new CartComm(C.Cart_sub(this, Arguments.ints(remainDims)));
    }

    public int map(int[] dims, boolean[] periods) throws MPIException {
        int[] flags = periodsFor(dims, periods);
        return C.Cart_map(this, dims.length, dims, flags);
    }

    static int[] periodsFor(int[] dims, boolean[] periods) throws MPIException {
        return Arguments.ints(Arguments.atLeast(Arguments.length(dims, "dims"), periods, "periods"));
    }
}
