package mpi;

/** The methods of {@link Comm} that send, receive and pack. */
abstract class PointToPoint extends CommBase {
    PointToPoint(long handle) {
        super(handle);
    }

    public void send(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        Call.run(call -> C.Send(BLOCKING, call.in(buf, count, type), count, type, dest, tag, this));
    }

    public Request iSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return Call.run(call -> C.Send(NONBLOCKING, call.in(buf, count, type), count, type, dest, tag, this));
    }

    public Prequest sendInit(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return new Prequest(Call.open(call -> C.Send_init(call.in(buf, count, type), count, type, dest, tag, this)));
    }

    public void bSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        Call.run(call -> C.Bsend(BLOCKING, call.in(buf, count, type), count, type, dest, tag, this));
    }

    public Request ibSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return Call.run(call -> C.Bsend(NONBLOCKING, call.in(buf, count, type), count, type, dest, tag, this));
    }

    public Prequest bSendInit(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return new Prequest(Call.open(call -> C.Bsend_init(call.in(buf, count, type), count, type, dest, tag, this)));
    }

    public void sSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        Call.run(call -> C.Ssend(BLOCKING, call.in(buf, count, type), count, type, dest, tag, this));
    }

    public Request isSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return Call.run(call -> C.Ssend(NONBLOCKING, call.in(buf, count, type), count, type, dest, tag, this));
    }

    public Prequest sSendInit(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return new Prequest(Call.open(call -> C.Ssend_init(call.in(buf, count, type), count, type, dest, tag, this)));
    }

    public void rSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        Call.run(call -> C.Rsend(BLOCKING, call.in(buf, count, type), count, type, dest, tag, this));
    }

    public Request irSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return Call.run(call -> C.Rsend(NONBLOCKING, call.in(buf, count, type), count, type, dest, tag, this));
    }

    public Prequest rSendInit(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return new Prequest(Call.open(call -> C.Rsend_init(call.in(buf, count, type), count, type, dest, tag, this)));
    }

    public Status recv(Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        Status status = new Status();
        Call.blocking(call -> C.Recv(call.out(buf, count, type), count, type, source, tag, this, status.fields));
        return status;
    }

    public Request iRecv(Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        return Call.run(call -> C.Irecv(call.out(buf, count, type), count, type, source, tag, this));
    }

    public Prequest recvInit(Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        return new Prequest(Call.open(call -> C.Recv_init(call.out(buf, count, type), count, type, source, tag, this)));
    }

    public Status sendRecv(Object sendbuf, int sendcount, Datatype sendtype, int dest, int sendtag, Object recvbuf,
            int recvcount, Datatype recvtype, int source, int recvtag) throws MPIException {
        Status status = new Status();
        Call.blocking(call -> C.Sendrecv(
                call.in(sendbuf, sendcount, sendtype), sendcount, sendtype, dest, sendtag,
                call.out(recvbuf, recvcount, recvtype), recvcount, recvtype, source, recvtag, this, status.fields));
        return status;
    }

    public Status sendRecvReplace(Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag)
            throws MPIException {
        Status status = new Status();
        Call.blocking(call -> C.Sendrecv_replace(
                call.out(buf, count, type), count, type, dest, sendtag, source, recvtag, this, status.fields));
        return status;
    }

    public Status probe(int source, int tag) throws MPIException {
        Status status = new Status();
        C.Probe(source, tag, this, status.fields);
        return status;
    }

    /** Null if no message matches. */
    public Status iProbe(int source, int tag) throws MPIException {
        Status status = new Status();
        return C.Iprobe(source, tag, this, status.fields) ? status : null;
    }

    public int packSize(int count, Datatype type) throws MPIException {
        return C.Pack_size(count, type, this);
    }

    /** Returns the position after what it has packed. */
    public int pack(Object buf, int count, Datatype type, byte[] packed, int position) throws MPIException {
        int room = room(packed, position, count, type);
        int[] used = {0};
        Call.blocking(call -> C.Pack(call.in(buf, count, type), count, type,
                call.out(MPI.slice(packed, position), Span.bytes(room)), room, used, this));
        return position + used[0];
    }

    public int unpack(byte[] packed, int position, Object buf, int count, Datatype type) throws MPIException {
        int room = room(packed, position, count, type);
        int[] used = {0};
        Call.blocking(call -> C.Unpack(call.in(MPI.slice(packed, position), Span.bytes(room)), room, used,
                call.out(buf, count, type), count, type, this));
        return position + used[0];
    }

    /** How much of the array one call can use, so that no more of it is copied. */
    private int room(byte[] packed, int position, int count, Datatype type) throws MPIException {
        if (position < 0 || position > Arguments.length(packed, "packed"))
            throw new MPIException(MPI.ERR_ARG, "position " + position + " is outside the packed array");
        return Math.min(packed.length - position, packSize(count, type));
    }
}
