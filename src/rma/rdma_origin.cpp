#include "rma/rdma_origin.hpp"

#include "datatype/runs.hpp"
#include "engine/engine.hpp"
#include "rma/burst_limit.hpp"
#include "rma/device_atomics.hpp"

namespace cohort::rma {
namespace {

// Each run at the target is an access of its own, whereas a message packs them all into one stream.
constexpr Count few_runs = 16;
constexpr Count long_run_bytes = 16 * kibibyte;

/// A put of up to this size takes a copy of its data along, and so is complete at the origin at once.
constexpr Count longest_buffered = 512;
/// An origin buffer with gaps passes through contiguous memory, and is left to messages if it is longer than this.
constexpr Count longest_staged = 256 * kibibyte;

} // namespace

struct RdmaOrigin::Operation : Hook<>, Hook<InUpdates>, Pooled {
    Operation(RdmaOrigin& owner, Target& to, Request* counting)
        : origin(owner), target(to), sequence(++owner.started_count_), request(counting) {
        ++origin.pending_count_;
        if (request)
            request->completion.expect();
    }

    /// Has what arrives at `from`, within `staging`, unpacked into `buffer` at the end.
    void deliver_to(const Buffer& buffer, const std::byte* from, Count bytes) {
        incoming = buffer;
        incoming_type = buffer.type;
        arriving = std::span(from, bytes);
    }

    static void retire(void* argument) {
        const std::unique_ptr<Operation> self(static_cast<Operation*>(argument));
        RdmaOrigin& origin = self->origin;
        List<Operation>::remove(*self);
        --origin.pending_count_;
        if (const std::unique_ptr<Error> error = self->completion.take_error())
            (self->request ? self->request->completion : origin.deferred_errors_).record(std::move(*error));
        else if (self->incoming_type)
            unpack(self->incoming, 0, self->arriving.data(), std::ssize(self->arriving));
        if (self->request)
            self->request->completion.finish();
        if (List<Operation, InUpdates>::contains(*self)) {
            List<Operation, InUpdates>::remove(*self);
            origin.release_updates(self->target);
        }
    }

