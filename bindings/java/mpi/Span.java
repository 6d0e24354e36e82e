package mpi;

/**
 * The bytes of a buffer that a call may touch: from {@code low} up to {@code high}, and all of those if it is dense.
 * Negative counts touch nothing, since the library refuses them.
 */
record Span(long low, long high, boolean dense) {
    private static final Span EMPTY = bytes(0);

    static Span bytes(long count) {
        return new Span(0, Math.max(0, count), true);
    }

    static Span of(long count, Datatype type) throws MPIException {
        return block(count, type, 0, 0);
    }

    /** The blocks of a v form, whose displacements are in items. */
    static Span of(int blocks, int[] counts, int[] displacements, Datatype type) throws MPIException {
        Arguments.atLeast(blocks, counts, "the array of counts");
        Arguments.atLeast(blocks, displacements, "the array of displacements");
        Span all = EMPTY;
        for (int index = 0; index < blocks; index++)
            all = all.and(block(counts[index], type, displacements[index], 0));
        return all;
    }

    /** The blocks of a w form, whose displacements are in bytes. */
    static Span of(int blocks, int[] counts, int[] displacements, Datatype[] types) throws MPIException {
        Arguments.atLeast(blocks, counts, "the array of counts");
        Arguments.atLeast(blocks, displacements, "the array of displacements");
        Arguments.atLeast(blocks, types, "the array of datatypes");
        Span all = EMPTY;
        for (int index = 0; index < blocks; index++)
            all = all.and(block(counts[index], types[index], 0, displacements[index]));
        return all;
    }

    boolean isEmpty() {
        return low == high;
    }

    private static Span block(long count, Datatype type, int itemsBefore, int bytesBefore) throws MPIException {
        if (count <= 0)
            return EMPTY;
        Datatype.Layout layout = Datatype.present(type).layout();
        if (layout.size() == 0)
            return EMPTY;
        try {
            long start = Math.addExact(layout.trueLb(), bytesBefore);
            long first = Math.addExact(start, Math.multiplyExact(layout.extent(), itemsBefore));
            long last = Math.addExact(first, Math.multiplyExact(layout.extent(), count - 1));
            boolean dense = layout.size() == layout.trueExtent() && (count == 1 || layout.size() == layout.extent());
            long high = Math.addExact(Math.max(first, last), layout.trueExtent());
            return new Span(Math.min(first, last), high, dense);
        } catch (ArithmeticException overflow) {
            throw new MPIException(MPI.ERR_BUFFER, count + " items of this datatype fit no buffer");
        }
    }

    private Span and(Span next) {
        if (isEmpty() || next.isEmpty())
            return isEmpty() ? next : this;
        return new Span(Math.min(low, next.low), Math.max(high, next.high), dense && next.dense && high == next.low);
    }
}
