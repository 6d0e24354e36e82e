/// Starting, cancelling and freeing requests, generalized ones among them.
#include "p2p/request.hpp"

#include "api/entry.hpp"
#include "api/raise.hpp"
#include "session/wait_report.hpp"

namespace cohort::api {
namespace {

class GeneralizedRequest final : public Request {
public:
    GeneralizedRequest(MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                       MPI_Grequest_cancel_function* cancel, void* state)
        : Request(nullptr), query_(query), free_(free), cancel_(cancel), state_(state) {
        completion.expect();
        ++pending_generalized_requests;
    }

    void complete() {
        --pending_generalized_requests;
        completion.finish();
        if (abandoned_) {
            dispose();
            completion.throw_if_failed();
        }
    }

    void cancel() override {
        const int done = completion.is_done();
        call("cancel", cancel_, done);
        completion.throw_if_failed();
    }
    void query() override { call("query", query_, &status); }
    void dispose() override { call("free", free_); }
    void abandon() override { abandoned_ = true; }

private:
    template <typename... Arguments>
    void call(const char* name, int (*function)(void*, Arguments...), Arguments... arguments) {
        int code = MPI_SUCCESS;
        if (function) {
            const Unlocked unlocked;
            code = function(state_, arguments...);
        }
        if (code != MPI_SUCCESS)
            completion.record({code, fmt::format("the request's {} function returned {}", name, code)});
    }

    MPI_Grequest_query_function* query_;
    MPI_Grequest_free_function* free_;
    MPI_Grequest_cancel_function* cancel_;
    void* state_;
    bool abandoned_ = false;
};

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
            on_behalf_of(request.owner, [&] { check_startable(request); });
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
    on_behalf_of(request.owner, [&] {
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
    on_behalf_of(request.owner, [&] {
        check_abandonable(request, "cancelled");
        if (request.active)
            request.cancel();
    });
}

void Request_free(MPI_Request& handle) {
    const Ref<Request> request = &resolve(handle, "request");
    on_behalf_of(request->owner, [&] {
        check_abandonable(*request, "freed");
        take_back(handle);
        if (!request->completion.is_done())
            return request->abandon();
        if (request->life == Request::Life::single)
            request->dispose();
        request->completion.throw_if_failed();
    });
}

void Grequest_start(MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                    MPI_Grequest_cancel_function* cancel, void* state, MPI_Request& result) {
    const Ref<Request> request = make<GeneralizedRequest>(query, free, cancel, state);
    give(result, request);
    give(result, request); // The handle stays good for MPI_Grequest_complete, even if the program frees it first.
}

void Grequest_complete(MPI_Request handle) {
    const Ref<GeneralizedRequest> request = dynamic_cast<GeneralizedRequest*>(&resolve(handle, "request"));
    if (!request || request->completion.is_done())
        fail(MPI_ERR_REQUEST, "the request {}", request ? "is complete already" : "is not a generalized one");
    take_back(handle);
    request->complete();
}

} // namespace cohort::api

#include "request.inc"