    RdmaOrigin& origin;
    Target& target;
    const Count sequence; ///< Its position among all the operations of this origin.
    Ref<Request> request;
    Completion completion; ///< Counts its accesses.
    Scratch staging;
    Buffer incoming{};
    Ref<const Datatype> incoming_type;
    std::span<const std::byte> arriving;
    RdmaPath* path = nullptr; ///< For an update, with its one access.
    RdmaAccess atomic{};
};

/// Waits for the peer's address, which it has published long ago, so that no operation needs the target for want of it.
RdmaPath* RdmaOrigin::path_to(int rank) {
    if (rank == own_rank_)
        return &exposure_.device->loopback();
    Peer& peer = engine().processes.peer(processes_[rank]);
    if (!peer.connection())
        wait_until([&] { return peer.connection() || peer.has_failed(); },
                   {.is_external = true, .longest_sleep = millisecond});
    Connection* connection = peer.if_connected();
    RdmaPath* path = connection ? connection->rdma_path() : nullptr;
    return path && path->reaches(exposure_.regions[rank]) ? path : nullptr;
}

RdmaOrigin::Operation& RdmaOrigin::add(int rank, Request* request, bool is_locally_complete) {
    Target& target = targets_[rank];
    target.rank = rank;
    auto& operation = *new Operation(*this, target, is_locally_complete ? nullptr : request);
    (is_locally_complete ? target.locally_complete : target.using_origin_buffers).push_back(operation);
    return operation;
}

bool RdmaOrigin::try_transfer(ipc::Direction direction, const TargetBuffer& target_buffer, const Buffer& own,
                              Request* request) {
    const bool writes = direction == ipc::Direction::write;
    const Count bytes = writes ? own.bytes() : target_buffer.bytes();
    const RemoteRegion& region = exposure_.regions[target_buffer.rank];
    const Buffer remote = target_buffer.from(reinterpret_cast<void*>(region.base));
    if (count_runs(remote) > std::max(few_runs, bytes / long_run_bytes) ||
        (!own.is_contiguous() && bytes > longest_staged))
        return false;
    RdmaPath* const path = path_to(target_buffer.rank);
    if (!path)
        return false;

    const bool is_staged = !own.is_contiguous() || (writes && bytes <= longest_buffered);
    Operation& operation = add(target_buffer.rank, request, /*is_locally_complete=*/writes && is_staged);
    if (is_staged)
        operation.staging = Scratch(bytes, byte_type());
    std::byte* next = is_staged ? operation.staging.buffer().data() : own.data();
    if (is_staged && writes)
        pack(own, 0, next, bytes);
    else if (is_staged)
        operation.deliver_to(own, next, bytes);
    visit_runs(remote, 0, bytes, [&](const std::byte* run, Count length) {
        const RdmaAccess access{.kind = writes ? RdmaAccess::Kind::write : RdmaAccess::Kind::read,
                                .region = region,
                                .offset = static_cast<Count>(reinterpret_cast<std::uintptr_t>(run) - region.base),
                                .bytes = length,
                                .source = writes ? next : nullptr,
                                .result = writes ? nullptr : next};
        start_access(*path, access, processes_[target_buffer.rank], operation.completion);
        next += length;
        return true;
    });
    operation.completion.then(Operation::retire, &operation);
    limit_burst(pending_count_, started_count_);
    return true;
}

bool RdmaOrigin::try_update(const TargetBuffer& target_buffer, const Update& update, Request* request) {
    const Datatype& element = element_of(*target_buffer.type);
    const RemoteRegion& region = exposure_.regions[target_buffer.rank];
    const Buffer remote = target_buffer.from(reinterpret_cast<void*>(region.base));
    const Count bytes = update.bytes(target_buffer);
    if (exposure_.device->atomic_limit(AtomicOp::compare_and_swap, element.representation()) == 0)
        return false;
    const AtomicOp op = atomic_op_for(*update.op, update.expected != nullptr);
    if (bytes > exposure_.device->atomic_limit(op, element.representation()) || !remote.is_contiguous() ||
        !is_lock_free(element, remote.data()))
        return false;
    RdmaPath* const path = path_to(target_buffer.rank);
    const auto offset = static_cast<Count>(reinterpret_cast<std::uintptr_t>(remote.data()) - region.base);
    // Held updates take a round trip each, whereas messages stream.
    if (!path || (!update.result && exposure_.device->has_coherent_atomics() &&
                  is_being_updated(targets_[target_buffer.rank], offset, bytes)))
        return false;

    Operation& operation = add(target_buffer.rank, request, /*is_locally_complete=*/!update.result);
    operation.staging = Scratch(3 * bytes, byte_type());
    std::byte* const operand = operation.staging.buffer().data();
    std::byte* const expected = operand + bytes;
    std::byte* const result = expected + bytes;
    if (update.operand)
        pack(*update.operand, 0, operand, bytes);
    if (update.expected)
        std::memcpy(expected, update.expected, bytes);
    if (update.result)
        operation.deliver_to(*update.result, result, bytes);
    operation.path = path;
    operation.atomic = {.kind = RdmaAccess::Kind::atomic,
                        .region = region,
                        .offset = offset,
                        .bytes = bytes,
                        .source = update.operand ? operand : nullptr,
                        .result = update.result ? result : nullptr,
                        .op = op,
                        .type = element.representation(),
                        .expected = update.expected ? expected : nullptr};
    operation.target.held_updates.push_back(operation);
    release_updates(operation.target);
    limit_burst(pending_count_, started_count_);
    return true;
}

bool RdmaOrigin::is_being_updated(const Target& target, Count offset, Count bytes) {
    for (const Operation& update : target.updates_in_flight)
        if (update.atomic.offset < offset + bytes && offset < update.atomic.offset + update.atomic.bytes)
            return true;
    return false;
}

/// Starts the held updates, up to the first that must wait.
void RdmaOrigin::release_updates(Target& target) {
    while (!target.held_updates.empty()) {
        Operation& next = target.held_updates.front();
        if (is_being_updated(target, next.atomic.offset, next.atomic.bytes))
            return;
        target.updates_in_flight.push_back(target.held_updates.pop_front());
        start_access(*next.path, next.atomic, processes_[target.rank], next.completion);
        if (next.completion.is_done()) // The peer has failed.
            return Operation::retire(&next);
        next.completion.then(Operation::retire, &next);
    }
}

void RdmaOrigin::await_updates(int rank) {
    const auto found = targets_.find(rank);
    if (found == targets_.end() || found->second.updates_in_flight.empty())
        return;
    // They start in order, and one is held only while an older one is in flight.
    const List<Operation, InUpdates>& in_flight = found->second.updates_in_flight;
    const Count newest = started_count_;
    wait_until([&] { return in_flight.empty() || in_flight.front().sequence > newest; });
}

void RdmaOrigin::await_operations(int rank, CompletionScope scope) {
    if (pending_count_ == 0)
        return;
    // Does not wait for operations that other threads start meanwhile, since that might never end.
    const Count newest = started_count_;
    const auto is_over = [&](const List<Operation>& list) { return list.empty() || list.front().sequence > newest; };
    for (auto entry = targets_.lower_bound(std::max(rank, 0));
         entry != targets_.end() && (rank == all_targets || entry->first == rank); ++entry) {
        const Target& target = entry->second;
        wait_until([&] {
            return is_over(target.using_origin_buffers) &&
                   (scope == CompletionScope::local || is_over(target.locally_complete));
        });
    }
}

} // namespace cohort::rma
