package mpi;

/** Hints, as keys and values. Wherever a call takes one, null means {@link MPI#INFO_NULL}. */
public final class Info extends Handle implements Freeable, Cloneable {
    public Info() throws MPIException {
        super(C.Info_create());
    }

    Info(long handle) {
        super(handle);
    }

    public void set(String key, String value) throws MPIException {
        C.Info_set(this, Arguments.text(key, "key"), Arguments.text(value, "value"));
    }

    /** Null if there is no such key. */
    public String get(String key) throws MPIException {
        byte[] name = Arguments.text(key, "key");
        int[] room = {0};
        if (!C.Info_get_string(this, name, room, null))
            return null;
        return Arguments.text(room[0], value -> C.Info_get_string(this, name, room, value));
    }

    public void delete(String key) throws MPIException {
        C.Info_delete(this, Arguments.text(key, "key"));
    }

    public int size() throws MPIException {
        return C.Info_get_nkeys(this);
    }

    public String getKey(int index) throws MPIException {
        return Arguments.text(MPI.MAX_INFO_KEY, key -> C.Info_get_nthkey(this, index, key));
    }

    public Info dup() throws MPIException {
        return new Info(C.Info_dup(this));
    }

    @Override
    public Info clone() {
        return Arguments.unchecked(this::dup);
    }

    @Override
    public void free() throws MPIException {
        C.Info_free(this);
    }

    public boolean isNull() {
        return handle == MPI.MPI_INFO_NULL;
    }

    static Info optional(Info info) {
        return info == null ? MPI.INFO_NULL : info;
    }
}
