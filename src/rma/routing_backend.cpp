#include "rma/routing_backend.hpp"

#include "engine/engine.hpp"
#include "registry/settings.hpp"
#include "rma/device_atomics.hpp"

#include <array>

namespace cohort::rma {
namespace {

// The kernel pins the target's pages anew for each run of bytes, whereas a message packs all runs into one stream.

/// Roughly what the kernel takes for a run, besides the copy.
constexpr Nanoseconds time_per_run = 400;
/// From this length on, single copy is about as fast as messages to a target that is inside MPI, or faster.
constexpr Count long_run_bytes = 16 * kibibyte;
/// Up to this many runs cost the kernel little more than the round trips of a probe and a flush.
constexpr Count few_runs = 16;

} // namespace

RoutingBackend::RoutingBackend(Communicator& comm, HostMemory memory, Count own_bytes, Dynamic dynamic,
                               const std::vector<SingleCopyOrigin::Target>& single_copy_targets, Exposure exposure)
    : members_(comm.local.processes), dynamic_(dynamic), shared_memory_(comm.local, std::move(memory)),
      locks_(shared_memory_.locks()), single_copy_(locks_, single_copy_targets),
      rdma_(comm.local, std::move(exposure), deferred_errors),
      messages_(comm, dynamic.attached != nullptr, deferred_errors),
      target_handler_(comm, locks_,
                      {shared_memory_.own_base(), own_bytes, dynamic.attached, shared_memory_.is_shared_memory(),
                       &rdma_.exposure()}) {}

/// Memory that this process has not attached is left to its target handler, which reports it as it does to any origin.
bool RoutingBackend::is_mapped(const TargetBuffer& target_buffer) const {
    return shared_memory_.maps(target_buffer.rank) &&
           (!dynamic_.attached || dynamic_.attached->contains(target_buffer.from(MPI_BOTTOM)));
}

void RoutingBackend::put(const TargetBuffer& target_buffer, const Buffer& data, Request* request) {
    if (is_mapped(target_buffer))
        shared_memory_.put(target_buffer, data, request);
    else
        transfer(Direction::write, target_buffer, data, request);
}

void RoutingBackend::get(const TargetBuffer& target_buffer, const Buffer& into, Request* request) {
    if (is_mapped(target_buffer))
        shared_memory_.get(target_buffer, into, request);
    else
        transfer(Direction::read, target_buffer, into, request);
}

void RoutingBackend::update(const TargetBuffer& target_buffer, const Update& update, Request* request) {
    const bool has_region = rdma_.has_region(target_buffer.rank);
    if (is_mapped(target_buffer) && !(has_region && is_reserved_for(*rdma_.exposure().device, *target_buffer.type)))
        shared_memory_.update(target_buffer, update, request);
    else if (has_region)
        update_remotely(target_buffer, update, request);
    else
        messages_.update(target_buffer, update, request);
}

void RoutingBackend::update_remotely(const TargetBuffer& target_buffer, const Update& update, Request* request) {
    // While this thread waits for the target's address or for earlier updates, another may free the types.
    const std::array<Ref<const Datatype>, 3> kept{target_buffer.type, update.operand ? update.operand->type : nullptr,
                                                  update.result ? update.result->type : nullptr};
    if (!messages_.has_operations_under_way(target_buffer.rank) && rdma_.try_update(target_buffer, update, request))
        return;
    rdma_.await_updates(target_buffer.rank);
    messages_.update(target_buffer, update, request);
}

void RoutingBackend::transfer(Direction direction, const TargetBuffer& target_buffer, const Buffer& own,
                              Request* request) {
    // While this thread waits for the target's address or for the answer to a probe, another may free the types.
    const std::array<Ref<const Datatype>, 2> kept{target_buffer.type, own.type};
    if (!single_copy_.reaches(target_buffer.rank, direction)) {
        if (!rdma_.has_region(target_buffer.rank) || !rdma_.try_transfer(direction, target_buffer, own, request))
            send(direction, target_buffer, own, request);
        return;
    }
    const Count bytes = direction == Direction::write ? own.bytes() : target_buffer.bytes();
    if (prefers_messages(target_buffer) ||
        !single_copy_.try_transfer(direction, target_buffer, own, bytes, /*may_queue=*/!request))
        send(direction, target_buffer, own, request);
    send_refused_copies();
}

/// Whether the target is waiting in MPI. If it leaves before it has seen a message, its progress thread steps in;
/// this process's setting stands for the job's.
bool RoutingBackend::is_waiting(int rank) const {
    Connection* connection = engine().processes.peer(members_[rank]).if_connected();
    return settings().async_progress && connection && connection->medium == Connection::Medium::memory &&
           connection->peer_is_waiting();
}

/// Short runs go faster in messages, but only a target that takes part can be counted on to handle those. A passive one
/// that is not waiting gets half the time that the kernel would need to show that it does.
bool RoutingBackend::prefers_messages(const TargetBuffer& target_buffer) {
    const Count runs = count_runs(target_buffer.from(nullptr));
    if (target_buffer.bytes() / long_run_bytes >= runs)
        return false;
    if (has_active_targets || is_waiting(target_buffer.rank))
        return true;
    constexpr Count most_runs_worth_waiting_for = 10 * millisecond / time_per_run;
    return runs > few_runs &&
           messages_.probe(target_buffer.rank, std::min(runs / 2, most_runs_worth_waiting_for) * time_per_run);
}

void RoutingBackend::send(Direction direction, const TargetBuffer& target_buffer, const Buffer& own, Request* request) {
    if (direction == Direction::write)
        messages_.put(target_buffer, own, request);
    else
        messages_.get(target_buffer, own, request);
}

/// One at a time, so that another thread's flush finds each either still refused or sent.
void RoutingBackend::send_refused_copies() {
    static_assert(SingleCopyOrigin::Copy::longest_inline <= OperationMessage::longest_inline,
                  "a message must take the data along too, since the copy goes away");
    while (const std::optional<SingleCopyOrigin::Copy> copy = single_copy_.take_refused())
        send(copy->direction, copy->target_buffer(), copy->own_buffer(), nullptr);
}

/// Afterwards only operations by messages and by RDMA are left.
void RoutingBackend::complete_direct_operations(int rank) {
    single_copy_.flush(rank);
    std::atomic_thread_fence(std::memory_order_seq_cst); // Keeps their stores, the kernel's too, before later loads.
    send_refused_copies();
}

void RoutingBackend::lock(int rank, LockMode mode) {
    if (rank == all_targets)
        lock_all();
    else if (locks_.has(rank))
        shared_memory_.lock(rank, mode);
    else if (!messages_.lock(rank, mode))
        throw has_failed(rank) ? Error(engine().processes.peer(members_[rank]).error()) : lost_lock();
}

/// To wait for one lock while holding that of a higher rank could deadlock with others that do the reverse. So this
/// tries all remote locks at once, which mostly succeeds in one round trip, and from the first refusal of any lock on
/// goes rank by rank.
void RoutingBackend::lock_all() {
    for (int rank = 0; rank < members_.size(); ++rank)
        if (!locks_.has(rank) && !has_failed(rank))
            messages_.start_try_lock(rank);
    messages_.await_operations(all_targets);

    const auto obtains = [&](int rank) {
        return locks_.has(rank) ? locks_.try_acquire(locks_.of(rank).epoch, LockMode::shared)
                                : has_failed(rank) || messages_.has_locked(rank);
    };
    int first_refused = 0;
    while (first_refused < members_.size() && obtains(first_refused))
        ++first_refused;
    for (int rank = first_refused; rank < members_.size(); ++rank)
        messages_.start_unlock(rank, LockMode::shared);
    for (int rank = first_refused; rank < members_.size(); ++rank) {
        if (runs_without_fault([&] { lock(rank, LockMode::shared); }) || (!locks_.has(rank) && has_failed(rank)))
            continue;
        while (rank-- > 0)
            unlock(rank, LockMode::shared);
        throw lost_lock();
    }
}

void RoutingBackend::unlock(int rank, LockMode mode) {
    complete_direct_operations(rank);
    rdma_.await_operations(rank, CompletionScope::remote);
    messages_.start_unlock(rank, mode);
    messages_.start_flush(rank);
    messages_.await_operations(rank);
    if (rank == all_targets || locks_.has(rank))
        shared_memory_.unlock(rank, mode);
    poll();
}

void RoutingBackend::flush(int rank, CompletionScope scope) {
    if (scope == CompletionScope::local && single_copy_.has_only_inline_puts()) {
        send_refused_copies(); // Progress would empty the queues, and cost a stream of puts a system call each.
    } else {
        complete_direct_operations(rank);
        if (scope == CompletionScope::remote)
            messages_.start_flush(rank);
        progress_or_yield();
    }
    rdma_.await_operations(rank, scope);
    messages_.await_operations(rank);
}

void RoutingBackend::poll() {
    progress_or_yield();
    send_refused_copies();
}

void RoutingBackend::publish_regions() {
    if (!dynamic_.published)
        return;
    const auto publish = [&] {
        const HostLocks::Held held = locks_.hold(locks_.own().regions, LockMode::exclusive);
        dynamic_.attached->publish(*dynamic_.published);
    };
    if (!runs_without_fault(publish)) // No origin gets a lock that is lost, so all of them turn to messages.
        locks_.await_live_holders(locks_.own().regions);
}

} // namespace cohort::rma
