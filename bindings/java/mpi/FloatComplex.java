package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one item of {@link MPI#FLOAT_COMPLEX} in a buffer or an array. */
public final class FloatComplex {
    private final FloatBuffer buffer;
    private final int offset;

    private FloatComplex(FloatBuffer buffer, int offset) {
        this.buffer = buffer;
        this.offset = offset;
    }

    public static FloatComplex get(FloatBuffer numbers) {
        return get(numbers, 0);
    }

    public static FloatComplex get(FloatBuffer numbers, int index) {
        return new FloatComplex(numbers, 2 * index);
    }

    public static FloatComplex get(float[] numbers) {
        return get(numbers, 0);
    }

    public static FloatComplex get(float[] numbers, int index) {
        return get(FloatBuffer.wrap(numbers), index);
    }

    public static FloatComplex get(ByteBuffer numbers) {
        return get(numbers, 0);
    }

    public static FloatComplex get(ByteBuffer numbers, int index) {
        return get(numbers.asFloatBuffer(), index);
    }

    public float getReal() {
        return buffer.get(offset);
    }

    public void putReal(float value) {
        buffer.put(offset, value);
    }

    public float getImag() {
        return buffer.get(offset + 1);
    }

    public void putImag(float value) {
        buffer.put(offset + 1, value);
    }

    /** The buffer from this number on. */
    public FloatBuffer getBuffer() {
        return MPI.slice(buffer, offset);
    }
}
