package mpi;

/** An error handler. Under {@link MPI#ERRORS_RETURN}, which every object starts with, errors throw exceptions. */
public final class Errhandler extends Handle {
    Errhandler(long handle) {
        super(handle);
    }

    /** The constant itself for a predefined one, so that == compares them. */
    static Errhandler of(long handle) {
        for (Errhandler known : new Errhandler[] {MPI.ERRORS_RETURN, MPI.ERRORS_ARE_FATAL, MPI.ERRORS_ABORT})
            if (known.handle == handle)
                return known;
        return new Errhandler(handle);
    }
}
