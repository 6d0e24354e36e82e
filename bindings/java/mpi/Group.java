package mpi;

/** An ordered set of processes. */
public final class Group extends Handle implements Freeable {
    Group(long handle) {
        super(handle);
    }

    public int getSize() throws MPIException {
        return C.Group_size(this);
    }

    /** {@link MPI#UNDEFINED} if this process is not a member. */
    public int getRank() throws MPIException {
        return C.Group_rank(this);
    }

    @Override
    public void free() throws MPIException {
        if (this != MPI.GROUP_EMPTY) // The constant must keep its handle.
            C.Group_free(this);
    }

    public boolean isNull() {
        return handle == MPI.MPI_GROUP_NULL;
    }

    public static int[] translateRanks(Group from, int[] ranks, Group to) throws MPIException {
        int[] translated = new int[Arguments.length(ranks, "ranks")];
        C.Group_translate_ranks(from, ranks.length, ranks, to, translated);
        return translated;
    }

    public static int compare(Group first, Group second) throws MPIException {
        return C.Group_compare(first, second);
    }

    public static Group union(Group first, Group second) throws MPIException {
        return new Group(C.Group_union(first, second));
    }

    public static Group intersection(Group first, Group second) throws MPIException {
        return new Group(C.Group_intersection(first, second));
    }

    public static Group difference(Group first, Group second) throws MPIException {
        return new Group(C.Group_difference(first, second));
    }

    public Group incl(int[] ranks) throws MPIException {
        return new Group(C.Group_incl(this, Arguments.length(ranks, "ranks"), ranks));
    }

    public Group excl(int[] ranks) throws MPIException {
        return new Group(C.Group_excl(this, Arguments.length(ranks, "ranks"), ranks));
    }

    /** Each range is a first rank, a last one and a stride. */
    public Group rangeIncl(int[][] ranges) throws MPIException {
        return new Group(C.Group_range_incl(this, Arguments.length(ranges, "ranges"), flat(ranges)));
    }

    public Group rangeExcl(int[][] ranges) throws MPIException {
        return new Group(C.Group_range_excl(this, Arguments.length(ranges, "ranges"), flat(ranges)));
    }

    private static int[] flat(int[][] ranges) throws MPIException {
        int[] flat = new int[3 * ranges.length];
        for (int index = 0; index < ranges.length; index++)
            System.arraycopy(Arguments.atLeast(3, ranges[index], "a range"), 0, flat, 3 * index, 3);
        return flat;
    }
}
