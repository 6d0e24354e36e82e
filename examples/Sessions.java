// Makes a communicator from a session, as a library can without knowing whether the program has called MPI.Init.
//
//     mpijavac Sessions.java && mpirun -n 4 java Sessions
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Session;

public final class Sessions {
    public static void main(String[] args) throws MPIException {
        try (Session session = new Session()) {
            Intracomm world = Intracomm.createFromGroup(session.getGroup("mpi://WORLD"), "my library", MPI.INFO_NULL);
            System.out.println("Process " + world.getRank() + " of " + world.getSize());
            world.free();
        }
    }
}
