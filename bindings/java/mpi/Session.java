package mpi;

/** A program's or a library's own use of MPI, which needs no {@link MPI#Init}. It allows concurrent calls. */
public final class Session extends Handle implements AutoCloseable {
    public Session() throws MPIException {
        this(MPI.INFO_NULL);
    }

    public Session(Info info) throws MPIException {
        super(open(Info.optional(info)));
    }

    public int getNumPsets() throws MPIException {
        return C.Session_get_num_psets(this, MPI.INFO_NULL);
    }

    public String getNthPset(int n) throws MPIException {
        int[] room = {MPI.MAX_PSET_NAME_LEN};
        return Arguments.text(room[0], name -> C.Session_get_nth_pset(this, MPI.INFO_NULL, n, room, name));
    }

    public Info getPsetInfo(String pset) throws MPIException {
        return new Info(C.Session_get_pset_info(this, Arguments.text(pset, "pset")));
    }

    /** The members of a process set, such as "mpi://WORLD", for {@link Intracomm#createFromGroup}. */
    public Group getGroup(String pset) throws MPIException {
        return new Group(C.Group_from_session_pset(this, Arguments.text(pset, "pset")));
    }

    public Info getInfo() throws MPIException {
        return new Info(C.Session_get_info(this));
    }

    public void setErrhandler(Errhandler errhandler) throws MPIException {
        C.Session_set_errhandler(this, errhandler);
    }

    public Errhandler getErrhandler() throws MPIException {
        return Errhandler.of(C.Session_get_errhandler(this));
    }

    /** Finalizes the session, unless that has been done. */
    @Override
    public void close() throws MPIException {
        if (isNull())
            return;
        Request.releaseAbandoned();
        C.Session_finalize(this);
    }

    public boolean isNull() {
        return handle == MPI.MPI_SESSION_NULL;
    }

    private static long open(Info given) throws MPIException {
        Info info = given.isNull() ? new Info() : given.dup();
        try {
            if (info.get("thread_level") == null)
                info.set("thread_level", "MPI_THREAD_MULTIPLE");
            return C.Session_init(info, MPI.ERRORS_RETURN);
        } finally {
            info.free();
        }
    }
}
