package mpi;

/** A communicator between two groups. */
public final class Intercomm extends Comm {
    Intercomm(long handle) {
        super(handle);
    }

    @Override
    public Intercomm dup() throws MPIException {
        return (Intercomm) super.dup();
    }

    @Override
    public Intercomm dupWithInfo(Info info) throws MPIException {
        return (Intercomm) super.dupWithInfo(info);
    }

    @Override
    public Intercomm iDup() throws MPIException {
        return (Intercomm) super.iDup();
    }

    @Override
    public Intercomm clone() {
        return (Intercomm) super.clone();
    }

    @Override
    Intercomm ofSameClass(long copy) {
        return new Intercomm(copy);
    }

    /** The result {@link #isNull} unless this process was spawned. */
    public static Intercomm getParent() throws MPIException {
        return new Intercomm(C.Comm_get_parent());
    }

    public int getRemoteSize() throws MPIException {
        return C.Comm_remote_size(this);
    }

    public Group getRemoteGroup() throws MPIException {
        return new Group(C.Comm_remote_group(this));
    }

    public Intracomm merge(boolean high) throws MPIException {
        return new Intracomm(C.Intercomm_merge(this, high));
    }
}
