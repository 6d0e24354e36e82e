/// Requests that the program itself completes.
#include "api/entry.hpp"
#include "base/callback.hpp"
#include "p2p/request.hpp"

namespace cohort::api {
namespace {

class GeneralizedRequest final : public Request {
public:
    GeneralizedRequest(MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                       MPI_Grequest_cancel_function* cancel, void* state)
        : Request(nullptr), query_(query), free_(free), cancel_(cancel), state_(state) {
        completion.expect();
    }

    void complete() {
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
        if (!function)
            return;
        if (std::optional<Error> thrown =
                run_callback("a generalized request's function", [&] { code = function(state_, arguments...); }))
            completion.record(std::move(*thrown));
        if (code != MPI_SUCCESS)
            completion.record({code, fmt::format("the request's {} function returned {}", name, code)});
    }

    MPI_Grequest_query_function* query_;
    MPI_Grequest_free_function* free_;
    MPI_Grequest_cancel_function* cancel_;
    void* state_;
    bool abandoned_ = false;
};

} // namespace

void Grequest_start(MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                    MPI_Grequest_cancel_function* cancel, void* state, MPI_Request& result) {
    const Ref<Request> request = make<GeneralizedRequest>(query, free, cancel, state);
    store_handle(result, request);
    store_handle(result,
                 request); // The handle stays good for MPI_Grequest_complete, even if the program frees it first.
}

void Grequest_complete(MPI_Request handle) {
    const Ref<GeneralizedRequest> request = dynamic_cast<GeneralizedRequest*>(&resolve(handle, "request"));
    if (!request || request->completion.is_done())
        fail(MPI_ERR_REQUEST, "the request {}", request ? "is complete already" : "is not a generalized one");
    release_handle(handle);
    request->complete();
}

} // namespace cohort::api

#include "generalized_request.inc"
