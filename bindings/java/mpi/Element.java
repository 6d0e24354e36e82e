package mpi;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** The primitive type that a buffer holds, or that a datatype is made of. */
enum Element {
    BYTE(1, byte[].class, ByteBuffer.class),
    INT(4, int[].class, IntBuffer.class),
    DOUBLE(8, double[].class, DoubleBuffer.class),
    LONG(8, long[].class, LongBuffer.class),
    FLOAT(4, float[].class, FloatBuffer.class),
    CHAR(2, char[].class, CharBuffer.class),
    SHORT(2, short[].class, ShortBuffer.class),
    BOOLEAN(1, boolean[].class, boolean[].class);

    private static final Element[] ALL = values();

    final int bytes;
    private final Class<?> arrayClass;
    private final Class<?> bufferClass;

    Element(int bytes, Class<?> arrayClass, Class<?> bufferClass) {
        this.bytes = bytes;
        this.arrayClass = arrayClass;
        this.bufferClass = bufferClass;
    }

    static Element of(Object buffer) throws MPIException {
        for (Element element : ALL)
            if (element.arrayClass.isInstance(buffer) || element.bufferClass.isInstance(buffer))
                return element;
        String found = buffer == null ? "null" : buffer.getClass().getSimpleName();
        throw new MPIException(MPI.ERR_BUFFER, "a buffer must be a flat primitive array or a Buffer, not " + found);
    }

    /** The size of an array or the capacity of a Buffer, in bytes. */
    long bytesIn(Object buffer) {
        return (long) bytes * (buffer instanceof Buffer nio ? nio.capacity() : Array.getLength(buffer));
    }

    Object newArray(int length) {
        return Array.newInstance(arrayClass.getComponentType(), length);
    }
}
