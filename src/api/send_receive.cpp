/// A send and a receive in one call.
#include "api/entry.hpp"
#include "api/point_to_point.hpp"
#include "p2p/operations.hpp"
#include "p2p/receive.hpp"
#include "p2p/request.hpp"
#include "p2p/send.hpp"

namespace cohort::api {
namespace {

struct Exchange {
    Communicator& comm;
    Buffer message;
    int destination;
    int send_tag;
    Buffer buffer;
    int source;
    int receive_tag;

    void start(Completion& completion, MPI_Status* status, CallMode mode) const {
        const bool receives = has_source(comm, source, receive_tag);
        if (has_destination(comm, destination, send_tag)) {
            const Envelope envelope = comm.envelope(destination, send_tag);
            if (!try_send_fast(envelope, message))
                start_send(envelope, message, completion);
        }
        const Pattern pattern{source, receive_tag};
        if (!receives)
            describe_no_message(status);
        else if (!try_receive_fast(comm.context.user, pattern, buffer, status, mode == CallMode::blocking))
            start_receive(comm.context.user, pattern, buffer, completion, status);
    }

    void run(MPI_Status* status) const {
        const Ref<Communicator> kept = &comm; // Another thread may free it meanwhile.
        const Waiting waiting;
        ScopedCompletion completion;
        start(completion, status, CallMode::blocking);
        wait_for(completion);
    }
};

struct ExchangeRequest final : Request {
    ExchangeRequest(Communicator& comm, Scratch copy) : Request(&comm), outgoing(std::move(copy)) {}
    bool peer_depends_on_it() const override { return true; }

    Scratch outgoing;
};

/// `outgoing` is kept for as long as the request.
void start_request(const Exchange& exchange, Scratch outgoing, MPI_Request& result) {
    const Ref<Request> request = make<ExchangeRequest>(exchange.comm, std::move(outgoing));
    try {
        exchange.start(request->completion, &request->status, CallMode::nonblocking);
        store_handle(result, request);
    } catch (const std::exception&) {
        if (!request->completion.is_done())
            cancel_and_wait(request->completion);
        throw;
    }
}

} // namespace

void Sendrecv(const void* sendbuf, Count sendcount, TypeArgument sendtype, int destination, int send_tag, void* recvbuf,
              Count recvcount, TypeArgument recvtype, int source, int receive_tag, Communicator& comm,
              MPI_Status* status) {
    const Buffer message = checked_message(sendbuf, sendcount, sendtype, "sendbuf");
    const Buffer buffer = checked_message(recvbuf, recvcount, recvtype, "recvbuf");
    Exchange{comm, message, destination, send_tag, buffer, source, receive_tag}.run(status);
}

void Isendrecv(const void* sendbuf, Count sendcount, TypeArgument sendtype, int destination, int send_tag,
               void* recvbuf, Count recvcount, TypeArgument recvtype, int source, int receive_tag, Communicator& comm,
               MPI_Request& request) {
    const Buffer message = checked_message(sendbuf, sendcount, sendtype, "sendbuf");
    const Buffer buffer = checked_message(recvbuf, recvcount, recvtype, "recvbuf");
    const Exchange exchange{comm, message, destination, send_tag, buffer, source, receive_tag};
    start_request(exchange, Scratch(), request);
}

void Sendrecv_replace(void* buf, Count count, TypeArgument type, int destination, int send_tag, int source,
                      int receive_tag, Communicator& comm, MPI_Status* status) {
    const Buffer buffer = checked_message(buf, count, type, "buf");
    const Scratch outgoing = packed_copy(buffer);
    Exchange{comm, outgoing.buffer(), destination, send_tag, buffer, source, receive_tag}.run(status);
}

void Isendrecv_replace(void* buf, Count count, TypeArgument type, int destination, int send_tag, int source,
                       int receive_tag, Communicator& comm, MPI_Request& request) {
    const Buffer buffer = checked_message(buf, count, type, "buf");
    Scratch outgoing = packed_copy(buffer);
    const Exchange exchange{comm, outgoing.buffer(), destination, send_tag, buffer, source, receive_tag};
    start_request(exchange, std::move(outgoing), request);
}

} // namespace cohort::api

#include "send_receive.inc"
