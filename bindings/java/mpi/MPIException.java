package mpi;

/** Any failure of an MPI call. */
public final class MPIException extends Exception {
    private static final long serialVersionUID = 1;

    private final int errorCode;
    private final int errorClass;

    public MPIException(String message) {
        this(MPI.ERR_OTHER, message);
    }

    public MPIException(Throwable cause) {
        super(cause);
        errorCode = MPI.ERR_OTHER;
        errorClass = MPI.ERR_OTHER;
    }

    /** For a mistake that the binding finds by itself. */
    MPIException(int errorClass, String message) {
        super(message);
        this.errorCode = errorClass;
        this.errorClass = errorClass;
    }

    /** For a code that a C function has returned. Native code calls this. */
    private MPIException(int code) throws MPIException {
        super(Arguments.text(MPI.MAX_ERROR_STRING, text -> C.Error_string(code, text)));
        errorCode = code;
        errorClass = C.Error_class(code);
    }

    public int getErrorCode() {
        return errorCode;
    }

    public int getErrorClass() {
        return errorClass;
    }
}
