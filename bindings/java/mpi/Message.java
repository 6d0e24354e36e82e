package mpi;

/** A message that a probe has taken out of matching, so that only this object can receive it. */
public final class Message extends Handle {
    public Message() {
        super(MPI.MPI_MESSAGE_NULL);
    }

    public boolean isNull() {
        return handle == MPI.MPI_MESSAGE_NULL;
    }

    public boolean isNoProc() {
        return handle == MPI.MPI_MESSAGE_NO_PROC;
    }

    public Status mProbe(int source, int tag, Comm comm) throws MPIException {
        Status status = new Status();
        handle = C.Mprobe(source, tag, comm, status.fields);
        return status;
    }

    /** Null if no message matches. */
    public Status imProbe(int source, int tag, Comm comm) throws MPIException {
        Status status = new Status();
        int[] found = {0};
        long message = C.Improbe(source, tag, comm, found, status.fields);
        if (found[0] == 0)
            return null;
        handle = message;
        return status;
    }

    public Status mRecv(Object buf, int count, Datatype type) throws MPIException {
        Status status = new Status();
        Call.blocking(call -> C.Mrecv(call.out(buf, count, type), count, type, this, status.fields));
        return status;
    }

    public Request imRecv(Object buf, int count, Datatype type) throws MPIException {
        return Call.run(call -> C.Imrecv(call.out(buf, count, type), count, type, this));
    }
}
