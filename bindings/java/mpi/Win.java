package mpi;

import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A window for one-sided communication. Its memory must be direct, and its sizes and displacement unit count elements
 * of the buffer. The buffers of an operation stay alive until a synchronization or its request completes it, and an
 * array gets its result then.
 */
public final class Win extends Handle implements Freeable {
    public static final int WIN_NULL = 0, FLAVOR_PRIVATE = 0, FLAVOR_SHARED = 1;

    private static final int EVERY_RANK = MPI.ANY_SOURCE;

    private final Attributes attributes = new Attributes(Win.class);
    private final Map<Call, Integer> targetOfPending = new ConcurrentHashMap<>();
    private final Map<Call, Long> addressOfExposed = new ConcurrentHashMap<>();

    /** Exposes the start of {@code base}. */
    public Win(Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
        super(MPI.MPI_WIN_NULL);
        long unit = bytes(base, dispUnit);
        handle = expose(base, size, (at, bytes) -> C.Win_create_c(at, bytes, unit, Info.optional(info), comm));
        setErrhandler(MPI.ERRORS_RETURN);
    }

    /** Allocates memory, which only one-sided calls can reach. {@code like} gives nothing but the element type. */
    public Win(int size, int dispUnit, Info info, Comm comm, Buffer like, int flavor) throws MPIException {
        super(MPI.MPI_WIN_NULL);
        long bytes = bytes(like, size);
        long unit = bytes(like, dispUnit);
        handle = switch (flavor) {
            case FLAVOR_PRIVATE -> C.Win_allocate_c(bytes, unit, Info.optional(info), comm, new long[1]);
            case FLAVOR_SHARED -> C.Win_allocate_shared_c(bytes, unit, Info.optional(info), comm, new long[1]);
            default -> throw new MPIException(MPI.ERR_ARG, "flavor must be Win.FLAVOR_PRIVATE or Win.FLAVOR_SHARED");
        };
        setErrhandler(MPI.ERRORS_RETURN);
    }

    /** A dynamic window, whose displacements come from {@link MPI#getAddress}. */
    public Win(Info info, Comm comm) throws MPIException {
        super(C.Win_create_dynamic(Info.optional(info), comm));
        setErrhandler(MPI.ERRORS_RETURN);
    }

    public void attach(Buffer base, int size) throws MPIException {
        expose(base, size, (at, bytes) -> {
            C.Win_attach(this, at, bytes);
            return handle;
        });
    }

    public void detach(Buffer base) throws MPIException {
        long address = MPI.getAddress(base);
        C.Win_detach(this, address);
        finish(addressOfExposed, keysOf(addressOfExposed, address));
    }

    @Override
    public void free() throws MPIException {
        completing(EVERY_RANK, () -> C.Win_free(this));
        finish(addressOfExposed, List.copyOf(addressOfExposed.keySet()));
    }

    // Operations

    public void put(Object origin, int originCount, Datatype originType, int targetRank, long targetDisp,
            int targetCount, Datatype targetType) throws MPIException {
        issue(targetRank, put(false, origin, originCount, originType, targetRank, targetDisp, targetCount, targetType));
    }

    public Request rPut(Object origin, int originCount, Datatype originType, int targetRank, long targetDisp,
            int targetCount, Datatype targetType) throws MPIException {
        return request(targetRank,
                put(true, origin, originCount, originType, targetRank, targetDisp, targetCount, targetType));
    }

    private Call.Start put(boolean withRequest, Object origin, int originCount, Datatype originType, int targetRank,
            long targetDisp, int targetCount, Datatype targetType) {
        return call -> C.Put(withRequest,
                call.in(origin, originCount, originType), originCount, originType,
                targetRank, targetDisp, targetCount, targetType, this);
    }

    public void get(Object result, int resultCount, Datatype resultType, int targetRank, long targetDisp,
            int targetCount, Datatype targetType) throws MPIException {
        issue(targetRank, get(false, result, resultCount, resultType, targetRank, targetDisp, targetCount, targetType));
    }

    public Request rGet(Object result, int resultCount, Datatype resultType, int targetRank, long targetDisp,
            int targetCount, Datatype targetType) throws MPIException {
        return request(targetRank,
                get(true, result, resultCount, resultType, targetRank, targetDisp, targetCount, targetType));
    }

