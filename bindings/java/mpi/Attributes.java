package mpi;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The attributes of one object. They are Java references, so they stay in Java, where the collector sees them. */
final class Attributes {
    private static final Map<Integer, Class<?>> KIND_OF_KEY = new ConcurrentHashMap<>();
    private static final AtomicInteger LAST_KEY = new AtomicInteger(1 << 16); // Above the predefined ones.

    private final Class<?> kind;
    private final Map<Integer, Object> values = Collections.synchronizedMap(new HashMap<>());

    Attributes(Class<?> kind) {
        this.kind = kind;
    }

    static int createKey(Class<?> kind) {
        int key = LAST_KEY.incrementAndGet();
        KIND_OF_KEY.put(key, kind);
        return key;
    }

    static void freeKey(Class<?> kind, int key) throws MPIException {
        KIND_OF_KEY.remove(checked(kind, key));
    }

    void set(int key, Object value) throws MPIException {
        values.put(checked(kind, key), value);
    }

    Object get(int key) throws MPIException {
        return values.get(checked(kind, key));
    }

    /** A value outlives its key, and can still be deleted. */
    void delete(int key) throws MPIException {
        values.remove(values.containsKey(key) ? key : checked(kind, key));
    }

    void copyFrom(Attributes original) {
        synchronized (original.values) {
            values.putAll(original.values);
        }
    }

    private static int checked(Class<?> kind, int key) throws MPIException {
        if (KIND_OF_KEY.get(key) != kind)
            throw new MPIException(MPI.ERR_KEYVAL, key + " is no live key from " + kind.getName() + ".createKeyval");
        return key;
    }
}
