/// The standard, synchronous and ready sends. A ready send is a standard one: knowing that the receive is posted would
/// save nothing.
#include "p2p/send.hpp"

#include "api/entry.hpp"
#include "api/point_to_point.hpp"
#include "p2p/request.hpp"

namespace cohort::api {
namespace {

class SendRequest final : public Request {
public:
    SendRequest(Communicator& comm, const Envelope& envelope, const Buffer& message, SendMode mode, Life lifetime)
        : Request(&comm, lifetime), envelope_(envelope), message_(message), type_(message.type), mode_(mode) {}

    void start() override {
        const bool sent = mode_ != SendMode::synchronous && try_send_fast(envelope_, message_, /*in_a_burst=*/true);
        sequence_ = sent ? 0 : start_send(envelope_, message_, completion, mode_);
    }
    void cancel() override {
        if (!completion.is_done())
            cancel_send(envelope_.destination, sequence_, status);
    }
    bool peer_depends_on_it() const override { return true; }

private:
    Envelope envelope_;
    Buffer message_;
    Ref<const Datatype> type_;
    SendMode mode_;
    Sequence sequence_ = 0;
};

// These two take the buffer's fields separately, which lets the fast path keep them in registers.

template <SendMode mode>
[[gnu::noinline]] void send_and_wait(const void* buf, Count count, const Datatype& type, int destination, int tag,
                                     const Communicator& comm) {
    const Waiting waiting;
    Completion completion;
    start_send(comm.envelope(destination, tag), {const_cast<void*>(buf), count, &type}, completion, mode);
    wait_for(completion);
}

template <SendMode mode>
[[gnu::noinline]] MPI_Request start_request(const void* buf, Count count, const Datatype& type, int destination,
                                            int tag, Communicator& comm) {
    const Buffer message{const_cast<void*>(buf), count, &type};
    const auto request = make<SendRequest>(comm, comm.envelope(destination, tag), message, mode, Request::Life::single);
    MPI_Request handle = MPI_REQUEST_NULL;
    store_handle(handle, request);
    request->start();
    return handle;
}

MPI_Request finished_request() {
    return from_bits<MPI_Request>(HandleTable::finished_request);
}

Ref<Request> persistent_send(const Buffer& message, int destination, int tag, Communicator& comm, SendMode mode) {
    if (!has_destination(comm, destination, tag))
        return make<Request>(&comm, Request::Life::persistent);
    return make<SendRequest>(comm, comm.envelope(destination, tag), message, mode, Request::Life::persistent);
}

} // namespace

[[gnu::always_inline]] inline bool Send_fast_path(const void* buf, Count count, MPI_Datatype type, int destination,
                                                  int tag, MPI_Comm handle, bool in_a_burst = false) {
    const std::uint64_t bytes = plain_bytes(buf, count, type);
    if (bytes == 0 || bytes > FastPath::short_limit || tag < 0) [[unlikely]]
        return false;
    const Communicator* comm = find(handle);
    FastConnection* connection = comm ? comm->routes.connection_to(destination) : nullptr;
    if (!connection) [[unlikely]]
        return false;
    return connection->try_send_short(comm->routes.header(tag, bytes), buf, in_a_burst);
}

[[gnu::always_inline]] inline bool Isend_fast_path(const void* buf, Count count, MPI_Datatype type, int destination,
                                                   int tag, MPI_Comm comm, MPI_Request* request) {
    if (!request || !Send_fast_path(buf, count, type, destination, tag, comm, /*in_a_burst=*/true))
        return false;
    *request = finished_request();
    return true;
}

[[gnu::always_inline]] inline void Send(const void* buf, Count count, TypeArgument type, int destination, int tag,
                                        const Communicator& comm) {
    const Buffer message = checked_message(buf, count, type, "buf");
    if (!has_destination(comm, destination, tag))
        fail_if_revoked(comm);
    else if (!try_send_fast(comm.envelope(destination, tag), message))
        send_and_wait<SendMode::standard>(buf, count, *message.type, destination, tag, comm);
}

void Ssend(const void* buf, Count count, TypeArgument type, int destination, int tag, const Communicator& comm) {
    const Buffer message = checked_message(buf, count, type, "buf");
    if (has_destination(comm, destination, tag))
        send_and_wait<SendMode::synchronous>(buf, count, *message.type, destination, tag, comm);
    else
        fail_if_revoked(comm);
}

void Rsend(const void* buf, Count count, TypeArgument type, int destination, int tag, const Communicator& comm) {
    Send(buf, count, type, destination, tag, comm);
}

[[gnu::always_inline]] inline void Isend(const void* buf, Count count, TypeArgument type, int destination, int tag,
                                         Communicator& comm, MPI_Request& request) {
    const Buffer message = checked_message(buf, count, type, "buf");
    if (!has_destination(comm, destination, tag) ||
        try_send_fast(comm.envelope(destination, tag), message, /*in_a_burst=*/true))
        request = finished_request();
    else
        request = start_request<SendMode::nonblocking>(buf, count, *message.type, destination, tag, comm);
}

void Issend(const void* buf, Count count, TypeArgument type, int destination, int tag, Communicator& comm,
            MPI_Request& request) {
    const Buffer message = checked_message(buf, count, type, "buf");
    if (!has_destination(comm, destination, tag))
        request = finished_request();
    else
        request = start_request<SendMode::synchronous>(buf, count, *message.type, destination, tag, comm);
}

void Irsend(const void* buf, Count count, TypeArgument type, int destination, int tag, Communicator& comm,
            MPI_Request& request) {
    Isend(buf, count, type, destination, tag, comm, request);
}

void Send_init(const void* buf, Count count, TypeArgument type, int destination, int tag, Communicator& comm,
               MPI_Request& request) {
    store_handle(request, persistent_send(checked_message(buf, count, type, "buf"), destination, tag, comm,
                                          SendMode::nonblocking));
}

void Ssend_init(const void* buf, Count count, TypeArgument type, int destination, int tag, Communicator& comm,
                MPI_Request& request) {
    const Buffer message = checked_message(buf, count, type, "buf");
    store_handle(request, persistent_send(message, destination, tag, comm, SendMode::synchronous));
}

void Rsend_init(const void* buf, Count count, TypeArgument type, int destination, int tag, Communicator& comm,
                MPI_Request& request) {
    Send_init(buf, count, type, destination, tag, comm, request);
}

} // namespace cohort::api

#include "send.inc"
