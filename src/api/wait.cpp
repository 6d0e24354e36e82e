/// The calls that complete requests: wait, test and get_status, for one, any, some or all.
#include "progress/wait.hpp"
#include "api/entry.hpp"
#include "api/error_codes.hpp"
#include "p2p/request.hpp"

#include <algorithm>
#include <unordered_map>

namespace cohort::api {
namespace {

/// Which family a completion call belongs to.
enum class CompletionMode : std::uint8_t {
    wait,       ///< Blocks, and frees or deactivates the requests that have completed.
    test,       ///< The same without blocking.
    get_status, ///< Does not block, and leaves the requests as they are.
};

/// Whether `ready` holds, after as much progress as `mode` allows.
template <typename Ready>
bool progress_until(CompletionMode mode, const Ready& ready) {
    if (ready())
        return true;
    if (mode == CompletionMode::wait) {
        wait_until(ready);
        return true;
    }
    return progress_and_test(ready);
}

/// Whether a call that waits for it has to return: it is done, or it is a wildcard receive that a failure holds up.
[[gnu::always_inline]] inline bool needs_attention(const Request& request) {
    return request.completion.is_done() || (disruptions != 0 && request.pending_failure());
}

/// One may have its error before it is done, which only a call that waits can await.
bool has_fault(CompletionMode mode, const Request& request) {
    const Error* error = request.completion.error();
    return request.pending_failure() ||
           (error && error->is_fault() && (mode == CompletionMode::wait || request.completion.is_done()));
}

/// The error of a request that a failure holds up. Null if a last poll has brought its message.
[[gnu::cold]] std::unique_ptr<Error> pending_error(const Request& request) {
    progress();
    const Error* failure = request.pending_failure();
    if (!failure)
        return nullptr;
    auto error = std::make_unique<Error>(MPIX_ERR_PROC_FAILED_PENDING, failure->message);
    error->raised_on = request.owner;
    return error;
}

/// Fills the status of a completed request, frees or deactivates it as `mode` says, and returns its error.
[[gnu::always_inline]] inline std::unique_ptr<Error> finish_request(CompletionMode mode, Request& request,
                                                                    MPI_Request& handle, MPI_Status* status) {
    request.query();
    if (status) {
        const int error_field = status->MPI_ERROR;
        *status = request.status;
        status->MPI_ERROR = error_field;
    }
    const bool ends = mode != CompletionMode::get_status && request.life == Request::Life::single;
    if (ends)
        request.dispose();
    std::unique_ptr<Error> error;
    if (request.completion.error()) [[unlikely]] {
        error = request.completion.take_error();
        if (mode == CompletionMode::get_status)
            request.completion.record(*error);
        error->raised_on = request.owner;
    }
    if (ends)
        release_handle(handle);
    else if (mode != CompletionMode::get_status)
        request.active = false;
    return error;
}

/// The program's array of handles.
class Requests {
public:
    Requests(Array<const MPI_Request> array, int count) : handles_(array.first(not_negative(count, "count"))) {}

    int size() const { return static_cast<int>(handles_.size()); }
    /// Whether a pass over the array costs more than a poll.
    bool is_long() const { return size() >= 256; }

    /// Checks every handle, so that a bad one is refused before any is acted on. Returns whether any is active.
    [[gnu::always_inline]] bool check() const {
        bool any_active = false;
        for (int index = 0; index < size(); ++index)
            any_active |= active(index) != nullptr;
        return any_active;
    }

    [[gnu::always_inline]] Request* active(int index) const {
        MPI_Request handle = handles_[index];
        if (Request* request = find(handle)) [[likely]]
            return request->active ? request : nullptr;
        if (handle != MPI_REQUEST_NULL)
            reject(handle, index);
        return nullptr;
    }

    /// The first that is active and needs attention, or else the size.
    int first_done(int from = 0) const {
        const auto is_done = [&](const Request* request) { return request && needs_attention(*request); };
        while (from < size() && !is_done(active(from)))
            ++from;
        return from;
    }

    /// The first that is active and not done, or else the size.
    int first_pending(int from) const {
        const auto is_pending = [&](const Request* request) { return request && !request->completion.is_done(); };
        while (from < size() && !is_pending(active(from)))
            ++from;
        return from;
    }

    /// The first that is active and that a fault has hit, or else the size. If there was none, it looks again only
    /// after a further disruption.
    int first_with_fault(CompletionMode mode) const {
        if (disruptions == disruptions_seen_) [[likely]]
            return size();
        int index = 0;
        while (index < size() && !(active(index) && has_fault(mode, *active(index))))
            ++index;
        if (index == size())
            disruptions_seen_ = disruptions;
        return index;
    }

    /// Where the last search for any request in this array ended. Without that, a loop over a long array would take a
    /// pass for each request.
    int& resume_at() const {
        constexpr std::size_t most_arrays = 1024;
        static auto& by_array = *new std::unordered_map<const MPI_Request*, int>; // Outlives the exit handlers.
        if (by_array.size() > most_arrays)
            by_array.clear();
        return by_array[handles_.data()];
    }

