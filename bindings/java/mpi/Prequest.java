package mpi;

/** A persistent request. An array is read at each start, and written at each completion. */
public final class Prequest extends Request {
    Prequest(Call call) {
        super(call);
        call.store(); // It is inactive, so the first start must load afresh.
    }

    public void start() throws MPIException {
        startAll(new Prequest[] {this});
    }

    public static void startAll(Prequest[] requests) throws MPIException {
        for (Prequest request : Arguments.present(requests, "requests"))
            if (request != null && request.call != null)
                request.call.load();
        C.Startall(requests.length, requests);
    }

    @Override
    Throwable finishIfComplete() {
        if (!isNull() && call.hasCopies() && isComplete())
            call.store();
        return super.finishIfComplete();
    }
}
