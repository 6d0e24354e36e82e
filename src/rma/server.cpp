#include "rma/server.hpp"

#include "datatype/serialize.hpp"
#include "p2p/receive.hpp"
#include "rma/atomics.hpp"
#include "runtime/abort.hpp"

namespace cohort::rma {

Server::Server(Communicator& comm, void* base, Count bytes, const Regions* attached)
    : comm_(comm), base_(base), bytes_(bytes), attached_(attached) {
    Listener& listener = listeners_.emplace_back();
    listener.task = welcome_origins(listener);
    listener.task.start(running_);
}

void Server::stop() {
    stopping_ = true;
    for (Listener& listener : listeners_)
        if (!listener.arrival.is_done())
            listener.posted->cancel();
    wait_for(running_);
}

Awaiting Server::listen(Listener& listener, const Pattern& pattern, const Buffer& into, MPI_Status* status) {
    if (!stopping_)
        listener.posted = start_receive(comm_.context.user, pattern, into, listener.arrival, status);
    return Awaiting(&listener.arrival);
}

// No call could return an error of the next two, and the origin would wait for ever. So it ends the job.

Task Server::welcome_origins(Listener& listener) try {
    while (true) {
        MPI_Status greeting = empty_status;
        co_await listen(listener, {MPI_ANY_SOURCE, greeting_tag}, no_data(), &greeting);
        if (stopping_)
            co_return;
        Listener& personal = listeners_.emplace_back();
        personal.task = serve(personal, greeting.MPI_SOURCE);
        personal.task.start(running_);
    }
} catch (const std::exception&) {
    abort_job_over_exception();
}

Task Server::serve(Listener& listener, int origin) try {
    Order order;
    for (Count order_number = 0;; ++order_number) {
        co_await listen(listener, {origin, order_tag}, order.message(Order::longest_inline), nullptr);
        if (stopping_)
            co_return;
        const Exchange exchange(comm_, Role::target, origin, order_number);
        switch (order.head.action) {
        case Action::lock: co_await acquire(LockMode{order.head.op_or_mode}); break;
        case Action::try_lock: co_await try_acquire_shared(exchange); continue;
        case Action::unlock: release(LockMode{order.head.op_or_mode}); break;
        case Action::flush: break;
        default: co_await transfer(order, exchange); continue;
        }
        co_await exchange.send(no_data());
    }
} catch (const std::exception&) {
    abort_job_over_exception();
}

Task Server::transfer(const Order& order, const Exchange& exchange) {
    const Order::Head& head = order.head;
    Ref<const Datatype> type;
    if (head.description_bytes == 0) {
        type = &order.named_type();
    } else {
        std::vector<std::byte> description(head.description_bytes);
        co_await exchange.receive(bytes_at(description.data(), head.description_bytes));
        type = deserialize(description);
    }
    const Buffer target = order.target(*type, base_, bytes_);

    if (attached_) {
        const bool is_attached = attached_->hold(target);
        co_await exchange.send(bytes_at(&is_attached, sizeof is_attached));
        if (!is_attached)
            co_return;
    }

    if (head.action == Action::get)
        co_await exchange.send(target);
    else if (head.action != Action::put)
        co_await update(order, exchange, target);
    else if (order.has_inline_data())
        unpack(target, 0, order.data.data(), head.bytes);
    else
        co_await exchange.receive(target);
}

Task Server::update(const Order& order, const Exchange& exchange, Buffer target) {
    const Order::Head& head = order.head;
    auto* const op = reinterpret_cast<MPI_Op>(std::uintptr_t{head.op_or_mode});
    const bool operand_follows = op != MPI_NO_OP && !order.has_inline_data();
    const bool fetches = head.action != Action::accumulate;
    const Count chunk = std::min(head.bytes, chunk_bytes(*target.type));
    const Scratch operand(operand_follows ? chunk : 0, byte_type());
    const Scratch result(fetches ? chunk : 0, byte_type());

    PackedUpdate packed{&order.op(), nullptr, fetches ? result.buffer().data() : nullptr, nullptr};
    if (op != MPI_NO_OP)
        packed.operand = operand_follows ? operand.buffer().data() : order.data.data();
    if (head.action == Action::compare_and_swap)
        packed.expected = order.data.data() + head.bytes;

    for (Count offset = 0; offset < head.bytes; offset += chunk) {
        const Count bytes = std::min(chunk, head.bytes - offset);
        if (operand_follows)
            co_await exchange.receive(operand.buffer());
        update_exclusively(target, offset, bytes, packed);
        if (fetches)
            co_await exchange.send(result.buffer().slice(0, bytes));
    }
}

Task Server::acquire(LockMode mode) {
    LockWaiter waiter;
    waiter.ticket = lock_.request(mode);
    if (lock_.admits(waiter.ticket))
        co_return;
    waiter.admission.expect();
    lock_waiters_.push_back(waiter);
    co_await Awaiting(&waiter.admission);
}

Task Server::try_acquire_shared(const Exchange& exchange) {
    const bool is_granted = lock_.is_available(LockMode::shared);
    if (is_granted)
        lock_.request(LockMode::shared);
    co_await exchange.send(bytes_at(&is_granted, sizeof is_granted));
}

void Server::release(LockMode mode) {
    lock_.release(mode);
    while (!lock_waiters_.empty() && lock_.admits(lock_waiters_.front().ticket))
        lock_waiters_.pop_front().admission.finish();
}

} // namespace cohort::rma
