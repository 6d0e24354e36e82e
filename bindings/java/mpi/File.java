package mpi;

/**
 * An open file. Sizes and displacements count bytes, and offsets count the view's etypes. The buffer of a split
 * collective stays alive until its end, and an array gets its result then. The End methods ignore their argument.
 */
public final class File extends Handle {
    private static final boolean INDEPENDENT = false, COLLECTIVE = true;

    /** As the program has given it. Its datatypes may have been freed. */
    private FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");
    /** The split collective that has begun, or null. */
    private Call split;

    public File(Comm comm, String filename, int amode) throws MPIException {
        this(comm, filename, amode, MPI.INFO_NULL);
    }

    public File(Comm comm, String filename, int amode, Info info) throws MPIException {
        super(C.File_open(comm, Arguments.text(filename, "filename"), amode, Info.optional(info)));
        setErrhandler(MPI.ERRORS_RETURN);
    }

    /** The file is closed even if this throws, which means that written data may be lost. */
    public void close() throws MPIException {
        try {
            C.File_close(this);
        } finally {
            finishSplit();
        }
    }

    public static void delete(String filename) throws MPIException {
        delete(filename, MPI.INFO_NULL);
    }

    public static void delete(String filename, Info info) throws MPIException {
        C.File_delete(Arguments.text(filename, "filename"), Info.optional(info));
    }

    public long getSize() throws MPIException {
        return C.File_get_size(this);
    }

    public void setSize(long size) throws MPIException {
        C.File_set_size(this, size);
    }

    public void preallocate(long size) throws MPIException {
        C.File_preallocate(this, size);
    }

    public Group getGroup() throws MPIException {
        return new Group(C.File_get_group(this));
    }

    public int getAMode() throws MPIException {
        return C.File_get_amode(this);
    }

    public Info getInfo() throws MPIException {
        return new Info(C.File_get_info(this));
    }

    public void setInfo(Info info) throws MPIException {
        C.File_set_info(this, Info.optional(info));
    }

    public boolean getAtomicity() throws MPIException {
        return C.File_get_atomicity(this);
    }

    public void setAtomicity(boolean atomicity) throws MPIException {
        C.File_set_atomicity(this, atomicity);
    }

    public void sync() throws MPIException {
        C.File_sync(this);
    }

    public Errhandler getErrhandler() throws MPIException {
        return Errhandler.of(C.File_get_errhandler(this));
    }

    public void setErrhandler(Errhandler errhandler) throws MPIException {
        C.File_set_errhandler(this, errhandler);
    }

    public void callErrhandler(int errorCode) throws MPIException {
        C.File_call_errhandler(this, errorCode);
    }

    // Views

    public void setView(long disp, Datatype etype, Datatype filetype, String datarep) throws MPIException {
        setView(disp, etype, filetype, datarep, MPI.INFO_NULL);
    }