    /// Only wait and test write to it, and the program's array is not const in those calls.
    MPI_Request& handle(int index) const { return const_cast<MPI_Request&>(handles_[index]); }

private:
    [[gnu::cold, gnu::noinline]] static void reject(MPI_Request handle, int index) {
        resolve(handle, fmt::format("array_of_requests[{}]", index).c_str());
    }

    std::span<const MPI_Request> handles_;
    mutable std::uint64_t disruptions_seen_ = 0;
};

/// Fills an array of statuses. Their error fields are set only if some request has failed, as the standard asks.
class StatusArray {
public:
    explicit StatusArray(MPI_Status* statuses) : statuses_(statuses) {}

    /// Waits for the request if need be.
    [[gnu::always_inline]] void add(CompletionMode mode, const Requests& requests, int index) {
        MPI_Status* status = statuses_ ? &statuses_[count_] : nullptr;
        if (Request* request = requests.active(index)) {
            std::unique_ptr<Error> error;
            if (!request->completion.is_done() || index == held_up_) [[unlikely]]
                error = wait_unless_fault(mode, requests, index);
            if (!error) [[likely]]
                error = finish_request(mode, *request, requests.handle(index), status);
            if (error || first_error_) [[unlikely]]
                note(error.get(), index);
        } else if (status) {
            *status = empty_status;
        }
        ++count_;
    }

    int count() const { return count_; }
    bool has_failed() const { return first_error_ != nullptr; }

    void throw_if_failed() const {
        if (first_error_) [[unlikely]]
            throw Error(*first_error_);
    }

private:
    /// After a fault, the peers of the other requests may have turned to recovery. So those are left pending, and this
    /// returns their error, unless they are about to end.
    [[gnu::noinline]] std::unique_ptr<Error> wait_unless_fault(CompletionMode mode, const Requests& requests,
                                                               int index) {
        if (index == held_up_)
            return std::move(hold_up_);
        const Request& request = *requests.active(index);
        const auto is_left = [&] {
            return (has_seen_fault_ || hold_up_ || requests.first_with_fault(mode) < requests.size()) &&
                   (mode != CompletionMode::wait || !request.completion.error());
        };
        while (true) {
            wait_until([&] { return needs_attention(request) || is_left(); });
            if (request.completion.is_done())
                return nullptr;
            if (request.pending_failure()) {
                if (std::unique_ptr<Error> error = pending_error(request))
                    return error;
            } else if (has_seen_fault_ || hold_up_ || confirm_fault(mode, requests)) {
                return std::make_unique<Error>(MPI_ERR_PENDING, "it is still pending, since another has failed");
            }
        }
    }

    /// Returns whether a later request is sure to report a fault.
    bool confirm_fault(CompletionMode mode, const Requests& requests) {
        const int index = requests.first_with_fault(mode);
        if (index == requests.size())
            return false;
        const Request& request = *requests.active(index);
        if (!request.pending_failure())
            return true;
        hold_up_ = pending_error(request);
        held_up_ = hold_up_ ? index : -1;
        return hold_up_ != nullptr;
    }

    [[gnu::cold, gnu::noinline]] void note(const Error* error, int index) {
        const int code = !error                                  ? MPI_SUCCESS
                         : error->error_class == MPI_ERR_PENDING ? MPI_ERR_PENDING
                                                                 : code_for(*error);
        for (int earlier = 0; !first_error_ && statuses_ && earlier < count_; ++earlier)
            statuses_[earlier].MPI_ERROR = MPI_SUCCESS;
        if (!first_error_ || (error && error->is_fault() && !has_seen_fault_)) {
            first_error_ =
                std::make_unique<Error>(MPI_ERR_IN_STATUS, fmt::format("request {} failed: {}", index, error->message));
            first_error_->raised_on = error->raised_on;
            first_error_->request_code = code;
        }
        has_seen_fault_ |= error && error->is_fault();
        if (error && !first_error_->thrown)
            first_error_->thrown = error->thrown;
        if (statuses_)
            statuses_[count_].MPI_ERROR = code;
    }

