/// Buffered sends, and the buffers of a communicator, a session and the process, which are tried in that order.
#include "api/entry.hpp"
#include "api/point_to_point.hpp"
#include "p2p/send_buffer.hpp"
#include "progress/wait.hpp"

namespace cohort::api {
namespace {

Ref<SendBuffer>& process_buffer() {
    static auto& buffer = *new Ref<SendBuffer>; // Outlives the program's exit handlers.
    return buffer;
}

void send_buffered(const Buffer& message, int destination, int tag, Communicator& comm) {
    if (!has_destination(comm, destination, tag))
        return;
    for (SendBuffer* buffer : {comm.send_buffer.get(), comm.session->send_buffer.get(), process_buffer().get()})
        if (buffer)
            return buffer->send(comm.envelope(destination, tag), message, comm);
    fail(MPI_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");
}

/// For a request, which reports a fault when it completes and not when it starts.
void send_buffered(const Buffer& message, int destination, int tag, Communicator& comm, Completion& completion) try {
    send_buffered(message, destination, tag, comm);
} catch (Error& error) {
    if (!error.is_fault())
        throw;
    completion.record(std::move(error));
}

class PersistentBufferedSend final : public Request {
public:
    PersistentBufferedSend(const Buffer& message, int destination, int tag, Communicator& comm)
        : Request(&comm, Life::persistent), comm_(comm), message_(message), type_(message.type),
          destination_(destination), tag_(tag) {
        has_destination(comm, destination, tag);
    }

    void start() override { send_buffered(message_, destination_, tag_, comm_, completion); }

private:
    Communicator& comm_;
    Buffer message_;
    Ref<const Datatype> type_;
    int destination_;
    int tag_;
};

void attach(Ref<SendBuffer>& slot, void* address, Count size) {
    if (slot)
        fail(MPI_ERR_BUFFER, "a buffer is attached already; detach it first");
    if (address == MPI_BUFFER_AUTOMATIC)
        size = 0;
    if (not_negative(size, "size", MPI_ERR_ARG) > 0 && !address)
        fail(MPI_ERR_BUFFER, "buffer is a null pointer, but should hold {} bytes", size);
    slot = make<SendBuffer>(address, size);
}

Ref<Request> start_flush(const Ref<SendBuffer>& buffer, ErrorHandlerOwner* owner) {
    Ref<Request> request = make<Request>(owner);
    if (buffer)
        buffer->flush(*request);
    return request;
}

void flush(const Ref<SendBuffer>& buffer) {
    wait_for(start_flush(buffer, nullptr)->completion);
}

void detach(Ref<SendBuffer>& slot, void* address_out, CountOutput size) {
    void*& address = address_output(address_out, "buffer_addr");
    if (slot && !size.can_hold(slot->size))
        fail(MPI_ERR_VALUE_TOO_LARGE, "the buffer has {} bytes, which only the large-count call can return",
             slot->size);
    const Ref<SendBuffer> buffer = std::exchange(slot, nullptr);
    flush(buffer);
    address = buffer ? buffer->address : nullptr;
    size.set(buffer ? buffer->size : 0);
}

} // namespace

void Bsend(const void* buf, Count count, TypeArgument type, int destination, int tag, Communicator& comm) {
    send_buffered(checked_message(buf, count, type, "buf"), destination, tag, comm);
}

void Ibsend(const void* buf, Count count, TypeArgument type, int destination, int tag, Communicator& comm,
            MPI_Request& request) {
    const Ref<Request> sent = make<Request>(&comm);
    send_buffered(checked_message(buf, count, type, "buf"), destination, tag, comm, sent->completion);
    store_handle(request, sent);
}

void Bsend_init(const void* buf, Count count, TypeArgument type, int destination, int tag, Communicator& comm,
                MPI_Request& request) {
    store_handle(request,
                 make<PersistentBufferedSend>(checked_message(buf, count, type, "buf"), destination, tag, comm));
}

void Buffer_attach(void* buffer, Count size) {
    attach(process_buffer(), buffer, size);
}

void Buffer_detach(void* address, CountOutput size) {
    detach(process_buffer(), address, size);
}

void Buffer_flush() {
    flush(process_buffer());
}

void Buffer_iflush(MPI_Request& request) {
    store_handle(request, start_flush(process_buffer(), nullptr));
}

void Comm_attach_buffer(Communicator& comm, void* buffer, Count size) {
    attach(comm.send_buffer, buffer, size);
}

void Comm_detach_buffer(Communicator& comm, void* address, CountOutput size) {
    detach(comm.send_buffer, address, size);
}

void Comm_flush_buffer(Communicator& comm) {
    flush(comm.send_buffer);
}

void Comm_iflush_buffer(Communicator& comm, MPI_Request& request) {
    store_handle(request, start_flush(comm.send_buffer, &comm));
}

void Session_attach_buffer(Session& session, void* buffer, Count size) {
    attach(session.send_buffer, buffer, size);
}

void Session_detach_buffer(Session& session, void* address, CountOutput size) {
    detach(session.send_buffer, address, size);
}

void Session_flush_buffer(Session& session) {
    flush(session.send_buffer);
}

void Session_iflush_buffer(Session& session, MPI_Request& request) {
    store_handle(request, start_flush(session.send_buffer, &session));
}

} // namespace cohort::api

#include "buffered_send.inc"
