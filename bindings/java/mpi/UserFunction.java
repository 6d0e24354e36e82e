package mpi;

import java.nio.ByteBuffer;

/** The function of an {@link Op}, which sets each item of {@code inOut} to "in op inOut". Override one of the two. */
public abstract class UserFunction {
    /** Gets arrays of the primitive type that the datatype is made of. */
    public void call(Object in, Object inOut, int count, Datatype datatype) throws MPIException {
        throw new MPIException(MPI.ERR_OP, getClass().getName() + " overrides neither form of UserFunction.call");
    }

    /** Gets buffers in native byte order. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
        Element element = datatype.element;
        Object result = toArray(inOut, element);
        call(toArray(in, element), result, count, datatype);
        byte[] bytes = new byte[(int) element.bytesIn(result)];
        Native.copy(result, 0, bytes, 0, bytes.length);
        inOut.put(0, bytes);
    }

    private static Object toArray(ByteBuffer buffer, Element element) {
        Object array = element.newArray(buffer.limit() / element.bytes);
        byte[] bytes = new byte[(int) element.bytesIn(array)];
        buffer.get(0, bytes);
        Native.copy(bytes, 0, array, 0, bytes.length);
        return array;
    }
}
