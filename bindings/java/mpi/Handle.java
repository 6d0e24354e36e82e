package mpi;

/** An object that stands for a C handle. A C call that frees it sets it to null, which later calls then refuse. */
abstract class Handle {
    long handle;

    Handle(long handle) {
        this.handle = handle;
    }
}
