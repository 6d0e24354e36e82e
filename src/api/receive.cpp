/// Receives and probes.
#include "p2p/receive.hpp"

#include "api/entry.hpp"
#include "api/point_to_point.hpp"
#include "api/raise.hpp"
#include "p2p/probe.hpp"
#include "p2p/request.hpp"

#include <climits>

namespace cohort::api {

struct MessageObject : Object, Pooled {
    MessageObject(OwnedMessage matched, Communicator& from) : message(std::move(matched)), comm(&from) {}

    ProbedMessage message;
    const Ref<ErrorHandlerOwner> comm;
};

namespace {

class ReceiveRequest final : public Request {
public:
    ReceiveRequest(Communicator& comm, const Pattern& pattern, const Buffer& buffer, Life lifetime)
        : Request(&comm, lifetime), receive_(&comm.context.user, pattern, buffer, completion, &status) {}

    void start() override { receive_.start(); }
    void cancel() override {
        if (!completion.is_done())
            receive_.cancel();
    }
    bool peer_depends_on_it() const override { return receive_.is_in_transfer(); }
    const Error* pending_failure() const override { return receive_.pending_failure(); }

private:
    LastingReceive receive_;
};

Ref<Request> request_for_no_message(ErrorHandlerOwner* owner, Request::Life life) {
    Ref<Request> request = make<Request>(owner, life);
    describe_no_message(&request->status);
    return request;
}

/// Takes the buffer's fields separately, which lets the fast path keep them in registers.
[[gnu::noinline]] void receive_and_wait(void* buf, Count count, const Datatype& type, int source, int tag,
                                        Communicator& comm, MPI_Status* status) {
    const Ref<Communicator> kept = &comm; // Another thread may free it meanwhile.
    const Waiting waiting;
    Completion completion;
    Receive receive(&comm.context.user, {source, tag}, {buf, count, &type}, completion, status);
    receive.start();
    wait_for(completion);
}

enum class Blocking : bool { no, yes };

/// Describes the message that a receive would get, and returns it. Null if there is none yet.
UnexpectedMessage* probe(Communicator& comm, const Pattern& pattern, Blocking blocking, MPI_Status* status) {
    MatchingContext& matching = comm.context.user;
    UnexpectedMessage* message =
        blocking == Blocking::yes ? &wait_for_unexpected(matching, pattern) : matching.find_unexpected(pattern);
    if (!message) {
        progress_or_yield();
        message = matching.find_unexpected(pattern);
        if (const Error* error = message ? nullptr : reason_not_to_wait(matching, pattern))
            throw Error(*error);
    }
    if (message) {
        const Header& header = message->header;
        describe_message(status, header.source, static_cast<int>(header.tag),
                         message_bytes(header, message->payload()));
    }
    return message;
}

/// The same for any of the four probes. With a `result`, the message is the caller's from now on.
bool probe(int source, int tag, Communicator& comm, Blocking blocking, MPI_Message* result, MPI_Status* status) {
    if (!has_source(comm, source, tag)) {
        describe_no_message(status);
        if (result)
            *result = MPI_MESSAGE_NO_PROC;
        return true;
    }
    const Ref<Communicator> kept = &comm; // Another thread may free it meanwhile.
    UnexpectedMessage* message = probe(comm, {source, tag}, blocking, status);
    if (result)
        store_handle(*result,
                     message ? make<MessageObject>(take_unexpected(comm.context.user, *message), comm) : nullptr);
    return message != nullptr;
}

/// With a `result`, the request gets its handle before it starts, so that it cannot be freed under the receive.
Ref<Request> start_matched(void* buf, Count count, TypeArgument datatype, MPI_Message& handle, MPI_Request* result) {
    MessageObject* matched = handle == MPI_MESSAGE_NO_PROC ? nullptr : &resolve(handle, "message");
    Ref<Request> request =
        matched ? make<Request>(matched->comm.get()) : request_for_no_message(nullptr, Request::Life::single);
    raise_errors_on(request->owner, [&] {
        const Buffer buffer = checked_message(buf, count, datatype, "buf");
        if (result)
            store_handle(*result, request);
        if (matched)
            matched->message.receive(buffer, request->completion, &request->status);
    });
    if (matched)
        release_handle(handle);
    handle = MPI_MESSAGE_NULL;
    return request;
}

} // namespace

/// A rank or a tag that is out of range matches no message, and so needs no check here.
[[gnu::always_inline]] inline bool Recv_fast_path(void* buf, Count count, MPI_Datatype type, int source, int tag,
                                                  MPI_Comm handle, MPI_Status* status) {
    const std::uint64_t room = plain_bytes(buf, count, type);
    if (room == 0 || room > INT_MAX) [[unlikely]]
        return false;
    const Communicator* comm = find(handle);
    return comm &&
           try_receive_fast(comm->context.user, {source, tag}, buf, static_cast<Count>(room), status, Effort::no_calls);
}

[[gnu::always_inline]] inline void Recv(void* buf, Count count, TypeArgument type, int source, int tag,
                                        Communicator& comm, MPI_Status* status) {
    const Buffer buffer = checked_message(buf, count, type, "buf");
    if (!has_source(comm, source, tag)) {
        fail_if_revoked(comm);
        describe_no_message(status);
    } else if (!try_receive_fast(comm.context.user, {source, tag}, buffer, status, true)) [[unlikely]] {
        receive_and_wait(buf, count, *buffer.type, source, tag, comm, status);
    }
}

[[gnu::always_inline]] inline void Irecv(void* buf, Count count, TypeArgument type, int source, int tag,
                                         Communicator& comm, MPI_Request& result) {
    const Buffer buffer = checked_message(buf, count, type, "buf");
    if (!has_source(comm, source, tag))
        return store_handle(result, request_for_no_message(&comm, Request::Life::single));
    const Ref<ReceiveRequest> request = new ReceiveRequest(comm, {source, tag}, buffer, Request::Life::single);
    store_new_handle(result, *request);
    request->start();
}

void Recv_init(void* buf, Count count, TypeArgument type, int source, int tag, Communicator& comm,
               MPI_Request& result) {
    const Buffer buffer = checked_message(buf, count, type, "buf");
    if (!has_source(comm, source, tag))
        store_handle(result, request_for_no_message(&comm, Request::Life::persistent));
    else
        store_handle(result, make<ReceiveRequest>(comm, Pattern{source, tag}, buffer, Request::Life::persistent));
}

void Probe(int source, int tag, Communicator& comm, MPI_Status* status) {
    probe(source, tag, comm, Blocking::yes, nullptr, status);
}

void Iprobe(int source, int tag, Communicator& comm, int& flag, MPI_Status* status) {
    flag = probe(source, tag, comm, Blocking::no, nullptr, status);
}

void Mprobe(int source, int tag, Communicator& comm, MPI_Message& message, MPI_Status* status) {
    probe(source, tag, comm, Blocking::yes, &message, status);
}

void Improbe(int source, int tag, Communicator& comm, int& flag, MPI_Message& message, MPI_Status* status) {
    flag = probe(source, tag, comm, Blocking::no, &message, status);
}

void Mrecv(void* buf, Count count, TypeArgument datatype, MPI_Message& message, MPI_Status* status) {
    const Ref<Request> request = start_matched(buf, count, datatype, message, nullptr);
    const MPI_Status& matched = request->status;
    describe_message(status, matched.MPI_SOURCE, matched.MPI_TAG, bytes_in(matched));
    raise_errors_on(request->owner, [&] { wait_for(request->completion); });
}

void Imrecv(void* buf, Count count, TypeArgument datatype, MPI_Message& message, MPI_Request& result) {
    start_matched(buf, count, datatype, message, &result);
}

} // namespace cohort::api

#include "receive.inc"
