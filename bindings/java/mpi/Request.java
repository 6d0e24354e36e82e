package mpi;

import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A pending operation. Its buffers stay alive until it is complete, even if the program frees or drops it. */
public class Request extends Handle implements Freeable {
    /** Requests that the program freed while active. Their C handles are kept, to learn when the buffers are free. */
    private static final Queue<Request> ABANDONED = new ConcurrentLinkedQueue<>();

    /** Null once finished. */
    Call call;

    Request(long handle) {
        super(handle);
    }

    Request(Call call) {
        super(call.handle());
        this.call = call;
    }

    public final boolean isNull() {
        return handle == MPI.MPI_REQUEST_NULL;
    }

    public final void cancel() throws MPIException {
        C.Cancel(this);
    }

    /** Does nothing once the request is null, since programs free those that they have waited for. */
    @Override
    public void free() throws MPIException {
        if (isNull())
            return;
        if (call == null || isComplete()) {
            completing(() -> C.Request_free(this), this);
            return;
        }
        reap();
        reap(); // Two for each one added, so that the queue shrinks.
        ABANDONED.add(new Request(call));
        call = null;
        handle = MPI.MPI_REQUEST_NULL;
    }

    public final void waitFor() throws MPIException {
        completing(() -> C.Wait(this, null), this);
    }

    public final Status waitStatus() throws MPIException {
        Status status = new Status();
        completing(() -> C.Wait(this, status.fields), this);
        return status;
    }

    public final boolean test() throws MPIException {
        return testStatus() != null;
    }

    /** Null while the operation is incomplete, as with every test that returns a status. */
    public final Status testStatus() throws MPIException {
        Status status = new Status();
        return querying(() -> C.Test(this, status.fields), this) ? status : null;
    }

    /** A test that leaves the request as it is. */
    public final Status getStatus() throws MPIException {
        Status status = new Status();
        if (!C.Request_get_status(this, status.fields))
            return null;
        if (call != null)
            call.store();
        return status;
    }

    public static int waitAny(Request[] requests) throws MPIException {
        return waitAnyStatus(requests).index;
    }

    public static Status waitAnyStatus(Request[] requests) throws MPIException {
        Status status = new Status();
        status.index = querying(() -> C.Waitany(requests.length, requests, status.fields), requests);
        return status;
    }

    /** {@link MPI#UNDEFINED} if none is complete. */
    public static int testAny(Request[] requests) throws MPIException {
        Status status = testAnyStatus(requests);
        return status == null ? MPI.UNDEFINED : status.index;
    }

    public static Status testAnyStatus(Request[] requests) throws MPIException {
        Status status = new Status();
        int[] index = {0};
        if (!querying(() -> C.Testany(requests.length, requests, index, status.fields), requests))
            return null;
        status.index = index[0];
        return status;
    }

    public static void waitAll(Request[] requests) throws MPIException {
        completing(() -> C.Waitall(requests.length, requests, null), requests);
    }

    public static Status[] waitAllStatus(Request[] requests) throws MPIException {
        int[] all = roomForStatuses(requests);
        completing(() -> C.Waitall(requests.length, requests, all), requests);
        return statuses(all, requests.length, null);
    }

    public static boolean testAll(Request[] requests) throws MPIException {
        return querying(() -> C.Testall(requests.length, requests, null), requests);
    }

    public static Status[] testAllStatus(Request[] requests) throws MPIException {
        int[] all = roomForStatuses(requests);
        boolean done = querying(() -> C.Testall(requests.length, requests, all), requests);
        return done ? statuses(all, requests.length, null) : null;
    }

    /** Null if no request is active, as with the other three Some calls. */
    public static int[] waitSome(Request[] requests) throws MPIException {
        return some(true, requests, null);
    }

    public static Status[] waitSomeStatus(Request[] requests) throws MPIException {
        return someStatuses(true, requests);
    }

    public static int[] testSome(Request[] requests) throws MPIException {
        return some(false, requests, null);
    }

    public static Status[] testSomeStatus(Request[] requests) throws MPIException {
        return someStatuses(false, requests);
    }

    private static int[] some(boolean wait, Request[] requests, int[] all) throws MPIException {
        int[] indices = new int[Arguments.length(requests, "requests")];
        int count = querying(() -> wait ? C.Waitsome(indices.length, requests, indices, all)
                                      : C.Testsome(indices.length, requests, indices, all), requests);
        return count == MPI.UNDEFINED ? null : Arrays.copyOf(indices, count);
    }

    private static Status[] someStatuses(boolean wait, Request[] requests) throws MPIException {
        int[] all = roomForStatuses(requests);
        int[] indices = some(wait, requests, all);
        return indices == null ? null : statuses(all, indices.length, indices);
    }

    private static int[] roomForStatuses(Request[] requests) throws MPIException {
        return new int[Math.multiplyExact(Status.LENGTH, Arguments.length(requests, "requests"))];
    }

    private static Status[] statuses(int[] all, int count, int[] indices) {
        Status[] statuses = new Status[count];
        for (int position = 0; position < count; position++)
            statuses[position] = new Status(all, position, indices == null ? position : indices[position]);
        return statuses;
    }

    interface Completion {
        void complete() throws MPIException;
    }

    private static void completing(Completion completion, Request... requests) throws MPIException {
        querying(() -> {
            completion.complete();
            return null;
        }, requests);
    }

    /** Finishes the completed requests after a C call, even a failed one. A user operation's exception wins. */
    private static <T> T querying(Arguments.Query<T> query, Request... requests) throws MPIException {
        Arguments.present(requests, "requests");
        try {
            return query.get();
        } finally {
            Throwable first = null;
            for (Request request : requests) {
                Throwable thrown = request == null ? null : request.finishIfComplete();
                first = first == null ? thrown : first;
            }
            Call.rethrow(first);
        }
    }

    /** Finishes the call if C has ended the request. Returns what its user operation threw. */
    Throwable finishIfComplete() {
        if (call == null || !isNull())
            return null;
        Call finished = call;
        call = null;
        return finished.finish();
    }

    final boolean isComplete() {
        try {
            return C.Request_get_status(this, null);
        } catch (MPIException failed) {
            return true; // The call that ends the request reports this again.
        }
    }

    private static void reap() {
        Request oldest = ABANDONED.poll();
        if (oldest != null && oldest.isComplete())
            oldest.release();
        else if (oldest != null)
            ABANDONED.add(oldest);
    }

    /** Before finalizing, which waits for freed sends only if C knows them as freed. */
    static void releaseAbandoned() {
        for (Request request = ABANDONED.poll(); request != null; request = ABANDONED.poll()) {
            if (!request.isComplete())
                request.call = null; // Never finished, so its buffers stay for good.
            request.release();
        }
    }

    private void release() {
        try {
            completing(() -> C.Request_free(this), this);
        } catch (MPIException unwanted) {
            // The program gave up the outcome when it freed the request.
        }
    }
}
