package mpi;

/** An object that holds resources of MPI's until it is freed. The garbage collector frees none. */
public interface Freeable {
    void free() throws MPIException;
}
