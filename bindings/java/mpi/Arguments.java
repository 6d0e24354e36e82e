package mpi;

import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;

/** Checks and converts the arguments other than buffers, so that C never reads past the end of an array. */
final class Arguments {
    private Arguments() {}

    static <T> T present(T argument, String name) throws MPIException {
        if (argument == null)
            throw new MPIException(MPI.ERR_ARG, name + " is null");
        return argument;
    }

    static int length(Object array, String name) throws MPIException {
        return Array.getLength(present(array, name));
    }

    static <T> T atLeast(long needed, T array, String name) throws MPIException {
        int length = length(array, name);
        if (length < needed)
            throw new MPIException(MPI.ERR_ARG, name + " has " + length + " entries, but needs " + needed);
        return array;
    }

    /** The sum of the first {@code count} entries. Negative ones are left for the library to refuse. */
    static long sum(int count, int[] numbers, String name) throws MPIException {
        atLeast(count, numbers, name);
        long sum = 0;
        for (int index = 0; index < count; index++)
            sum += Math.max(0, numbers[index]);
        return sum;
    }

    static int[] ints(boolean[] flags) {
        int[] ints = new int[flags.length];
        for (int index = 0; index < flags.length; index++)
            ints[index] = flags[index] ? 1 : 0;
        return ints;
    }

    static long[] longs(int[] numbers) {
        long[] longs = new long[numbers.length];
        for (int index = 0; index < numbers.length; index++)
            longs[index] = numbers[index];
        return longs;
    }

    static byte[] text(String text, String name) throws MPIException {
        return present(text, name).concat("\0").getBytes(StandardCharsets.UTF_8);
    }

    static byte[][] texts(String[] texts, String name) throws MPIException {
        byte[][] all = new byte[length(texts, name)][];
        for (int index = 0; index < all.length; index++)
            all[index] = text(texts[index], name + "[" + index + "]");
        return all;
    }

    interface TextSource {
        void fill(byte[] text) throws MPIException;
    }

    /** The C string that {@code source} writes into so many bytes. */
    static String text(int room, TextSource source) throws MPIException {
        byte[] bytes = new byte[room + 1];
        source.fill(bytes);
        int length = 0;
        while (bytes[length] != 0)
            length++;
        return new String(bytes, 0, length, StandardCharsets.UTF_8);
    }

    interface Query<T> {
        T get() throws MPIException;
    }

    /** For the few methods, such as clone, whose signatures allow no MPIException. */
    static <T> T unchecked(Query<T> query) {
        try {
            return query.get();
        } catch (MPIException failure) {
            throw new IllegalStateException(failure.getMessage(), failure);
        }
    }
}
