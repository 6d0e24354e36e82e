#include "rma/message_origin.hpp"

#include "datatype/runs.hpp"
#include "datatype/serialize.hpp"
#include "p2p/send.hpp"
#include "rma/burst_limit.hpp"

#include <optional>

namespace cohort::rma {

/// An RMA operation or a synchronization that has not completed locally.
struct MessageOrigin::Operation : Hook<>, Pooled {
    Operation(MessageOrigin& owner, Task work, Request* counting, bool moves_data)
        : origin(owner), sequence(++owner.launched_count_), task(std::move(work)), request(counting),
          is_transfer(moves_data) {
        origin.pending_transfers_ += is_transfer ? 1 : 0;
        if (request)
            request->completion.expect();
    }

    static void retire(void* argument) {
        const std::unique_ptr<Operation> self(static_cast<Operation*>(argument));
        self->unlink();
        self->origin.pending_transfers_ -= self->is_transfer ? 1 : 0;
        if (const std::unique_ptr<Error> error = self->completion.take_error())
            (self->request ? self->request->completion : self->origin.deferred_errors_).record(std::move(*error));
        if (self->request)
            self->request->completion.finish();
    }

    MessageOrigin& origin;
    Count sequence; ///< Its position among all the operations of this origin.
    Task task;
    Completion completion;
    Ref<Request> request;
    const bool is_transfer;
};

/// A put, a get or an update. It keeps the types, which the program may free as soon as its call returns.
struct MessageOrigin::Transfer {
    struct Data {
        Data(const Buffer& given) : buffer(given), type(given.type) {}
        Buffer buffer;
        Ref<const Datatype> type;
    };

    Transfer(Opcode what, const TargetBuffer& where, Count length)
        : opcode(what), target_buffer(where), target_type(where.type), bytes(length) {}

    /// Fills in `operation`, and `description` if the type needs one. Returns how much inline data there is.
    Count write(OperationMessage& operation, std::vector<std::byte>& description) const;
    Task exchange_chunks(const Exchange& exchange, bool operand_follows) const;
    [[noreturn]] void fail_as_unattached() const;

