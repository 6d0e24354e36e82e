#include "progress/transfer.hpp"

namespace {

/// A message's bytes at a stride, with zeros between them.
Bytes spread(const Bytes& bytes, int stride) {
    Bytes memory(bytes.size() * stride);
    for (std::size_t index = 0; index < bytes.size(); ++index)
        memory[index * stride] = bytes[index];
    return memory;
}

/// One end of a transfer.
class End {
public:
    End(const Transfer& transfer, int seed)
        : transfer_(transfer), is_sender_(rank_in(transfer.comm) == transfer.sender),
          stride_(is_sender_ ? transfer.send_stride : transfer.receive_stride),
          expected_(spread(pattern(transfer.bytes, seed), stride_)),
          memory_(is_sender_ ? expected_ : Bytes(expected_.size())) {}

    bool starts_first() const { return is_sender_ != transfer_.receives_first; }
    bool is_away() const { return is_own_end(transfer_.away, is_sender_); }

    void start() {
        const OwnedType gapped = every_second(transfer_.bytes, MPI_BYTE);
        const auto call = [&](auto function, int peer) {
            function(memory_.data(), stride_ == 1 ? transfer_.bytes : 1, stride_ == 1 ? MPI_BYTE : MPI_Datatype{gapped},
                     peer, 0, transfer_.comm, &request_);
        };
        if (is_sender_)
            call(transfer_.start_send, transfer_.receiver);
        else
            call(transfer_.is_persistent ? MPI_Recv_init : MPI_Irecv,
                 transfer_.from_any_source ? MPI_ANY_SOURCE : transfer_.sender);
        if (transfer_.is_persistent)
            MPI_Start(&request_);
    }

    void watch() const {
        if (!is_sender_)
            REQUIRE(arrives_unattended(memory_.data(), expected_.data(), memory_.size()));
    }

    void finish() {
        for (int is_done = 0; transfer_.polls && !is_done;)
            MPI_Test(&request_, &is_done, MPI_STATUS_IGNORE);
        MPI_Wait(&request_, MPI_STATUS_IGNORE);
        if (is_sender_ && (transfer_.start_send == MPI_Ibsend || transfer_.start_send == MPI_Bsend_init))
            MPI_Buffer_flush(); // The request says only that the message has been copied.
        if (transfer_.is_persistent)
            MPI_Request_free(&request_);
        CHECK((memory_ == expected_));
    }

private:
    const Transfer& transfer_;
    bool is_sender_;
    int stride_;
    Bytes expected_;
    Bytes memory_;
    MPI_Request request_ = MPI_REQUEST_NULL;
};

} // namespace

void Transfer::run() const {
    static int transfers = 0;
    const int seed = ++transfers;
    CAPTURE(away, bytes, is_persistent, send_stride, receive_stride, receives_first, sender, receiver);
    if (const int rank = rank_in(comm); rank != sender && rank != receiver) {
        meet();
        finish_without(false, [] {});
        return;
    }

    End end(*this, seed);
    if (end.starts_first())
        end.start();
    meet();
    if (!end.starts_first())
        end.start();
    if (away == Away::both)
        end.watch();
    finish_without(end.is_away(), [&] { end.finish(); });
}
