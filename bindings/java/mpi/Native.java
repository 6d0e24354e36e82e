package mpi;

import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.nio.Buffer;
import java.nio.file.Path;

/** Memory outside the Java heap. Nothing here checks its arguments. */
final class Native {
    static {
        try {
            var jar = (JarURLConnection) Native.class.getResource("Native.class").openConnection();
            Path path = Path.of(jar.getJarFileURL().toURI()).toRealPath();
            System.load(path.resolveSibling("libmpijava.so").toString());
        } catch (IOException | URISyntaxException problem) {
            throw new LinkageError("cannot tell where mpi.jar is, and so where libmpijava.so is", problem);
        }
    }

    private Native() {}

    /** Calling any method initializes this class, which loads the library. */
    static void load() {}

    /** The address of a C function that calls {@link Reduction#apply}. */
    static native long userFunction();

    static native long addressOf(Buffer direct);

    static native long allocate(long bytes) throws MPIException;

    static native void free(long address);

    /** Each end is a primitive array and an offset in bytes, or null and an address. */
    static native void copy(Object from, long fromOffset, Object to, long toOffset, long bytes);

    /** Writes only the bytes in which the memory at {@code now} differs from that at {@code before}. */
    static native void copyChanges(long now, long before, Object to, long toOffset, long bytes);

    static int intAt(long address) {
        int[] value = new int[1];
        copy(null, address, value, 0, Integer.BYTES);
        return value[0];
    }

    static long longAt(long address) {
        long[] value = new long[1];
        copy(null, address, value, 0, Long.BYTES);
        return value[0];
    }
}
