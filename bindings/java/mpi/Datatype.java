package mpi;

/**
 * The layout of an item of data. Bounds and sizes are reported in elements of the primitive type that it is made of,
 * which is bytes for a struct or a pair. The H constructors, createStruct and createResized take bytes.
 */
public final class Datatype extends Handle implements Freeable, Cloneable {
    /** In bytes. */
    record Layout(long size, long lb, long extent, long trueLb, long trueExtent) {}

    final Element element;
    private final Attributes attributes = new Attributes(Datatype.class);
    private Layout layout;

    Datatype(long handle, Element element) {
        super(handle);
        this.element = element;
    }

    private Datatype(long handle, Datatype old) {
        this(handle, old.element);
    }

    public static Datatype createContiguous(int count, Datatype old) throws MPIException {
        return new Datatype(C.Type_contiguous(count, old), old);
    }

    public static Datatype createVector(int count, int blockLength, int stride, Datatype old) throws MPIException {
        return new Datatype(C.Type_vector(count, blockLength, stride, old), old);
    }

    public static Datatype createHVector(int count, int blockLength, int stride, Datatype old) throws MPIException {
        return new Datatype(C.Type_create_hvector(count, blockLength, stride, old), old);
    }

    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype old) throws MPIException {
        return new Datatype(C.Type_indexed(blocks(blockLengths, displacements), blockLengths, displacements, old), old);
    }

    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype old) throws MPIException {
        int count = blocks(blockLengths, displacements);
        return new Datatype(C.Type_create_hindexed(count, blockLengths, Arguments.longs(displacements), old), old);
    }

    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types)
            throws MPIException {
        int count = blocks(blockLengths, displacements);
        Arguments.atLeast(count, types, "types");
        long handle = C.Type_create_struct(count, blockLengths, Arguments.longs(displacements), types);
        return new Datatype(handle, Element.BYTE);
    }

    public static Datatype createResized(Datatype old, int lb, int extent) throws MPIException {
        return new Datatype(C.Type_create_resized(old, lb, extent), old);
    }

    public Datatype dup() throws MPIException {
        Datatype copy = new Datatype(C.Type_dup(this), this);
        copy.attributes.copyFrom(attributes);
        return copy;
    }

    @Override
    public Datatype clone() {
        return Arguments.unchecked(this::dup);
    }

    public void commit() throws MPIException {
        C.Type_commit(this);
    }

    @Override
    public void free() throws MPIException {
        C.Type_free(this);
        layout = null;
    }

    public boolean isNull() {
        return handle == MPI.MPI_DATATYPE_NULL;
    }

    public int getSize() throws MPIException {
        return inElements(layout().size());
    }

    public int getLb() throws MPIException {
        return inElements(layout().lb());
    }

    public int getExtent() throws MPIException {
        return inElements(layout().extent());
    }

    public int getTrueLb() throws MPIException {
        return inElements(layout().trueLb());
    }

    public int getTrueExtent() throws MPIException {
        return inElements(layout().trueExtent());
    }

    public void setName(String name) throws MPIException {
        C.Type_set_name(this, Arguments.text(name, "name"));
    }

    public String getName() throws MPIException {
        return Arguments.text(MPI.MAX_OBJECT_NAME, name -> C.Type_get_name(this, name));
    }

    public static int createKeyval() throws MPIException {
        return Attributes.createKey(Datatype.class);
    }

    public static void freeKeyval(int keyval) throws MPIException {
        Attributes.freeKey(Datatype.class, keyval);
    }

    public void setAttr(int keyval, Object value) throws MPIException {
        attributes().set(keyval, value);
    }

    public Object getAttr(int keyval) throws MPIException {
        return attributes().get(keyval);
    }

    public void deleteAttr(int keyval) throws MPIException {
        attributes().delete(keyval);
    }

    static Datatype present(Datatype type) throws MPIException {
        if (type == null)
            throw new MPIException(MPI.ERR_TYPE, "the datatype is null");
        return type;
    }

    Layout layout() throws MPIException {
        Layout known = layout;
        if (known != null)
            return known;
        long[] lb = {0}, extent = {0}, trueLb = {0}, trueExtent = {0};
        C.Type_get_extent(this, lb, extent);
        C.Type_get_true_extent(this, trueLb, trueExtent);
        return layout = new Layout(C.Type_size_c(this), lb[0], extent[0], trueLb[0], trueExtent[0]);
    }

    private Attributes attributes() throws MPIException {
        layout(); // Fails if this has been freed.
        return attributes;
    }

    int inElements(long bytes) {
        long elements = bytes / element.bytes;
        return elements == (int) elements ? (int) elements : MPI.UNDEFINED;
    }

    private static int blocks(int[] blockLengths, int[] displacements) throws MPIException {
        Arguments.atLeast(Arguments.length(blockLengths, "blockLengths"), displacements, "displacements");
        return blockLengths.length;
    }
}
