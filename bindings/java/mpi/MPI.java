package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** The environment, the predefined objects, and helpers for buffers. The integer constants are C's, without MPI_. */
public final class MPI extends Constants {
    public static final Intracomm COMM_WORLD = new Intracomm(MPI_COMM_WORLD), COMM_SELF = new Intracomm(MPI_COMM_SELF);
    public static final Group GROUP_EMPTY = new Group(MPI_GROUP_EMPTY);
    public static final Request REQUEST_NULL = new Request(MPI_REQUEST_NULL);
    public static final Info INFO_NULL = new Info(MPI_INFO_NULL), INFO_ENV = new Info(MPI_INFO_ENV);

    public static final Errhandler
            ERRORS_ARE_FATAL = new Errhandler(MPI_ERRORS_ARE_FATAL),
            ERRORS_ABORT = new Errhandler(MPI_ERRORS_ABORT),
            ERRORS_RETURN = new Errhandler(MPI_ERRORS_RETURN);

    public static final Op
            MAX = new Op(MPI_MAX), MIN = new Op(MPI_MIN), MAXLOC = new Op(MPI_MAXLOC), MINLOC = new Op(MPI_MINLOC),
            SUM = new Op(MPI_SUM), PROD = new Op(MPI_PROD),
            LAND = new Op(MPI_LAND), LOR = new Op(MPI_LOR), LXOR = new Op(MPI_LXOR),
            BAND = new Op(MPI_BAND), BOR = new Op(MPI_BOR), BXOR = new Op(MPI_BXOR),
            REPLACE = new Op(MPI_REPLACE), NO_OP = new Op(MPI_NO_OP);

    public static final Datatype
            DATATYPE_NULL = new Datatype(MPI_DATATYPE_NULL, Element.BYTE),
            BYTE = new Datatype(MPI_INT8_T, Element.BYTE), // A Java byte is a signed number.
            CHAR = new Datatype(MPI_UINT16_T, Element.CHAR),
            SHORT = new Datatype(MPI_SHORT, Element.SHORT),
            BOOLEAN = new Datatype(MPI_C_BOOL, Element.BOOLEAN),
            INT = new Datatype(MPI_INT, Element.INT),
            LONG = new Datatype(MPI_INT64_T, Element.LONG), // MPI_LONG has only 4 bytes in external32.
            FLOAT = new Datatype(MPI_FLOAT, Element.FLOAT),
            DOUBLE = new Datatype(MPI_DOUBLE, Element.DOUBLE),
            PACKED = new Datatype(MPI_PACKED, Element.BYTE),
            FLOAT_COMPLEX = new Datatype(MPI_C_FLOAT_COMPLEX, Element.FLOAT),
            DOUBLE_COMPLEX = new Datatype(MPI_C_DOUBLE_COMPLEX, Element.DOUBLE),
            INT2 = new Datatype(MPI_2INT, Element.BYTE),
            SHORT_INT = new Datatype(MPI_SHORT_INT, Element.BYTE),
            LONG_INT = new Datatype(MPI_LONG_INT, Element.BYTE),
            FLOAT_INT = new Datatype(MPI_FLOAT_INT, Element.BYTE),
            DOUBLE_INT = new Datatype(MPI_DOUBLE_INT, Element.BYTE);

    public static final Int2 int2 = new Int2();
    public static final ShortInt shortInt = new ShortInt();
    public static final LongInt longInt = new LongInt();
    public static final FloatInt floatInt = new FloatInt();
    public static final DoubleInt doubleInt = new DoubleInt();

    /** Open MPI has this class besides the standard's. */
    public static final int ERR_SYSRESOURCE = ERR_NO_MEM;

    /** The array that the program has attached, and the memory that MPI uses in its place. */
    private static byte[] attached;
    private static ByteBuffer attachedMemory;

    private MPI() {}

    /** Returns its argument. */
    public static String[] Init(String[] args) throws MPIException {
        C.Init(null, 0);
        return args;
    }

    /** Returns the thread level that is provided. */
    public static int InitThread(String[] args, int required) throws MPIException {
        return C.Init_thread(null, 0, required);
    }

    public static void Finalize() throws MPIException {
        Request.releaseAbandoned();
        C.Finalize();
    }

    public static boolean isInitialized() throws MPIException {
        return C.Initialized();
    }

    public static boolean isFinalized() throws MPIException {
        return C.Finalized();
    }

    public static int queryThread() throws MPIException {
        return C.Query_thread();
    }

    public static boolean isThreadMain() throws MPIException {
        return C.Is_thread_main();
    }

    public static double wtime() throws MPIException {
        return C.Wtime();
    }

