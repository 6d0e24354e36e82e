package mpi;

/** An operation for reductions. */
public final class Op extends Handle implements Freeable {
    private static final long UNMADE = 0;

    /** Null in a predefined one. */
    final UserFunction function;
    private final boolean commute;

    Op(long handle) {
        super(handle);
        function = null;
        commute = true;
    }

    public Op(UserFunction function, boolean commute) {
        super(UNMADE);
        this.function = function;
        this.commute = commute;
    }

    public boolean isCommutative() {
        return commute;
    }

    @Override
    public void free() throws MPIException {
        if (handle == UNMADE)
            handle = MPI.MPI_OP_NULL;
        else
            C.Op_free(this);
    }

    public boolean isNull() {
        return handle == MPI.MPI_OP_NULL;
    }

    /** The C operation is made on first use, since a program may construct this one before MPI is initialized. */
    synchronized void make() throws MPIException {
        if (handle == UNMADE)
            handle = C.Op_create(Native.userFunction(), commute);
    }
}