    MPI_Status* statuses_;
    int count_ = 0;
    std::unique_ptr<Error> first_error_;
    bool has_seen_fault_ = false;
    /// A wildcard for which earlier requests were left. It has to report that failure, even if its message has come
    /// since.
    int held_up_ = -1;
    std::unique_ptr<Error> hold_up_;
};

// Each of these sets its flag before it throws a request's error.

void complete_one(CompletionMode mode, MPI_Request& handle, int& flag, MPI_Status* status) {
    Request* request = handle == MPI_REQUEST_NULL ? nullptr : &resolve(handle, "request");
    if (!request || !request->active) {
        flag = true;
        if (status)
            *status = empty_status;
        return;
    }
    while ((flag = progress_until(mode, [&] { return needs_attention(*request); })) && !request->completion.is_done()) {
        flag = false;
        if (const std::unique_ptr<Error> error = pending_error(*request))
            throw Error(*error);
    }
    if (flag)
        if (const std::unique_ptr<Error> error = finish_request(mode, *request, handle, status))
            throw Error(*error);
}

void complete_any(CompletionMode mode, const Requests& requests, int& index, int& flag, MPI_Status* status) {
    index = MPI_UNDEFINED;
    int done =
        requests.is_long() ? requests.first_done(std::min(requests.resume_at(), requests.size())) : requests.size();
    if (done == requests.size()) {
        if (!requests.check()) {
            MPI_Request none = MPI_REQUEST_NULL;
            return complete_one(mode, none, flag, status);
        }
        if (requests.is_long())
            progress_in_proportion(requests.size());
        flag = progress_until(mode, [&] { return (done = requests.first_done()) < requests.size(); });
        if (!flag)
            return;
    }
    if (requests.is_long())
        requests.resume_at() = done + 1;
    index = done;
    complete_one(mode, requests.handle(done), flag, status);
    if (!flag) // It was held up, and now its message has begun to come.
        index = MPI_UNDEFINED;
}

void complete_some(CompletionMode mode, const Requests& requests, int& count, Array<int> indices,
                   MPI_Status* statuses) {
    count = MPI_UNDEFINED;
    const std::span<int> done = indices.first(requests.size());
    if (!requests.check())
        return;
    // Even if some are done, so that the requests which keep completing at once do not starve the others.
    if (requests.is_long())
        progress_in_proportion(requests.size());
    else
        progress();
    progress_until(mode, [&] { return requests.first_done() < requests.size(); });
    StatusArray results(statuses);
    for (int index = requests.first_done(); index < requests.size(); index = requests.first_done(index + 1)) {
        done[results.count()] = index;
        results.add(mode, requests, index);
    }
    count = results.count();
    results.throw_if_failed();
}

[[gnu::always_inline]] inline void complete_all(CompletionMode mode, const Requests requests, int& flag,
                                                MPI_Status* statuses) {
    requests.check();
    if (mode != CompletionMode::wait && requests.is_long())
        progress_in_proportion(requests.size());
    int pending = 0;
    flag = mode == CompletionMode::wait || progress_until(mode, [&] {
               return (pending = requests.first_pending(pending)) == requests.size() ||
                      requests.first_with_fault(mode) < requests.size();
           });
    if (!flag)
        return;
    StatusArray results(statuses);
    // Finishing each as it completes overlaps that work with the wait for the rest.
    for (int index = 0; index < requests.size(); ++index)
        results.add(mode, requests, index);
    if (results.has_failed()) [[unlikely]]
        flag = requests.first_pending(0) == requests.size();
    results.throw_if_failed();
}

} // namespace

void Wait(MPI_Request& request, MPI_Status* status) {
    int flag = 0;
    complete_one(CompletionMode::wait, request, flag, status);
}

void Test(MPI_Request& request, int& flag, MPI_Status* status) {
    complete_one(CompletionMode::test, request, flag, status);
}

void Request_get_status(MPI_Request request, int& flag, MPI_Status* status) {
    complete_one(CompletionMode::get_status, request, flag, status);
}

void Waitany(int count, Array<const MPI_Request> requests, int& index, MPI_Status* status) {
    int flag = 0;
    complete_any(CompletionMode::wait, {requests, count}, index, flag, status);
}

void Testany(int count, Array<const MPI_Request> requests, int& index, int& flag, MPI_Status* status) {
    complete_any(CompletionMode::test, {requests, count}, index, flag, status);
}

void Request_get_status_any(int count, Array<const MPI_Request> requests, int& index, int& flag, MPI_Status* status) {
    complete_any(CompletionMode::get_status, {requests, count}, index, flag, status);
}

void Waitsome(int count, Array<const MPI_Request> requests, int& done, Array<int> indices, MPI_Status* statuses) {
    complete_some(CompletionMode::wait, {requests, count}, done, indices, statuses);
}

void Testsome(int count, Array<const MPI_Request> requests, int& done, Array<int> indices, MPI_Status* statuses) {
    complete_some(CompletionMode::test, {requests, count}, done, indices, statuses);
}

void Request_get_status_some(int count, Array<const MPI_Request> requests, int& done, Array<int> indices,
                             MPI_Status* statuses) {
    complete_some(CompletionMode::get_status, {requests, count}, done, indices, statuses);
}

void Waitall(int count, Array<const MPI_Request> requests, MPI_Status* statuses) {
    int flag = 0;
    complete_all(CompletionMode::wait, {requests, count}, flag, statuses);
}

void Testall(int count, Array<const MPI_Request> requests, int& flag, MPI_Status* statuses) {
    complete_all(CompletionMode::test, {requests, count}, flag, statuses);
}

void Request_get_status_all(int count, Array<const MPI_Request> requests, int& flag, MPI_Status* statuses) {
    complete_all(CompletionMode::get_status, {requests, count}, flag, statuses);
}

} // namespace cohort::api

#include "wait.inc"
