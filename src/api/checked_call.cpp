#include "api/checked_call.hpp"

#include "analysis/analysis.hpp"
#include "analysis/bounds_check.hpp"
#include "analysis/buffer_check.hpp"
#include "api/observed_call.hpp"
#include "base/lock.hpp"
#include "runtime/abort.hpp"

namespace cohort::api {
namespace {

std::optional<Buffer> outgoing_of(const CallArguments& arguments) {
    if (!arguments.has("dest") || arguments.number("dest") == MPI_PROC_NULL)
        return std::nullopt;
    return arguments.has("buf") ? arguments.buffer("buf", "count", "datatype")
                                : arguments.buffer("sendbuf", "sendcount", "sendtype");
}

std::optional<Buffer> incoming_of(const CallArguments& arguments) {
    const auto* message = arguments.pointer<const MPI_Message*>("message");
    if (arguments.number("source") == MPI_PROC_NULL || (message && *message == MPI_MESSAGE_NO_PROC))
        return std::nullopt;
    return arguments.has("buf") ? arguments.buffer("buf", "count", "datatype")
                                : arguments.buffer("recvbuf", "recvcount", "recvtype");
}

std::span<const MPI_Request> requests_of(const CallArguments& arguments) {
    if (const auto* one = arguments.pointer<const MPI_Request*>("request"))
        return {one, 1};
    const auto* all = arguments.pointer<const MPI_Request*>("array_of_requests");
    const Count count = arguments.number(arguments.has("count") ? "count" : "incount");
    return {all, static_cast<std::size_t>(all && count > 0 ? count : 0)};
}

} // namespace

void ObservedCall::check_arguments() {
    analysis::CurrentCall& current = analysis::current_call;
    switch (role_) {
    case CallRole::send:
    case CallRole::ready_send:
    case CallRole::send_and_receive:
    case CallRole::receive:
        current.outgoing = outgoing_of(arguments_);
        incoming_ = current.receives ? incoming_of(arguments_) : std::nullopt;
        for (const std::optional<Buffer>& buffer : {current.outgoing, incoming_})
            if (buffer)
                analysis::check_bounds(*buffer, *current.site);
        if (incoming_ && current.outgoing && !arguments_.has("buf"))
            analysis::BufferCheck::expect_apart(*current.outgoing, *incoming_, *current.site);
        if (incoming_ && !arguments_.has("request"))
            analysis::buffer_check->expect_free(*incoming_, *current.site);
        return;
    case CallRole::inquiry:
        if (arguments_.has("request")) // It takes the handle itself.
            return requests_.push_back(arguments_.pointer<MPI_Request>("request"));
        [[fallthrough]];
    case CallRole::start:
    case CallRole::completion:
    case CallRole::request_free: {
        const std::span<const MPI_Request> given = requests_of(arguments_);
        return requests_.assign(given.begin(), given.end());
    }
    case CallRole::blocking_collective: return check_collective_call(arguments_, *current.site, CallMode::blocking);
    case CallRole::nonblocking_collective:
        current.outgoing = outgoing_of_collective(arguments_, *current.site);
        return check_collective_call(arguments_, *current.site, CallMode::nonblocking);
    default: return;
    }
}

void ObservedCall::check_result(int code, std::initializer_list<NewHandle> made) try {
    const Locked locked;
    is_checked_ = false;
    const analysis::CurrentCall& current = analysis::current_call;
    const analysis::Site& site = *current.site;
    analysis::BufferCheck& buffers = *analysis::buffer_check;
    for (const NewHandle& handle : made) {
        if (handle.value < HandleTable::first_ordinary)
            continue;
        note_new_handle(handle.kind, handle.value, site);
        // A call with one buffer for both directions sends a copy.
        const bool sends_copy = role_ == CallRole::send_and_receive && arguments_.has("buf");
        if (Request* request = find(from_bits<MPI_Request>(handle.value)); request && (current.outgoing || incoming_))
            buffers.add(*request, site, sends_copy ? std::nullopt : current.outgoing, incoming_);
    }

    // A call that ends any one request has said which, and a loop of those must not take a pass for each.
    std::span<const MPI_Request> requests = requests_;
    if (const auto* index = arguments_.pointer<const int*>("indx"); index && !requests.empty() && code == MPI_SUCCESS)
        requests = *index == MPI_UNDEFINED ? requests.first(0) : requests.subspan(*index, 1);
    for (MPI_Request request : requests) {
        const bool is_gone = !find(request);
        // A program that has once asked for a status may go on to learn of the end in other ways, as Java's free does.
        if (role_ == CallRole::start)
            buffers.note_started(bits(request), site);
        else if (role_ != CallRole::request_free)
            buffers.note_tested(bits(request), site, is_gone || role_ == CallRole::inquiry);
        if (is_gone)
            buffers.forget(bits(request));
    }
} catch (const std::exception&) {
    abort_job_over_exception();
}

} // namespace cohort::api
