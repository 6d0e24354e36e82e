// Greets from every process, and adds up their ranks.
//
//     mpijavac Hello.java && mpirun -n 4 java Hello
import mpi.MPI;
import mpi.MPIException;

public final class Hello {
    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        int rank = MPI.COMM_WORLD.getRank();
        int size = MPI.COMM_WORLD.getSize();

        int[] sum = {rank};
        MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
        System.out.println("Process " + rank + " of " + size + " is on " + MPI.getProcessorName()
                + "; the ranks add up to " + sum[0]);
        MPI.Finalize();
    }
}
