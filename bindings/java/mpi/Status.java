package mpi;

import java.util.Arrays;

/** What a completed operation reports. */
public final class Status {
    /** An MPI_Status is so many integers, which begin with the source, the tag and the error. */
    static final int LENGTH = 8;

    final int[] fields;
    int index = MPI.UNDEFINED;

    Status() {
        fields = new int[LENGTH];
    }

    /** The one at {@code position} in an array of MPI_Status. */
    Status(int[] all, int position, int index) {
        fields = Arrays.copyOfRange(all, position * LENGTH, (position + 1) * LENGTH);
        this.index = index;
    }

    public int getSource() {
        return fields[0];
    }

    public int getTag() {
        return fields[1];
    }

    public int getError() {
        return fields[2];
    }

    /** The position of the request in the array that was waited for or tested. */
    public int getIndex() {
        return index;
    }

    public int getCount(Datatype type) throws MPIException {
        return C.Get_count(fields, type);
    }

    public int getElements(Datatype type) throws MPIException {
        return C.Get_elements(fields, type);
    }

    public Count getElementsX(Datatype type) throws MPIException {
        return new Count(C.Get_elements_c(fields, type));
    }

    public void setElements(Datatype type, int count) throws MPIException {
        C.Status_set_elements(fields, type, count);
    }

    public void setElementsX(Datatype type, Count count) throws MPIException {
        C.Status_set_elements_c(fields, type, Arguments.present(count, "count").getCount());
    }

    public boolean isCancelled() throws MPIException {
        return C.Test_cancelled(fields);
    }

    public void setCancelled(boolean cancelled) throws MPIException {
        C.Status_set_cancelled(fields, cancelled);
    }
}