    private Call.Start get(boolean withRequest, Object result, int resultCount, Datatype resultType, int targetRank,
            long targetDisp, int targetCount, Datatype targetType) {
        return call -> C.Get(withRequest,
                call.out(result, resultCount, resultType), resultCount, resultType,
                targetRank, targetDisp, targetCount, targetType, this);
    }

    public void accumulate(Object origin, int originCount, Datatype originType, int targetRank, long targetDisp,
            int targetCount, Datatype targetType, Op op) throws MPIException {
        issue(targetRank, accumulate(false, origin, originCount, originType, targetRank, targetDisp, targetCount,
                targetType, op));
    }

    public Request rAccumulate(Object origin, int originCount, Datatype originType, int targetRank, long targetDisp,
            int targetCount, Datatype targetType, Op op) throws MPIException {
        return request(targetRank, accumulate(true, origin, originCount, originType, targetRank, targetDisp,
                targetCount, targetType, op));
    }

    private Call.Start accumulate(boolean withRequest, Object origin, int originCount, Datatype originType,
            int targetRank, long targetDisp, int targetCount, Datatype targetType, Op op) {
        return call -> C.Accumulate(withRequest,
                call.in(origin, originCount, originType), originCount, originType,
                targetRank, targetDisp, targetCount, targetType, op, this);
    }

    public void getAccumulate(Object origin, int originCount, Datatype originType, Object result, int resultCount,
            Datatype resultType, int targetRank, long targetDisp, int targetCount, Datatype targetType, Op op)
            throws MPIException {
        issue(targetRank, getAccumulate(false, origin, originCount, originType, result, resultCount, resultType,
                targetRank, targetDisp, targetCount, targetType, op));
    }

    public Request rGetAccumulate(Object origin, int originCount, Datatype originType, Object result, int resultCount,
            Datatype resultType, int targetRank, long targetDisp, int targetCount, Datatype targetType, Op op)
            throws MPIException {
        return request(targetRank, getAccumulate(true, origin, originCount, originType, result, resultCount,
                resultType, targetRank, targetDisp, targetCount, targetType, op));
    }

    private Call.Start getAccumulate(boolean withRequest, Object origin, int originCount, Datatype originType,
            Object result, int resultCount, Datatype resultType, int targetRank, long targetDisp, int targetCount,
            Datatype targetType, Op op) {
        return call -> C.Get_accumulate(withRequest,
                op == MPI.NO_OP ? 0 : call.in(origin, originCount, originType), originCount, originType,
                call.out(result, resultCount, resultType), resultCount, resultType,
                targetRank, targetDisp, targetCount, targetType, op, this);
    }

    public void fetchAndOp(Object origin, Object result, Datatype type, int targetRank, long targetDisp, Op op)
            throws MPIException {
        issue(targetRank, call -> {
            C.Fetch_and_op(op == MPI.NO_OP ? 0 : call.in(origin, 1, type), call.out(result, 1, type), type,
                    targetRank, targetDisp, op, this);
            return handle;
        });
    }

    public void compareAndSwap(Object origin, Object compare, Object result, Datatype type, int targetRank,
            long targetDisp) throws MPIException {
        issue(targetRank, call -> {
            C.Compare_and_swap(call.in(origin, 1, type), call.in(compare, 1, type), call.out(result, 1, type), type,
                    targetRank, targetDisp, this);
            return handle;
        });
    }

    // Synchronization

    public void fence(int assertion) throws MPIException {
        completing(EVERY_RANK, () -> C.Win_fence(assertion, this));
    }

    public void start(Group group, int assertion) throws MPIException {
        C.Win_start(group, assertion, this);
    }

    public void complete() throws MPIException {
        completing(EVERY_RANK, () -> C.Win_complete(this));
    }

    public void post(Group group, int assertion) throws MPIException {
        C.Win_post(group, assertion, this);
    }

    public void waitFor() throws MPIException {
        C.Win_wait(this);
    }

    public boolean test() throws MPIException {
        return C.Win_test(this);
    }

    public void lock(int lockType, int rank, int assertion) throws MPIException {
        C.Win_lock(lockType, rank, assertion, this);
    }

    public void unlock(int rank) throws MPIException {
        completing(rank, () -> C.Win_unlock(rank, this));
    }

    public void lockAll(int assertion) throws MPIException {
        C.Win_lock_all(assertion, this);
    }

    public void unlockAll() throws MPIException {
        completing(EVERY_RANK, () -> C.Win_unlock_all(this));
    }

    public void flush(int rank) throws MPIException {
        completing(rank, () -> C.Win_flush(rank, this));
    }

