package mpi;

/** What a process sees of a file: the arguments of {@link File#setView}. It owns neither of its datatypes. */
public final class FileView {
    private final long displacement;
    private final Datatype etype;
    private final Datatype filetype;
    private final String representation;

    public FileView(long disp, Datatype etype, Datatype filetype, String datarep) {
        displacement = disp;
        this.etype = etype;
        this.filetype = filetype;
        representation = datarep;
    }

    /** In bytes. */
    public long getDisp() {
        return displacement;
    }

    public Datatype getEType() {
        return etype;
    }

    public Datatype getFileType() {
        return filetype;
    }

    public String getDataRep() {
        return representation;
    }
}
