#include "rma/target_handler.hpp"

#include "comm/recovery.hpp"
#include "datatype/serialize.hpp"
#include "p2p/receive.hpp"
#include "registry/counters.hpp"
#include "rma/device_atomics.hpp"
#include "runtime/abort.hpp"

namespace cohort::rma {

TargetHandler::TargetHandler(Communicator& comm, HostLocks& locks, const Part& part)
    : comm_(comm), locks_(locks), part_(part) {
    Listener& listener = listeners_.emplace_back();
    listener.task = accept_origins(listener);
    listener.task.start(running_);
}

void TargetHandler::stop() {
    stopping_ = true;
    for (Listener& listener : listeners_)
        if (!listener.arrival.is_done())
            listener.posted->cancel();
    wait_for(running_);
}

Awaiting TargetHandler::listen(Listener& listener, const Pattern& pattern, const Buffer& into, MPI_Status* status) {
    if (!stopping_)
        listener.posted = start_receive(comm_.context.user, pattern, into, listener.arrival, status, Tracking::always);
    return Awaiting(&listener.arrival);
}

// No MPI call could return an error from these two coroutines, and the origin would wait for ever. So any but a fault
// ends the job.

Task TargetHandler::accept_origins(Listener& listener) try {
    while (true) {
        MPI_Status first_contact = empty_status;
        co_await listen(listener, {MPI_ANY_SOURCE, first_contact_tag}, no_data(), &first_contact);
        if (stopping_)
            co_return;
        Listener& per_origin = listeners_.emplace_back();
        per_origin.task = serve(per_origin, first_contact.MPI_SOURCE);
        per_origin.task.start(running_);
    }
} catch (const Error& error) {
    if (!error.is_fault())
        abort_job(error);
} catch (const std::exception&) {
    abort_job_over_exception();
}

Task TargetHandler::serve(Listener& listener, int origin) {
    OperationMessage operation;
    std::optional<LockMode> held;
    try {
        for (Count sequence = 0;; ++sequence) {
            co_await listen(listener, {origin, operation_tag}, operation.as_buffer(OperationMessage::longest_inline),
                            nullptr);
            if (stopping_)
                co_return;

            const Exchange exchange(comm_, Role::target, origin, sequence);
            const LockMode mode{operation.header.op_or_mode};
            switch (operation.header.opcode) {
            case Opcode::lock: co_await lock(exchange, mode, /*may_wait=*/true, held); continue;
            case Opcode::try_lock: co_await lock(exchange, LockMode::shared, /*may_wait=*/false, held); continue;
            case Opcode::unlock:
                held.reset();
                locks_.release(locks_.own().epoch, mode);
                break;
            case Opcode::flush: break;
            default: co_await transfer(operation, exchange); continue;
            }
            co_await exchange.send(no_data());
        }
    } catch (const Error& error) {
        if (!error.is_fault())
            abort_job(error);
        give_up_on(origin, held);
    } catch (const std::exception&) {
        abort_job_over_exception();
    }
}

void TargetHandler::give_up_on(int origin, std::optional<LockMode> held) {
    if (held == LockMode::shared)
        locks_.release(locks_.own().epoch, *held);
    else if (held)
        locks_.lose(locks_.own().epoch);
    // If the origin lives, its update has met a lost lock. The protocol has no answer for that.
    if (!comm_.is_closed && !Recovery::of(comm_).is_absent(origin))
        Recovery::of(comm_).revoke();
}

Task TargetHandler::transfer(const OperationMessage& operation, const Exchange& exchange) {
    const OperationMessage::Header& header = operation.header;
    ++counters.window_operations_served;
    Ref<const Datatype> type;
    if (header.description_bytes == 0) {
        type = &operation.named_type();
    } else {
        std::vector<std::byte> description(header.description_bytes);
        co_await exchange.receive(bytes_at(description.data(), header.description_bytes));
        type = deserialize(description);
    }
    const Buffer target = operation.target(*type, part_.base, part_.bytes);

    // Inline data is stored before anything can suspend this task, and so before the memory can be detached.
    const bool is_attached = !part_.attached || part_.attached->contains(target);
    if (is_attached && header.opcode == Opcode::put && operation.has_inline_data())
        unpack(target, 0, operation.data.data(), header.bytes);
    if (part_.attached)
        co_await exchange.send(bytes_at(&is_attached, sizeof is_attached));
    if (!is_attached)
        co_return;

    if (header.opcode == Opcode::get)
        co_await exchange.send(target);
    else if (header.opcode != Opcode::put)
        co_await update(operation, exchange, target);
    else if (!operation.has_inline_data())
        co_await exchange.receive(target);
}

Task TargetHandler::update(const OperationMessage& operation, const Exchange& exchange, Buffer target) {
    const OperationMessage::Header& header = operation.header;
    auto* const op = reinterpret_cast<MPI_Op>(std::uintptr_t{header.op_or_mode});
    const bool operand_follows = op != MPI_NO_OP && !operation.has_inline_data();
    const bool fetches = header.opcode != Opcode::accumulate;
    const Count chunk = std::min(header.bytes, chunk_bytes(*target.type));
    const Scratch operand(operand_follows ? chunk : 0, byte_type());
    const Scratch result(fetches ? chunk : 0, byte_type());

    PackedUpdate packed{&operation.op(), nullptr, fetches ? result.buffer().data() : nullptr, nullptr};
    if (op != MPI_NO_OP)
        packed.operand = operand_follows ? operand.buffer().data() : operation.data.data();
    if (header.opcode == Opcode::compare_and_swap)
        packed.expected = operation.data.data() + header.bytes;

    const Exposure& exposure = *part_.exposure;
    const bool has_rivals = part_.is_shared || (exposure.own && suits_device_atomics(*target.type));
    const auto apply = has_rivals ? update_shared : update_exclusively;
    const bool needs_device = exposure.own && is_reserved_for(*exposure.device, *target.type);
    const bool needs_lock = part_.is_shared && !needs_device && !is_lock_free(target);
    for (Count offset = 0; offset < header.bytes; offset += chunk) {
        const Count bytes = std::min(chunk, header.bytes - offset);
        if (operand_follows)
            co_await exchange.receive(operand.buffer());
        if (needs_lock) // For one chunk, so that this host's origins never wait for the network.
            co_await locks_.acquire_in_background(locks_.own().updates, LockMode::exclusive);
        if (needs_device)
            co_await update_through(*exposure.device, exposure.own->remote, target, offset, bytes, packed);
        else
            apply(target, offset, bytes, packed);
        if (needs_lock)
            locks_.release(locks_.own().updates, LockMode::exclusive);
        if (fetches)
            co_await exchange.send(result.buffer().slice(0, bytes));
    }
}

Task TargetHandler::lock(const Exchange& exchange, LockMode mode, bool may_wait, std::optional<LockMode>& held) {
    bool is_granted = may_wait || locks_.try_acquire(locks_.own().epoch, mode);
    try {
        if (may_wait)
            co_await locks_.acquire_in_background(locks_.own().epoch, mode);
    } catch (const Error&) { // It is lost.
        is_granted = false;
    }
    if (is_granted)
        held = mode;
    co_await exchange.send(bytes_at(&is_granted, sizeof is_granted));
}

} // namespace cohort::rma
