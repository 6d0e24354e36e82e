package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One use of a user's function. C tells an operation only the datatype, so each use has a duplicate of its own.
 *
 * <p>What the function throws is kept for the call or the request that it belongs to. The collective runs to its end
 * without the function, so that no other rank is left waiting.
 */
final class Reduction {
    private static final Map<Long, Reduction> BY_ALIAS = new ConcurrentHashMap<>();

    final Datatype alias;
    private final UserFunction function;
    private final Datatype type;
    private volatile Throwable thrown;

    Reduction(UserFunction function, Datatype type) throws MPIException {
        this.function = function;
        this.type = type;
        alias = type.dup();
        BY_ALIAS.put(alias.handle, this);
    }

    Throwable finish() {
        BY_ALIAS.remove(alias.handle);
        try {
            alias.free();
        } catch (MPIException failure) {
            return thrown == null ? failure : thrown;
        }
        return thrown;
    }

    /** Native code calls this. */
    static void apply(long alias, long in, long inOut, int count) {
        Reduction reduction = BY_ALIAS.get(alias);
        try {
            if (reduction.thrown == null)
                reduction.combine(in, inOut, count);
        } catch (Throwable thrown) {
            reduction.thrown = thrown;
        }
    }

    /** The function gets copies, since it could keep a view of MPI's own memory beyond that memory's life. */
    private void combine(long in, long inOut, int count) throws MPIException {
        Span span = Span.of(count, alias);
        int size = Math.toIntExact(Math.max(span.high(), count * alias.layout().extent()));
        ByteBuffer result = copyOf(inOut, span, size);
        function.call(copyOf(in, span, size), result, count, type.isNull() ? alias : type);
        Native.copy(result.array(), span.low(), null, inOut + span.low(), span.high() - span.low());
    }

    private static ByteBuffer copyOf(long address, Span span, int size) {
        byte[] bytes = new byte[size];
        Native.copy(null, address + span.low(), bytes, span.low(), span.high() - span.low());
        return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }
}
