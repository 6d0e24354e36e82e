import mpi.*;

/** A program of its own, which never calls MPI.Init. */
final class Sessions extends Cases {
    public static void main(String[] args) {
        Throwable thrown = thrownBy(Sessions::run);
        if (thrown != null)
            throw new AssertionError(thrown);
        System.out.println("passed");
    }

    private static void run() throws MPIException {
        fails(MPI.ERR_OTHER, MPI.COMM_WORLD::barrier);
        fails(MPI.ERR_INFO_NOKEY, () -> new Info().delete("absent"));
        for (int round = 0; round < 2; round++)
            try (Session session = new Session()) {
                same(session.getNumPsets() >= 2 && session.getNthPset(0).equals("mpi://WORLD"), true);
                same(session.getPsetInfo("mpi://WORLD").get("mpi_size"), "2");
                same(session.getInfo().get("thread_level"), "MPI_THREAD_MULTIPLE");
                fails(MPI.ERR_ARG, () -> session.getGroup("mpi://NONE"));

                Intracomm comm = Intracomm.createFromGroup(session.getGroup("mpi://WORLD"), "test", MPI.INFO_NULL);
                int[] many = new int[1 << 18];
                if (comm.getRank() == 0) {
                    many[many.length - 1] = 7;
                    comm.iSend(many, many.length, MPI.INT, 1, 0).free(); // Closing the session must wait for this.
                } else {
                    comm.recv(many, many.length, MPI.INT, 0, 0);
                    same(many[many.length - 1], 7);
                }
                comm.free();
                fails(MPI.ERR_COMM, comm::getRank);
            }
        same(MPI.isInitialized(), false);
    }
}