    public static double wtick() throws MPIException {
        return C.Wtick();
    }

    public static Version getVersion() {
        return new Version(VERSION, SUBVERSION);
    }

    public static String getLibVersion() {
        return Arguments.unchecked(
                () -> Arguments.text(MAX_LIBRARY_VERSION_STRING, text -> C.Get_library_version(text)));
    }

    public static String getProcessorName() throws MPIException {
        return Arguments.text(MAX_PROCESSOR_NAME, name -> C.Get_processor_name(name));
    }

    /** A profiling tool gets only the level. */
    public static void pControl(int level, Object ignored) {
        Arguments.unchecked(() -> {
            C.Pcontrol(level);
            return null;
        });
    }

    /** Gives buffered sends as much room as the array has. */
    public static synchronized void attachBuffer(byte[] buffer) throws MPIException {
        ByteBuffer memory = newByteBuffer(Arguments.length(buffer, "buffer"));
        C.Buffer_attach(getAddress(memory), buffer.length);
        attached = buffer;
        attachedMemory = memory;
    }

    public static synchronized byte[] detachBuffer() throws MPIException {
        C.Buffer_detach(new long[1]);
        byte[] buffer = attached;
        attached = null;
        attachedMemory = null;
        return buffer;
    }

    /** The displacement of a direct buffer in a dynamic window. */
    public static long getAddress(Buffer buffer) throws MPIException {
        if (buffer == null || !buffer.isDirect())
            throw new MPIException(ERR_BUFFER, "the buffer must be direct, as those from MPI.newByteBuffer are");
        return Native.addressOf(buffer);
    }

    /** Direct, and in native byte order, as all of these are. MPI uses such a buffer without copying it. */
    public static ByteBuffer newByteBuffer(int capacity) {
        return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
    }

    public static CharBuffer newCharBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 2)).asCharBuffer();
    }

    public static ShortBuffer newShortBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 2)).asShortBuffer();
    }

    public static IntBuffer newIntBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 4)).asIntBuffer();
    }

    public static LongBuffer newLongBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 8)).asLongBuffer();
    }

    public static FloatBuffer newFloatBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 4)).asFloatBuffer();
    }

    public static DoubleBuffer newDoubleBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 8)).asDoubleBuffer();
    }

    /** The rest of a buffer from an offset on, sharing its memory. MPI ignores a buffer's position and limit. */
    public static ByteBuffer slice(ByteBuffer buf, int offset) {
        return buf.duplicate().clear().position(within(buf, offset)).slice().order(ByteOrder.nativeOrder());
    }

    public static ByteBuffer slice(byte[] buf, int offset) {
        return slice(ByteBuffer.wrap(buf), offset);
    }

    public static CharBuffer slice(CharBuffer buf, int offset) {
        return buf.duplicate().clear().position(within(buf, offset)).slice();
    }

    public static CharBuffer slice(char[] buf, int offset) {
        return slice(CharBuffer.wrap(buf), offset);
    }

    public static ShortBuffer slice(ShortBuffer buf, int offset) {
        return buf.duplicate().clear().position(within(buf, offset)).slice();
    }

    public static ShortBuffer slice(short[] buf, int offset) {
        return slice(ShortBuffer.wrap(buf), offset);
    }

    public static IntBuffer slice(IntBuffer buf, int offset) {
        return buf.duplicate().clear().position(within(buf, offset)).slice();
    }

    public static IntBuffer slice(int[] buf, int offset) {
        return slice(IntBuffer.wrap(buf), offset);
    }

    public static LongBuffer slice(LongBuffer buf, int offset) {
        return buf.duplicate().clear().position(within(buf, offset)).slice();
    }

    public static LongBuffer slice(long[] buf, int offset) {
        return slice(LongBuffer.wrap(buf), offset);
    }

    public static FloatBuffer slice(FloatBuffer buf, int offset) {
        return buf.duplicate().clear().position(within(buf, offset)).slice();
    }

    public static FloatBuffer slice(float[] buf, int offset) {
        return slice(FloatBuffer.wrap(buf), offset);
    }

    public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
        return buf.duplicate().clear().position(within(buf, offset)).slice();
    }

    public static DoubleBuffer slice(double[] buf, int offset) {
        return slice(DoubleBuffer.wrap(buf), offset);
    }

    /** The exception is unchecked, since programs call slice where they cannot throw an MPIException. */
    private static int within(Buffer buf, int offset) {
        if (offset < 0 || offset > buf.capacity())
            throw new IllegalArgumentException(
                    "MPI.slice: offset " + offset + " is outside a buffer of " + buf.capacity() + " elements");
        return offset;
    }
}