    Opcode opcode;
    TargetBuffer target_buffer;
    Ref<const Datatype> target_type;
    Count bytes;
    std::optional<Data> outgoing;
    std::optional<Data> incoming;
    const Op* op = nullptr;
    const void* expected = nullptr;
};

Count MessageOrigin::Transfer::write(OperationMessage& operation, std::vector<std::byte>& description) const {
    operation.header = {.offset = target_buffer.offset,
                        .bytes = bytes,
                        .op_or_mode = static_cast<std::uint8_t>(op ? op->handle : 0),
                        .opcode = opcode};
    const Datatype& element = element_of(*target_type);
    if (target_type.get() == &element || (target_type->is_dense() && element.is_dense())) {
        operation.header.offset += target_type->true_lower_bound();
        operation.header.named_type = static_cast<std::uint16_t>(element.handle);
    } else {
        description = serialize(*target_type);
        if (!std::in_range<std::uint32_t>(description.size()))
            fail(MPI_ERR_TYPE, "the target's datatype takes {} bytes to describe, but 4 GiB is the most",
                 description.size());
        operation.header.description_bytes = static_cast<std::uint32_t>(description.size());
    }

    if (!outgoing || !operation.has_inline_data())
        return 0;
    pack(outgoing->buffer, 0, operation.data.data(), bytes);
    if (!expected)
        return bytes;
    std::memcpy(operation.data.data() + bytes, expected, bytes);
    return 2 * bytes;
}

/// Contiguous data travels from and to where it lies. Other data passes through memory for one chunk.
Task MessageOrigin::Transfer::exchange_chunks(const Exchange& exchange, bool operand_follows) const {
    const Count chunk = std::min(bytes, chunk_bytes(*target_type));
    const bool packs = operand_follows && !outgoing->buffer.is_contiguous();
    const bool unpacks = incoming && !incoming->buffer.is_contiguous();
    const Scratch scratch(packs || unpacks ? chunk : 0, byte_type());
    std::byte* const staged = scratch.buffer().data();

    for (Count offset = 0; offset < bytes; offset += chunk) {
        const Count length = std::min(chunk, bytes - offset);
        if (packs)
            pack(outgoing->buffer, offset, staged, length);
        if (operand_follows)
            co_await exchange.send(bytes_at(packs ? staged : outgoing->buffer.data() + offset, length));
        if (incoming)
            co_await exchange.receive(bytes_at(unpacks ? staged : incoming->buffer.data() + offset, length));
        if (unpacks)
            unpack(incoming->buffer, offset, staged, length);
    }
}

void MessageOrigin::Transfer::fail_as_unattached() const {
    const Span span = span_of(target_buffer.offset, target_buffer.count, *target_type);
    fail(MPI_ERR_RMA_RANGE,
         "{} reaches the {} bytes at {:#x} of rank {}, which has not attached them all to the window",
         opcode == Opcode::put   ? "a put"
         : opcode == Opcode::get ? "a get"
                                 : "an accumulate",
         span.end - span.begin, span.begin, target_buffer.rank);
}

void MessageOrigin::put(const TargetBuffer& target_buffer, const Buffer& data, Request* request) {
    Transfer transfer(Opcode::put, target_buffer, data.bytes());
    transfer.outgoing = data;
    start(std::move(transfer), request);
}

void MessageOrigin::get(const TargetBuffer& target_buffer, const Buffer& into, Request* request) {
    Transfer transfer(Opcode::get, target_buffer, target_buffer.bytes());
    transfer.incoming = into;
    start(std::move(transfer), request);
}

void MessageOrigin::update(const TargetBuffer& target_buffer, const Update& update, Request* request) {
    const Opcode fetching = update.expected ? Opcode::compare_and_swap : Opcode::get_accumulate;
    Transfer transfer(update.result ? fetching : Opcode::accumulate, target_buffer, update.bytes(target_buffer));
    if (update.operand)
        transfer.outgoing = *update.operand;
    if (update.result)
        transfer.incoming = *update.result;
    transfer.op = update.op;
    transfer.expected = update.expected;
    start(std::move(transfer), request);
}

bool MessageOrigin::lock(int rank, LockMode mode) {
    start_synchronization(target(rank), Opcode::lock, mode);
    await_operations(rank);
    return has_locked(rank);
}

void MessageOrigin::start_try_lock(int rank) {
    start_synchronization(target(rank), Opcode::try_lock);
}

void MessageOrigin::start_unlock(int rank, LockMode mode) {
    for_targets(rank, [&](Target& locked) {
        if (locked.is_locked)
            start_synchronization(locked, Opcode::unlock, mode);
    });
}

void MessageOrigin::start_flush(int rank) {
    for_targets(rank, [&](Target& written) {
        if (written.has_unconfirmed_writes)
            start_synchronization(written, Opcode::flush);
    });
}

bool MessageOrigin::has_operations_under_way(int rank) const {
    const auto found = targets_.find(rank);
    return found != targets_.end() && (found->second.has_unconfirmed_writes || !found->second.pending.empty());
}

bool MessageOrigin::probe(int rank, Nanoseconds patience) {
    Target& probed = target(rank);
    if (has_operations_under_way(rank))
        return true;
    const Completion& answered = probed.probe_answered;
    if (!answered.is_done())
        progress();
    if (!answered.is_done())
        return false;
    probed.probe = run_synchronization(probed, Opcode::flush, LockMode::shared);
    probed.probe.start(probed.probe_answered);
    const Nanoseconds deadline = now() + patience;
    wait_until([&] { return answered.is_done() || now() > deadline; }, {.longest_sleep = patience});
    return answered.is_done();
}

/// A probe's error is dropped: the peer has failed, which any operation that needs it is told too.
void MessageOrigin::await_probes() {
    for_targets(all_targets, [](const Target& probed) { wait_until([&] { return probed.probe_answered.is_done(); }); });
    wait_until([&] { return first_contacts_.is_done(); });
}

MessageOrigin::Target& MessageOrigin::target(int rank) {
    const auto [entry, is_new] = targets_.try_emplace(rank);
    if (is_new) {
        entry->second.rank = rank;
        // The reply to the first operation implies that this send has completed, so nobody needs to wait for it.
        start_send(comm_.envelope(rank, first_contact_tag), no_data(), first_contacts_);
    }
    return entry->second;
}

template <typename Visit>
void MessageOrigin::for_targets(int rank, const Visit& visit) {
    if (rank == all_targets) {
        for (auto& entry : targets_)
            visit(entry.second);
    } else if (const auto found = targets_.find(rank); found != targets_.end()) {
        visit(found->second);
    }
}

void MessageOrigin::start(Transfer transfer, Request* request) {
    Target& to = target(transfer.target_buffer.rank);
    to.has_unconfirmed_writes |= !transfer.incoming;
    launch(to, run_transfer(to, std::move(transfer)), request, /*is_transfer=*/true);
    limit_burst(pending_transfers_, launched_count_);
}

void MessageOrigin::start_synchronization(Target& target, Opcode opcode, LockMode mode) {
    if (opcode != Opcode::flush)
        target.is_locked = false;
    target.has_unconfirmed_writes = false;
    launch(target, run_synchronization(target, opcode, mode), nullptr, /*is_transfer=*/false);
}

void MessageOrigin::launch(Target& target, Task task, Request* request, bool is_transfer) {
    auto* operation = new Operation(*this, std::move(task), request, is_transfer);
    target.pending.push_back(*operation);
    operation->task.start(operation->completion);
    if (!operation->completion.is_done())
        operation->completion.then(Operation::retire, operation);
    else
        Operation::retire(operation);
}

void MessageOrigin::await_operations(int rank) {
    // Does not wait for operations that other threads start meanwhile, since that might never end.
    const Count newest = launched_count_;
    for_targets(rank, [&](const Target& target) {
        wait_until([&] { return target.pending.empty() || target.pending.front().sequence > newest; });
    });
}

Task MessageOrigin::send_operation(Target& target, Buffer message) {
    Completion sent;
    const Envelope envelope = comm_.envelope(target.rank, operation_tag);
    if (!try_send_fast(envelope, message))
        start_send(envelope, message, sent);
    ++target.sent_operations;
    co_await Awaiting(&sent);
}

Task MessageOrigin::run_synchronization(Target& target, Opcode opcode, LockMode mode) try {
    const Exchange exchange(comm_, Role::origin, target.rank, target.sent_operations);
    const OperationMessage::Header header{.op_or_mode = static_cast<std::uint8_t>(mode), .opcode = opcode};
    co_await send_operation(target, bytes_at(&header, sizeof header));
    const bool locks = opcode == Opcode::lock || opcode == Opcode::try_lock;
    co_await exchange.receive(locks ? bytes_at(&target.is_locked, sizeof(bool)) : no_data());
} catch (const Error& error) {
    if (!error.is_fault() || opcode == Opcode::unlock || opcode == Opcode::flush) // `is_locked` tells of the others.
        throw;
}

Task MessageOrigin::run_transfer(Target& target, Transfer transfer) {
    const Exchange exchange(comm_, Role::origin, target.rank, target.sent_operations);
    OperationMessage operation;
    std::vector<std::byte> description;
    const Count inline_bytes = transfer.write(operation, description);
    co_await send_operation(target, operation.as_buffer(inline_bytes));
    if (!description.empty())
        co_await exchange.send(bytes_at(description.data(), std::ssize(description)));

    if (is_dynamic_) {
        bool is_attached = false;
        co_await exchange.receive(bytes_at(&is_attached, sizeof is_attached));
        if (!is_attached)
            transfer.fail_as_unattached();
    }

    const bool data_follows = transfer.outgoing && !operation.has_inline_data();
    if (transfer.opcode == Opcode::get)
        co_await exchange.receive(transfer.incoming->buffer);
    else if (transfer.opcode == Opcode::put && data_follows)
        co_await exchange.send(transfer.outgoing->buffer);
    else if (data_follows || transfer.incoming)
        co_await transfer.exchange_chunks(exchange, data_follows);
}

} // namespace cohort::rma
