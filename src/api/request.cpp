/// Starting, cancelling and freeing requests.
#include "p2p/request.hpp"

#include "api/entry.hpp"
#include "api/raise.hpp"

namespace cohort::api {
namespace {

void check_startable(const Request& request) {
    if (request.life != Request::Life::persistent)
        fail(MPI_ERR_REQUEST, "the request is not persistent");
    if (request.active)
        fail(MPI_ERR_REQUEST, "the request has been started already, and has not been completed");
}

/// Each request counts as active while the later ones are checked, which finds one that is listed twice.
void check_startable(std::span<MPI_Request> handles) {
    std::size_t checked = 0;
    const auto restore = [&] {
        for (MPI_Request& handle : handles.first(checked))
            resolve(handle, "request").active = false;
    };
    try {
        for (; checked < handles.size(); ++checked) {
            Request& request = resolve(handles[checked], "request");
            raise_errors_on(request.owner, [&] { check_startable(request); });
            request.active = true;
        }
    } catch (...) {
        restore();
        throw;
    }
    restore();
}

void check_abandonable(const Request& request, const char* action) {
    // A program may have learnt from MPI_Request_get_status that it is done.
    if (request.active && !request.completion.is_done() && !request.may_be_abandoned())
        fail(MPI_ERR_REQUEST, "an active collective or partitioned request cannot be {}; complete it first", action);
}

} // namespace

void Start(MPI_Request& handle) {
    Request& request = resolve(handle, "request");
    raise_errors_on(request.owner, [&] {
        check_startable(request);
        set_cancelled(request.status, false);
        request.start();
        request.active = true;
    });
}

void Startall(int count, Array<MPI_Request> requests) {
    const std::span<MPI_Request> handles = requests.first(not_negative(count, "count"));
    check_startable(handles);
    for (MPI_Request& handle : handles)
        Start(handle);
}

void Cancel(MPI_Request& handle) {
    Request& request = resolve(handle, "request");
    raise_errors_on(request.owner, [&] {
        check_abandonable(request, "cancelled");
        if (request.active)
            request.cancel();
    });
}

void Request_free(MPI_Request& handle) {
    const Ref<Request> request = &resolve(handle, "request");
    raise_errors_on(request->owner, [&] {
        check_abandonable(*request, "freed");
        release_handle(handle);
        if (!request->completion.is_done())
            return request->abandon();
        if (request->life == Request::Life::single)
            request->dispose();
        request->throw_unless_fault();
    });
}

} // namespace cohort::api

#include "request.inc"