    public void flushAll() throws MPIException {
        completing(EVERY_RANK, () -> C.Win_flush_all(this));
    }

    public void flushLocal(int rank) throws MPIException {
        completing(rank, () -> C.Win_flush_local(rank, this));
    }

    public void flushLocalAll() throws MPIException {
        completing(EVERY_RANK, () -> C.Win_flush_local_all(this));
    }

    public void sync() throws MPIException {
        C.Win_sync(this);
    }

    // Properties

    public Group getGroup() throws MPIException {
        return new Group(C.Win_get_group(this));
    }

    public void setInfo(Info info) throws MPIException {
        C.Win_set_info(this, Info.optional(info));
    }

    public Info getInfo() throws MPIException {
        return new Info(C.Win_get_info(this));
    }

    public void setName(String name) throws MPIException {
        C.Win_set_name(this, Arguments.text(name, "name"));
    }

    public String getName() throws MPIException {
        return Arguments.text(MPI.MAX_OBJECT_NAME, name -> C.Win_get_name(this, name));
    }

    public void setErrhandler(Errhandler errhandler) throws MPIException {
        C.Win_set_errhandler(this, errhandler);
    }

    public Errhandler getErrhandler() throws MPIException {
        return Errhandler.of(C.Win_get_errhandler(this));
    }

    public void callErrhandler(int errorCode) throws MPIException {
        C.Win_call_errhandler(this, errorCode);
    }

    public static int createKeyval() throws MPIException {
        return Attributes.createKey(Win.class);
    }

    public static void freeKeyval(int keyval) throws MPIException {
        Attributes.freeKey(Win.class, keyval);
    }

    public void setAttr(int keyval, Object value) throws MPIException {
        attributes().set(keyval, value);
    }

    /** MPI.WIN_BASE is a Long and the other predefined ones are Integers; the size and the unit are in bytes. */
    public Object getAttr(int keyval) throws MPIException {
        if (keyval < MPI.WIN_BASE || keyval > MPI.WIN_MODEL)
            return attributes().get(keyval);
        long[] value = {0};
        C.Win_get_attr(this, keyval, value);
        if (keyval == MPI.WIN_BASE)
            return value[0];
        if (keyval != MPI.WIN_SIZE)
            return Native.intAt(value[0]);
        long size = Native.longAt(value[0]);
        return size == (int) size ? (int) size : MPI.UNDEFINED;
    }

    public void deleteAttr(int keyval) throws MPIException {
        attributes().delete(keyval);
    }

    private Attributes attributes() throws MPIException {
        getAttr(MPI.WIN_BASE); // Fails if this has been freed.
        return attributes;
    }

    private static long bytes(Buffer buffer, int elements) throws MPIException {
        return (long) elements * Element.of(buffer).bytes;
    }

    private interface Exposure {
        long expose(long address, long bytes) throws MPIException;
    }

    private long expose(Buffer base, int size, Exposure exposure) throws MPIException {
        long address = MPI.getAddress(base);
        long bytes = bytes(base, size);
        Call exposed = Call.open(call -> exposure.expose(call.out(base, Span.bytes(bytes)), bytes));
        addressOfExposed.put(exposed, address);
        return exposed.handle();
    }

    private void issue(int targetRank, Call.Start start) throws MPIException {
        targetOfPending.put(Call.open(start), targetRank);
    }

    /** The request or a synchronization finishes the operation, whichever comes first. */
    private Request request(int targetRank, Call.Start start) throws MPIException {
        Call call = Call.open(start);
        call.whenFinished(() -> targetOfPending.remove(call));
        targetOfPending.put(call, targetRank);
        return new Request(call);
    }

    /** The operations are listed first, since those that another thread issues meanwhile may stay incomplete. */
    private void completing(int rank, Request.Completion synchronization) throws MPIException {
        List<Call> issued = rank == EVERY_RANK ? List.copyOf(targetOfPending.keySet()) : keysOf(targetOfPending, rank);
        synchronization.complete();
        finish(targetOfPending, issued);
    }

    private static <T> List<Call> keysOf(Map<Call, T> calls, T value) {
        List<Call> found = new ArrayList<>();
        for (Map.Entry<Call, T> entry : calls.entrySet())
            if (entry.getValue().equals(value))
                found.add(entry.getKey());
        return found;
    }

    private static void finish(Map<Call, ?> from, List<Call> calls) {
        for (Call call : calls)
            if (from.remove(call) != null)
                call.finish();
    }
}
