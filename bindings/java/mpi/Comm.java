package mpi;

/**
 * A communicator. Its messages and collectives are inherited.
 *
 * <p>A buffer is a flat primitive array, or a Buffer that is direct or wraps an array.
 */
public class Comm extends Reductions implements Freeable, Cloneable {
    public static final int TYPE_SHARED = MPI.COMM_TYPE_SHARED;

    private final Attributes attributes = new Attributes(Comm.class);
    private Request request;

    Comm(long handle) {
        super(handle);
    }

    public Comm dup() throws MPIException {
        return duplicate(C.Comm_dup(this));
    }

    public Comm dupWithInfo(Info info) throws MPIException {
        return duplicate(C.Comm_dup_with_info(this, Info.optional(info)));
    }

    /** The result is usable once its {@link #getRequest} is complete. */
    public Comm iDup() throws MPIException {
        Comm copy = duplicate(MPI.MPI_COMM_NULL);
        copy.request = new Request(C.Comm_idup(this, copy));
        return copy;
    }

    /** Null unless this comes from {@link #iDup}. */
    public final Request getRequest() {
        return request;
    }

    @Override
    public Comm clone() {
        return Arguments.unchecked(this::dup);
    }

    /** This is the peer communicator, through which the leaders communicate. */
    public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
            throws MPIException {
        return new Intercomm(C.Intercomm_create(localComm, localLeader, this, remoteLeader, tag));
    }

    @Override
    public void free() throws MPIException {
        C.Comm_free(this);
    }

    public final void disconnect() throws MPIException {
        C.Comm_disconnect(this);
    }

    public final boolean isNull() {
        return handle == MPI.MPI_COMM_NULL;
    }

    public static int compare(Comm first, Comm second) throws MPIException {
        return C.Comm_compare(first, second);
    }

    public final Group getGroup() throws MPIException {
        return new Group(C.Comm_group(this));
    }

    public final void setInfo(Info info) throws MPIException {
        C.Comm_set_info(this, Info.optional(info));
    }

    public final Info getInfo() throws MPIException {
        return new Info(C.Comm_get_info(this));
    }

    public final void setName(String name) throws MPIException {
        C.Comm_set_name(this, Arguments.text(name, "name"));
    }

    public final String getName() throws MPIException {
        return Arguments.text(MPI.MAX_OBJECT_NAME, name -> C.Comm_get_name(this, name));
    }

    public final void setErrhandler(Errhandler errhandler) throws MPIException {
        C.Comm_set_errhandler(this, errhandler);
    }

    public final Errhandler getErrhandler() throws MPIException {
        return Errhandler.of(C.Comm_get_errhandler(this));
    }

    public void callErrhandler(int errorCode) throws MPIException {
        C.Comm_call_errhandler(this, errorCode);
    }

    public final void abort(int errorCode) throws MPIException {
        System.out.flush();
        System.err.flush();
        C.Abort(this, errorCode);
    }

    public static int createKeyval() throws MPIException {
        return Attributes.createKey(Comm.class);
    }

    public static void freeKeyval(int keyval) throws MPIException {
        Attributes.freeKey(Comm.class, keyval);
    }

    /** A duplicate of the communicator gets the same reference. */
    public final void setAttr(int keyval, Object value) throws MPIException {
        attributes().set(keyval, value);
    }

    /** Null if it is not set. The predefined ones are Integers, but for the Boolean of MPI.WTIME_IS_GLOBAL. */
    public final Object getAttr(int keyval) throws MPIException {
        if (keyval < MPI.TAG_UB || keyval > MPI.UNIVERSE_SIZE)
            return attributes().get(keyval);
        long[] address = {0};
        if (!C.Comm_get_attr(this, keyval, address))
            return null;
        int value = Native.intAt(address[0]);
        return keyval == MPI.WTIME_IS_GLOBAL ? (Object) (value != 0) : (Object) value;
    }

    public final void deleteAttr(int keyval) throws MPIException {
        attributes().delete(keyval);
    }

    Comm ofSameClass(long copy) {
        return new Comm(copy);
    }

    private Comm duplicate(long copy) {
        Comm duplicate = ofSameClass(copy);
        duplicate.attributes.copyFrom(attributes);
        return duplicate;
    }

    private Attributes attributes() throws MPIException {
        getSize(); // Fails if this has been freed.
        return attributes;
    }
}
