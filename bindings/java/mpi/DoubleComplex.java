package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one item of {@link MPI#DOUBLE_COMPLEX} in a buffer or an array. */
public final class DoubleComplex {
    private final DoubleBuffer buffer;
    private final int offset;

    private DoubleComplex(DoubleBuffer buffer, int offset) {
        this.buffer = buffer;
        this.offset = offset;
    }

    public static DoubleComplex get(DoubleBuffer numbers) {
        return get(numbers, 0);
    }

    public static DoubleComplex get(DoubleBuffer numbers, int index) {
        return new DoubleComplex(numbers, 2 * index);
    }

    public static DoubleComplex get(double[] numbers) {
        return get(numbers, 0);
    }

    public static DoubleComplex get(double[] numbers, int index) {
        return get(DoubleBuffer.wrap(numbers), index);
    }

    public static DoubleComplex get(ByteBuffer numbers) {
        return get(numbers, 0);
    }

    public static DoubleComplex get(ByteBuffer numbers, int index) {
        return get(numbers.asDoubleBuffer(), index);
    }

    public double getReal() {
        return buffer.get(offset);
    }

    public void putReal(double value) {
        buffer.put(offset, value);
    }

    public double getImag() {
        return buffer.get(offset + 1);
    }

    public void putImag(double value) {
        buffer.put(offset + 1, value);
    }

    /** The buffer from this number on. */
    public DoubleBuffer getBuffer() {
        return MPI.slice(buffer, offset);
    }
}