    public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info) throws MPIException {
        C.File_set_view(this, disp, etype, filetype, Arguments.text(datarep, "datarep"), Info.optional(info));
        view = new FileView(disp, etype, filetype, datarep);
    }

    /** Its derived datatypes are new, and the caller's to free. */
    public FileView getView() throws MPIException {
        long[] disp = {0};
        Datatype etype = new Datatype(MPI.MPI_DATATYPE_NULL, view.getEType().element);
        long handle = C.File_get_view(this, disp, etype, new byte[MPI.MAX_DATAREP_STRING]);
        Datatype filetype = new Datatype(handle, view.getFileType().element);
        return new FileView(disp[0], unlessNamed(etype, view.getEType()), unlessNamed(filetype, view.getFileType()),
                view.getDataRep());
    }

    public long getByteOffset(long offset) throws MPIException {
        return C.File_get_byte_offset(this, offset);
    }

    /** In elements of the datatype's primitive type, as {@link Datatype#getExtent} is. */
    public int getTypeExtent(Datatype type) throws MPIException {
        return Datatype.present(type).inElements(C.File_get_type_extent(this, type));
    }

    /** A predefined datatype has just one object. */
    private static Datatype unlessNamed(Datatype reported, Datatype given) throws MPIException {
        int[] combiner = {0};
        C.Type_get_envelope(reported, new int[1], new int[1], new int[1], combiner);
        return combiner[0] == MPI.COMBINER_NAMED ? given : reported;
    }

    // Explicit offsets

    public Status readAt(long offset, Object buf, int count, Datatype type) throws MPIException {
        return blocking(into(buf, count, type), INDEPENDENT,
                (at, items, status) -> C.File_read_at(this, offset, at, items, type, status));
    }

    public Request iReadAt(long offset, Object buf, int count, Datatype type) throws MPIException {
        return nonblocking(into(buf, count, type), INDEPENDENT,
                (at, items) -> C.File_iread_at(this, offset, at, items, type));
    }

    public Status writeAt(long offset, Object buf, int count, Datatype type) throws MPIException {
        return blocking(from(buf, count, type), INDEPENDENT,
                (at, items, status) -> C.File_write_at(this, offset, at, items, type, status));
    }

    public Request iWriteAt(long offset, Object buf, int count, Datatype type) throws MPIException {
        return nonblocking(from(buf, count, type), INDEPENDENT,
                (at, items) -> C.File_iwrite_at(this, offset, at, items, type));
    }

    public Status readAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
        return blocking(into(buf, count, type), COLLECTIVE,
                (at, items, status) -> C.File_read_at_all(this, offset, at, items, type, status));
    }

    public Request iReadAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
        return nonblocking(into(buf, count, type), COLLECTIVE,
                (at, items) -> C.File_iread_at_all(this, offset, at, items, type));
    }

    public void readAtAllBegin(long offset, Object buf, int count, Datatype type) throws MPIException {
        begin(into(buf, count, type), (at, items) -> C.File_read_at_all_begin(this, offset, at, items, type));
    }

    public Status readAtAllEnd(Object buf) throws MPIException {
        return end(status -> C.File_read_at_all_end(this, 0, status));
    }

    public Status writeAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
        return blocking(from(buf, count, type), COLLECTIVE,
                (at, items, status) -> C.File_write_at_all(this, offset, at, items, type, status));
    }

    public Request iWriteAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
        return nonblocking(from(buf, count, type), COLLECTIVE,
                (at, items) -> C.File_iwrite_at_all(this, offset, at, items, type));
    }

    public void writeAtAllBegin(long offset, Object buf, int count, Datatype type) throws MPIException {
        begin(from(buf, count, type), (at, items) -> C.File_write_at_all_begin(this, offset, at, items, type));
    }

    public Status writeAtAllEnd(Object buf) throws MPIException {
        return end(status -> C.File_write_at_all_end(this, 0, status));
    }

    // The individual file pointer

    public void seek(long offset, int whence) throws MPIException {
        C.File_seek(this, offset, whence);
    }

    public long getPosition() throws MPIException {
        return C.File_get_position(this);
    }

    public Status read(Object buf, int count, Datatype type) throws MPIException {
        return blocking(into(buf, count, type), INDEPENDENT,
                (at, items, status) -> C.File_read(this, at, items, type, status));
    }

    public Request iRead(Object buf, int count, Datatype type) throws MPIException {
        return nonblocking(into(buf, count, type), INDEPENDENT, (at, items) -> C.File_iread(this, at, items, type));
    }

    public Status write(Object buf, int count, Datatype type) throws MPIException {
        return blocking(from(buf, count, type), INDEPENDENT,
                (at, items, status) -> C.File_write(this, at, items, type, status));
    }

    public Request iWrite(Object buf, int count, Datatype type) throws MPIException {
        return nonblocking(from(buf, count, type), INDEPENDENT, (at, items) -> C.File_iwrite(this, at, items, type));
    }

    public Status readAll(Object buf, int count, Datatype type) throws MPIException {
        return blocking(into(buf, count, type), COLLECTIVE,
                (at, items, status) -> C.File_read_all(this, at, items, type, status));
    }

    public Request iReadAll(Object buf, int count, Datatype type) throws MPIException {
        return nonblocking(into(buf, count, type), COLLECTIVE, (at, items) -> C.File_iread_all(this, at, items, type));
    }

    public void readAllBegin(Object buf, int count, Datatype type) throws MPIException {
        begin(into(buf, count, type), (at, items) -> C.File_read_all_begin(this, at, items, type));
    }

    public Status readAllEnd(Object buf) throws MPIException {
        return end(status -> C.File_read_all_end(this, 0, status));
    }

    public Status writeAll(Object buf, int count, Datatype type) throws MPIException {
        return blocking(from(buf, count, type), COLLECTIVE,
                (at, items, status) -> C.File_write_all(this, at, items, type, status));
    }

    public Request iWriteAll(Object buf, int count, Datatype type) throws MPIException {
        return nonblocking(from(buf, count, type), COLLECTIVE, (at, items) -> C.File_iwrite_all(this, at, items, type));
    }

    public void writeAllBegin(Object buf, int count, Datatype type) throws MPIException {
        begin(from(buf, count, type), (at, items) -> C.File_write_all_begin(this, at, items, type));
    }

    public Status writeAllEnd(Object buf) throws MPIException {
        return end(status -> C.File_write_all_end(this, 0, status));
    }

    // The shared file pointer

    public void seekShared(long offset, int whence) throws MPIException {
        C.File_seek_shared(this, offset, whence);
    }

    public long getPositionShared() throws MPIException {
        return C.File_get_position_shared(this);
    }

    public Status readShared(Object buf, int count, Datatype type) throws MPIException {
        return blocking(into(buf, count, type), INDEPENDENT,
                (at, items, status) -> C.File_read_shared(this, at, items, type, status));
    }

    public Request iReadShared(Object buf, int count, Datatype type) throws MPIException {
        return nonblocking(into(buf, count, type), INDEPENDENT,
                (at, items) -> C.File_iread_shared(this, at, items, type));
    }

    public Status writeShared(Object buf, int count, Datatype type) throws MPIException {
        return blocking(from(buf, count, type), INDEPENDENT,
                (at, items, status) -> C.File_write_shared(this, at, items, type, status));
    }

    public Request iWriteShared(Object buf, int count, Datatype type) throws MPIException {
        return nonblocking(from(buf, count, type), INDEPENDENT,
                (at, items) -> C.File_iwrite_shared(this, at, items, type));
    }

    public Status readOrdered(Object buf, int count, Datatype type) throws MPIException {
        return blocking(into(buf, count, type), COLLECTIVE,
                (at, items, status) -> C.File_read_ordered(this, at, items, type, status));
    }

    public void readOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
        begin(into(buf, count, type), (at, items) -> C.File_read_ordered_begin(this, at, items, type));
    }

    public Status readOrderedEnd(Object buf) throws MPIException {
        return end(status -> C.File_read_ordered_end(this, 0, status));
    }

    public Status writeOrdered(Object buf, int count, Datatype type) throws MPIException {
        return blocking(from(buf, count, type), COLLECTIVE,
                (at, items, status) -> C.File_write_ordered(this, at, items, type, status));
    }

    public void writeOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
        begin(from(buf, count, type), (at, items) -> C.File_write_ordered_begin(this, at, items, type));
    }

    public Status writeOrderedEnd(Object buf) throws MPIException {
        return end(status -> C.File_write_ordered_end(this, 0, status));
    }

    // What the accesses share

    /** The unchecked buffer of an access. */
    private record Data(Object buffer, int count, Datatype type, boolean isOutput) {
        long address(Call call) throws MPIException {
            return isOutput ? call.out(buffer, count, type) : call.in(buffer, count, type);
        }
    }

    private static Data into(Object buffer, int count, Datatype type) {
        return new Data(buffer, count, type, true);
    }

    private static Data from(Object buffer, int count, Datatype type) {
        return new Data(buffer, count, type, false);
    }

    /** Calls C, and returns its request, which is null if it has none. */
    private interface Access {
        long start(long address, int count) throws MPIException;
    }

    private interface BlockingAccess {
        void perform(long address, int count, int[] status) throws MPIException;
    }

    private interface SplitBeginning {
        void begin(long address, int count) throws MPIException;
    }

    private interface SplitEnd {
        void end(int[] status) throws MPIException;
    }

    private Status blocking(Data data, boolean isCollective, BlockingAccess access) throws MPIException {
        Status status = new Status();
        Call.run(checked(data, isCollective, (address, count) -> {
            access.perform(address, count, status.fields);
            return MPI.MPI_REQUEST_NULL;
        }));
        return status;
    }

    private Request nonblocking(Data data, boolean isCollective, Access access) throws MPIException {
        return Call.run(checked(data, isCollective, access));
    }

    /** The library refuses a second one, which leaves the first as it is. */
    private void begin(Data data, SplitBeginning access) throws MPIException {
        split = Call.open(checked(data, COLLECTIVE, (address, count) -> {
            access.begin(address, count);
            return MPI.MPI_REQUEST_NULL;
        }));
    }

    private Status end(SplitEnd access) throws MPIException {
        Status status = new Status();
        try {
            access.end(status.fields);
        } finally {
            finishSplit();
        }
        return status;
    }

    private void finishSplit() {
        if (split != null)
            split.finish();
        split = null;
    }

    private Call.Start checked(Data data, boolean isCollective, Access access) {
        return call -> {
            long address;
            try {
                address = data.address(call);
            } catch (MPIException refusal) {
                if (isCollective)
                    takePartWithoutData(access);
                throw refusal;
            }
            return access.start(address, data.count());
        };
    }

    /** So that the other ranks do not wait for ever. The library takes part even in an access that it refuses. */
    private void takePartWithoutData(Access access) throws MPIException {
        Errhandler handler = getErrhandler();
        setErrhandler(MPI.ERRORS_RETURN);
        try {
            access.start(0, -1);
        } catch (MPIException negativeCount) {
            // The caller throws the real mistake.
        } finally {
            setErrhandler(handler);
        }
    }
}
