package mpi;

/** A span of an array, copied out of the Java heap so that the collector may move the array while MPI works. */
final class Copy {
    private final Object array;
    private final long offset;
    private final long bytes;
    private final boolean isOutput;
    /** MPI must not write an output's gaps. So only bytes that differ from a snapshot, kept after the copy, go back. */
    private final boolean hasGaps;
    private final long memory;
    private boolean isLoaded;

    Copy(Object array, long arrayOffset, Span span, boolean isOutput) throws MPIException {
        this.array = array;
        this.isOutput = isOutput;
        offset = arrayOffset + span.low();
        bytes = span.high() - span.low();
        hasGaps = isOutput && !span.dense();
        memory = Native.allocate(hasGaps ? 2 * bytes : bytes);
    }

    long address() {
        return memory;
    }

    /** An output is loaded too, since a message may fill only a part of it. */
    void load() {
        if (isLoaded)
            return;
        Native.copy(array, offset, null, memory, bytes);
        if (hasGaps)
            Native.copy(null, memory, null, memory + bytes, bytes);
        isLoaded = true;
    }

    /** Copies an output back to the array, once for each load. */
    void store() {
        if (isLoaded && hasGaps)
            Native.copyChanges(memory, memory + bytes, array, offset, bytes);
        else if (isLoaded && isOutput)
            Native.copy(null, memory, array, offset, bytes);
        isLoaded = false;
    }

    void free() {
        Native.free(memory);
    }
}
