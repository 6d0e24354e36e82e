package mpi;

import java.lang.ref.Reference;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The memory of one operation, from its start until MPI is done with it. Every address that C gets comes from here,
 * after a check that the buffer holds all that the operation may touch.
 */
final class Call {
    /** The buffer that stands for MPI_IN_PLACE. */
    static final Object IN_PLACE = new Object();

    /** Keeps the buffers of unfinished operations alive, even if the program drops its references. */
    private static final Set<Call> UNFINISHED = ConcurrentHashMap.newKeySet();

    private final List<Buffer> direct = new ArrayList<>(2);
    private final List<Copy> copies = new ArrayList<>(2);
    private Reduction reduction;
    private Runnable whenFinished;
    private boolean isKept;
    private long handle;

    /** Calls C, and returns the handle that it makes: a request, which is null for a blocking call, or a window. */
    interface Start {
        long start(Call call) throws MPIException;
    }

    interface Action {
        void perform(Call call) throws MPIException;
    }

    private Call() {}

    /** Returns the request of a nonblocking operation, or null after a blocking one. */
    static Request run(Start start) throws MPIException {
        Call call = begin(start);
        if (call.handle != MPI.MPI_REQUEST_NULL)
            return new Request(call.keep());
        rethrow(call.finish());
        return null;
    }

    static void blocking(Action action) throws MPIException {
        run(call -> {
            action.perform(call);
            return MPI.MPI_REQUEST_NULL;
        });
    }

    /** For an operation that the caller will finish. */
    static Call open(Start start) throws MPIException {
        return begin(start).keep();
    }

    private static Call begin(Start start) throws MPIException {
        Call call = new Call();
        try {
            call.handle = start.start(call);
            return call;
        } catch (MPIException failure) {
            rethrow(call.finish());
            throw failure;
        }
    }

    private Call keep() {
        isKept = true;
        UNFINISHED.add(this);
        return this;
    }

    long handle() {
        return handle;
    }

    void whenFinished(Runnable action) {
        whenFinished = action;
    }

    long in(Object buffer, long count, Datatype type) throws MPIException {
        return buffer == IN_PLACE ? MPI.MPI_IN_PLACE : in(buffer, Span.of(count, type));
    }

    long out(Object buffer, long count, Datatype type) throws MPIException {
        return buffer == IN_PLACE ? MPI.MPI_IN_PLACE : out(buffer, Span.of(count, type));
    }

    long in(Object buffer, Span span) throws MPIException {
        return address(buffer, span, false);
    }

    long out(Object buffer, Span span) throws MPIException {
        return address(buffer, span, true);
    }

    /** The datatype to give to a reduction with this operation, which is then ready for use. */
    Datatype reducing(Datatype type, Op op) throws MPIException {
        if (op == null || op.function == null)
            return type;
        op.make();
        reduction = new Reduction(op.function, Datatype.present(type));
        return reduction.alias;
    }

    boolean hasCopies() {
        return !copies.isEmpty();
    }

    void load() {
        for (Copy copy : copies)
            copy.load();
    }

    synchronized void store() {
        for (Copy copy : copies)
            copy.store();
    }

    /**
     * Copies the outputs out and releases all memory. Returns what a user operation threw, if anything. A one-sided
     * call may be finished twice, by its window and by its request, on different threads.
     */
    synchronized Throwable finish() {
        store();
        for (Copy copy : copies)
            copy.free();
        copies.clear();
        if (isKept)
            UNFINISHED.remove(this);
        if (whenFinished != null)
            whenFinished.run();
        Reference.reachabilityFence(direct);
        return reduction == null ? null : reduction.finish();
    }

    static void rethrow(Throwable thrown) throws MPIException {
        if (thrown instanceof RuntimeException exception)
            throw exception;
        if (thrown instanceof Error error)
            throw error;
        if (thrown != null)
            throw thrown instanceof MPIException exception ? exception : new MPIException(thrown);
    }

    private long address(Object buffer, Span span, boolean isOutput) throws MPIException {
        if (buffer == null && span.isEmpty())
            return 0;
        Element element = Element.of(buffer);
        long size = element.bytesIn(buffer);
        if (span.low() < 0 || span.high() > size)
            throw new MPIException(MPI.ERR_BUFFER, "the count and the datatype describe the bytes from " + span.low()
                    + " up to " + span.high() + ", but the buffer has " + size);

        Object array = buffer;
        long arrayOffset = 0;
        if (buffer instanceof Buffer nio) {
            if (nio.isDirect() ? isOutput && nio.isReadOnly() : !nio.hasArray())
                throw new MPIException(MPI.ERR_BUFFER, "the buffer is read-only, or neither direct nor an array's");
            if (nio.isDirect()) {
                direct.add(nio);
                return Native.addressOf(nio);
            }
            array = nio.array();
            arrayOffset = (long) nio.arrayOffset() * element.bytes;
        }
        if (span.isEmpty())
            return 0;
        Copy copy = new Copy(array, arrayOffset, span, isOutput);
        copies.add(copy);
        copy.load();
        return copy.address() - span.low();
    }
}
