package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Describes a record in a byte buffer. A subclass adds its fields, each right behind the one before, and keeps the
 * offsets that it gets for them. Its own {@link Data} class reads and writes them by those offsets.
 */
public abstract class Struct {
    private record Field(int offset, Datatype type, int itemBytes, int length) {}

    private final List<Field> fields = new ArrayList<>();
    private int end;
    private Datatype type;
    private int extent;

    protected abstract Data newData();

    /** Committed. No field can be added after this. */
    public final synchronized Datatype getType() throws MPIException {
        if (type == null) {
            Datatype created = Datatype.createStruct(fields.stream().mapToInt(Field::length).toArray(),
                    fields.stream().mapToInt(Field::offset).toArray(),
                    fields.stream().map(Field::type).toArray(Datatype[]::new));
            created.commit();
            extent = created.getExtent();
            type = created;
        }
        return type;
    }

    /** The distance between records, in bytes. */
    public final int getExtent() throws MPIException {
        getType();
        return extent;
    }

    public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
        return getData(buffer, 0);
    }

    public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
        return view(buffer, Math.multiplyExact(index, getExtent()));
    }

    public final <T extends Data> T getData(byte[] array) throws MPIException {
        return getData(array, 0);
    }

    public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
        return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
    }

    /** Leaves a gap, so that the next field begins here. */
    public final Struct setOffset(int offset) {
        if (offset < end)
            throw new IllegalArgumentException("offset " + offset + " is before " + end + ", where the fields end");
        end = offset;
        return this;
    }

    public final int addByte() {
        return addByte(1);
    }

    public final int addByte(int length) {
        return add(MPI.BYTE, 1, length);
    }

    public final int addChar() {
        return addChar(1);
    }

    public final int addChar(int length) {
        return add(MPI.CHAR, 2, length);
    }

    public final int addShort() {
        return addShort(1);
    }

    public final int addShort(int length) {
        return add(MPI.SHORT, 2, length);
    }

    public final int addInt() {
        return addInt(1);
    }

    public final int addInt(int length) {
        return add(MPI.INT, 4, length);
    }

    public final int addLong() {
        return addLong(1);
    }

    public final int addLong(int length) {
        return add(MPI.LONG, 8, length);
    }

    public final int addFloat() {
        return addFloat(1);
    }

    public final int addFloat(int length) {
        return add(MPI.FLOAT, 4, length);
    }

    public final int addDouble() {
        return addDouble(1);
    }

    public final int addDouble(int length) {
        return add(MPI.DOUBLE, 8, length);
    }

    public final int addStruct(Struct struct) throws MPIException {
        return addStruct(struct, 1);
    }

    public final int addStruct(Struct struct, int length) throws MPIException {
        return addData(struct.getType(), length);
    }

    public final int addData(Datatype itemType) throws MPIException {
        return addData(itemType, 1);
    }

    public final int addData(Datatype itemType, int length) throws MPIException {
        return add(itemType, Math.toIntExact(Datatype.present(itemType).layout().extent()), length);
    }

    private int add(Datatype itemType, int itemBytes, int length) {
        if (type != null)
            throw new IllegalStateException("a field cannot be added to a struct that is in use");
        int offset = end;
        fields.add(new Field(offset, itemType, itemBytes, length));
        end += itemBytes * length;
        return offset;
    }

    @SuppressWarnings("unchecked") // The caller names the class that its own newData makes.
    private <T extends Data> T view(ByteBuffer buffer, int start) {
        Data data = newData();
        data.buffer = buffer;
        data.start = start;
        return (T) data;
    }

    /** A view of one record. */
    public abstract class Data {
        private ByteBuffer buffer;
        private int start;

        /** The buffer from this record on. */
        public final ByteBuffer getBuffer() {
            return MPI.slice(buffer, start);
        }

        protected final byte getByte(int field) {
            return getByte(field, 0);
        }

        protected final byte getByte(int field, int index) {
            return buffer.get(at(field, index, MPI.BYTE));
        }

        protected final void putByte(int field, byte value) {
            putByte(field, 0, value);
        }

        protected final void putByte(int field, int index, byte value) {
            buffer.put(at(field, index, MPI.BYTE), value);
        }

        protected final char getChar(int field) {
            return getChar(field, 0);
        }

        protected final char getChar(int field, int index) {
            return buffer.getChar(at(field, index, MPI.CHAR));
        }

        protected final void putChar(int field, char value) {
            putChar(field, 0, value);
        }

        protected final void putChar(int field, int index, char value) {
            buffer.putChar(at(field, index, MPI.CHAR), value);
        }

        protected final short getShort(int field) {
            return getShort(field, 0);
        }

        protected final short getShort(int field, int index) {
            return buffer.getShort(at(field, index, MPI.SHORT));
        }

        protected final void putShort(int field, short value) {
            putShort(field, 0, value);
        }

        protected final void putShort(int field, int index, short value) {
            buffer.putShort(at(field, index, MPI.SHORT), value);
        }

        protected final int getInt(int field) {
            return getInt(field, 0);
        }

        protected final int getInt(int field, int index) {
            return buffer.getInt(at(field, index, MPI.INT));
        }

        protected final void putInt(int field, int value) {
            putInt(field, 0, value);
        }

        protected final void putInt(int field, int index, int value) {
            buffer.putInt(at(field, index, MPI.INT), value);
        }

        protected final long getLong(int field) {
            return getLong(field, 0);
        }

        protected final long getLong(int field, int index) {
            return buffer.getLong(at(field, index, MPI.LONG));
        }

        protected final void putLong(int field, long value) {
            putLong(field, 0, value);
        }

        protected final void putLong(int field, int index, long value) {
            buffer.putLong(at(field, index, MPI.LONG), value);
        }

        protected final float getFloat(int field) {
            return getFloat(field, 0);
        }

        protected final float getFloat(int field, int index) {
            return buffer.getFloat(at(field, index, MPI.FLOAT));
        }

        protected final void putFloat(int field, float value) {
            putFloat(field, 0, value);
        }

        protected final void putFloat(int field, int index, float value) {
            buffer.putFloat(at(field, index, MPI.FLOAT), value);
        }

        protected final double getDouble(int field) {
            return getDouble(field, 0);
        }

        protected final double getDouble(int field, int index) {
            return buffer.getDouble(at(field, index, MPI.DOUBLE));
        }

        protected final void putDouble(int field, double value) {
            putDouble(field, 0, value);
        }

        protected final void putDouble(int field, int index, double value) {
            buffer.putDouble(at(field, index, MPI.DOUBLE), value);
        }

        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field, int index) {
            Struct inner = struct;
            return inner.view(buffer, at(field, index, inner.type));
        }

        protected final ByteBuffer getBuffer(Datatype itemType, int field) {
            return MPI.slice(buffer, at(field, 0, itemType));
        }

        protected final ByteBuffer getBuffer(Datatype itemType, int field, int index) throws MPIException {
            return MPI.slice(buffer, at(field, index, itemType));
        }

        private int at(int offset, int index, Datatype itemType) {
            for (Field field : fields)
                if (field.offset == offset && field.type == itemType && index >= 0 && index < field.length)
                    return start + offset + index * field.itemBytes;
            throw new IllegalArgumentException("no field at offset " + offset + " has this type and an item " + index);
        }
    }
}
