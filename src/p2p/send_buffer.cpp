#include "p2p/send_buffer.hpp"

#include "p2p/send.hpp"
#include "progress/wait.hpp"

#include <vector>

namespace cohort {

/// A message in the buffer: a send whose request nobody holds.
class SendBuffer::Copy final : public Request, public Hook<> {
public:
    Copy(SendBuffer& buffer, const Buffer& message, ErrorHandlerOwner& comm)
        : Request(&comm), data(packed_copy(message)), buffer_(&buffer) {
        buffer.copies_.push_back(*this);
        buffer.used_ += message.bytes();
    }

    void dispose() override {
        unlink();
        buffer_->used_ -= data.buffer().bytes();
        for (const Ref<Request>& flush : flushes)
            flush->completion.finish();
    }
    bool peer_depends_on_it() const override { return true; }

    const Scratch data;
    std::vector<Ref<Request>> flushes;

private:
    Ref<SendBuffer> buffer_;
};

void SendBuffer::send(const Envelope& envelope, const Buffer& message, ErrorHandlerOwner& owner) {
    const Ref<SendBuffer> kept = this; // Another thread may detach it during progress.
    const auto fits = [&] { return address == MPI_BUFFER_AUTOMATIC || message.bytes() <= size - used_; };
    while (!fits() && progress()) {
    }
    if (!fits())
        fail(MPI_ERR_BUFFER, "the message has {} bytes, but only {} of the attached buffer's {} are free",
             message.bytes(), size - used_, size);
    if (try_send_fast(envelope, message))
        return;

    const Ref<Copy> copy = make<Copy>(*this, message, owner);
    start_send(envelope, copy->data.buffer(), copy->completion, SendMode::buffered);
    if (!copy->completion.is_done())
        return copy->abandon();
    copy->dispose();
    copy->completion.throw_if_failed();
}

void SendBuffer::flush(Request& request) {
    for (Copy& copy : copies_) {
        copy.flushes.emplace_back(&request);
        request.completion.expect();
    }
}

} // namespace cohort
