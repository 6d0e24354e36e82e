import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import mpi.*;

/** Runs each public method of the test classes on four ranks, in one job, since a JVM is slow to start. */
abstract class Cases {
    static Intracomm world;
    static int rank, next, previous;

    public static void main(String[] args) throws Exception {
        same(MPI.InitThread(args, MPI.THREAD_MULTIPLE), MPI.THREAD_MULTIPLE);
        same(MPI.COMM_WORLD.getSize(), 4);
        rank = MPI.COMM_WORLD.getRank();
        next = (rank + 1) % 4;
        previous = (rank + 3) % 4;
        for (Cases cases : new Cases[] {new Messages(), new Collectives(), new Objects(), new Windows(), new Files(),
                new Failures(), new Lifetimes()}) {
            Method[] methods = cases.getClass().getDeclaredMethods();
            Arrays.sort(methods, Comparator.comparing(Method::getName));
            for (Method method : methods)
                if (Modifier.isPublic(method.getModifiers())) {
                    world = MPI.COMM_WORLD.dup();
                    method.invoke(cases);
                    world.free();
                }
        }
        MPI.Finalize();
        same(MPI.isFinalized(), true);
        fails(MPI.ERR_OTHER, () -> MPI.COMM_WORLD.barrier());
        System.out.println("passed");
    }

    static void same(Object actual, Object expected) {
        Object[] both = {actual, expected};
        if (!java.util.Objects.deepEquals(actual, expected))
            throw new AssertionError("on rank " + rank + ", these differ: " + Arrays.deepToString(both));
    }

    static int[] ints(int... values) {
        return values;
    }

    interface Attempt {
        void run() throws Exception;
    }

    static Throwable thrownBy(Attempt attempt) {
        try {
            attempt.run();
            return null;
        } catch (Exception | Error thrown) {
            return thrown;
        }
    }

    static MPIException fails(int errorClass, Attempt attempt) {
        Throwable thrown = thrownBy(attempt);
        if (thrown instanceof MPIException failure && failure.getErrorClass() == errorClass)
            return failure;
        throw new AssertionError("expected an MPIException of class " + errorClass, thrown);
    }

    static Datatype committed(Datatype type) throws MPIException {
        type.commit();
        return type;
    }
}
