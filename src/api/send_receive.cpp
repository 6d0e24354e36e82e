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

    /// Checks the arguments and starts the send. Returns whether there is a receive.
    bool start_sending(Completion& completion) const {
        const bool receives = has_source(comm, source, receive_tag);
        if (has_destination(comm, destination, send_tag)) {
            const Envelope envelope = comm.envelope(destination, send_tag);
            if (!try_send_fast(envelope, message))
                start_send(envelope, message, completion);
        }
        return receives;
    }

    void start(Completion& completion, MPI_Status* status, CallMode mode) const {
        if (!start_sending(completion))
            describe_no_message(status);
        else if (!try_receive_fast(comm.context.user, pattern(), buffer, status, mode == CallMode::blocking))
            start_receive(comm.context.user, pattern(), buffer, completion, status);
    }

    void run(MPI_Status* status) const {
        const Ref<Communicator> kept = &comm; // Another thread may free it meanwhile.
        const Waiting waiting;
        ScopedCompletion completion;
        if (needs_lasting_receive()) [[unlikely]]
            return run_with_lasting_receive(completion, status);
        start(completion, status, CallMode::blocking);
        wait_for(completion);
    }

    Pattern pattern() const { return {source, receive_tag}; }

    /// A failure ends every member's wildcard at once, which would leave a ring of them waiting for their sends.
    bool needs_lasting_receive() const { return source == MPI_ANY_SOURCE && settings().fault_tolerance; }

    void run_with_lasting_receive(Completion& sent, MPI_Status* status) const {
        start_sending(sent);
        std::optional<LastingReceive> lasting;
        ScopedCompletion received; // It ends the receive before that is destroyed.
        Receive& receive = lasting.emplace(&comm.context.user, pattern(), buffer, received, status);
        receive.start();
        wait_until([&] { return sent.is_done() && (received.is_done() || receive.pending_failure()); });
        if (!received.is_done())
            receive.fail(*receive.pending_failure());
        sent.throw_if_failed();
        received.throw_if_failed();
    }
};

struct ExchangeRequest final : Request {
    ExchangeRequest(Communicator& comm, Scratch copy) : Request(&comm), outgoing(std::move(copy)) {}
    bool peer_depends_on_it() const override { return true; }
    void cancel() override {
        if (pending_failure())
            lasting->cancel();
    }
    const Error* pending_failure() const override { return lasting ? lasting->pending_failure() : nullptr; }

    Scratch outgoing;
    std::unique_ptr<LastingReceive> lasting;
};

/// `outgoing` is kept for as long as the request.
void start_request(const Exchange& exchange, Scratch outgoing, MPI_Request& result) {
    const Ref<ExchangeRequest> request = make<ExchangeRequest>(exchange.comm, std::move(outgoing));
    try {
        if (exchange.needs_lasting_receive()) {
            exchange.start_sending(request->completion);
            request->lasting = std::make_unique<LastingReceive>(&exchange.comm.context.user, exchange.pattern(),
                                                                exchange.buffer, request->completion, &request->status);
            request->lasting->start();
        } else {
            exchange.start(request->completion, &request->status, CallMode::nonblocking);
        }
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
