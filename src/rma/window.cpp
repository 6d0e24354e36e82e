#include "rma/window.hpp"

#include "coll/collectives.hpp"
#include "comm/failures.hpp"
#include "comm/recovery.hpp"

#include <atomic>
#include <limits>

namespace cohort {
namespace {

using rma::all_targets;
using rma::CompletionScope;
using rma::LockMode;

Task send_notifications(Team team, std::vector<int> ranks) {
    Batch batch(team);
    for (const int rank : ranks)
        batch.send(rank, no_data());
    co_await batch;
}

Task await_notifications(Team team, std::vector<int> ranks) {
    Batch batch(team);
    for (const int rank : ranks)
        batch.receive(rank, no_data());
    co_await batch;
}

Task expose(Team posts, Team completions, std::vector<int> origins) {
    co_await send_notifications(posts, origins);
    co_await await_notifications(completions, origins);
}

} // namespace

Window::Window(Flavor made_as, Ref<Communicator> members, std::vector<Part> all_parts)
    : flavor(made_as), comm(std::move(members)), parts(std::move(all_parts)),
      predefined_attributes{.size = flavor == Flavor::dynamic ? 0 : own_part().size,
                            .unit = static_cast<int>(std::min<Count>(own_part().unit, std::numeric_limits<int>::max())),
                            .flavor = static_cast<int>(flavor),
                            .model = MPI_WIN_UNIFIED},
      comm_size_(comm->size()), target_epochs_(parts.size()) {}

void Window::open(std::unique_ptr<rma::Backend> backend, rma::PrivateMemory memory) {
    backend_ = std::move(backend);
    is_shared_memory_ = backend_->is_shared_memory();
    memory_ = std::move(memory);
    retain(); // The others may use it until all have closed it, whatever becomes of its handle.
}

void Window::check_closable() const {
    if (disruptions != 0)
        return;
    check_no_access_epoch();
    if (exposure_task_)
        fail(MPI_ERR_RMA_SYNC, "{} is still exposed by MPI_Win_post; call MPI_Win_wait first", description());
}

/// A program that has met a failure may have left any epoch open, and others may be waiting for its locks.
void Window::abandon_epochs() {
    if (access_ == Access::lock_all)
        runs_without_fault([&] { unlock_all(); });
    for (int rank = 0; access_ == Access::locks && rank < comm_size_; ++rank)
        if (target_epochs_[rank] != TargetEpoch::none)
            runs_without_fault([&] { unlock(rank); });
    backend_->flush(all_targets, CompletionScope::remote);
    if (!exposure_.is_done()) {
        Recovery::of(*comm).abandon_collectives();
        wait_until([&] { return exposure_.is_done(); });
    }
}

void Window::close() {
    if (disruptions != 0)
        abandon_epochs();
    backend_->prepare_to_close();
    close_after(coll::barrier(comm->team(CollectiveKind::window_free, CallMode::blocking)), *comm);
    backend_->close();
    backend_.reset();
    memory_.reset();
    release();
}

void Window::check_rank(int rank, const char* role) const {
    if (!has_rank(rank))
        fail(MPI_ERR_RANK, "{} {} is not in {}, which has ranks 0-{}", role, rank, description(), comm_size_ - 1);
}

void Window::check_alive(int rank) {
    if (const ProcessId process = comm->local.processes[rank]; engine().processes.has_failed(process)) {
        reported_failures_ = 0; // The end of the epoch must fail too.
        throw Error(engine().processes.peer(process).error());
    }
}

/// Which targets the operations have had is not recorded, so a call for all reports each failure once.
void Window::report_failures(int rank) {
    if (rank != all_targets) {
        if (const ProcessId process = comm->local.processes[rank]; engine().processes.has_failed(process))
            throw Error(engine().processes.peer(process).error());
    } else if (has_failed_members(*comm)) {
        const std::vector<int>& failed = comm->recovery->failed();
        if (std::exchange(reported_failures_, failed.size()) != failed.size())
            throw comm->recovery->failure_of(failed.back());
    }
}

void Window::attach(const void* base, Count bytes) {
    attached_.attach(base, bytes);
    backend_->publish_regions();
}

void Window::detach(const void* base) {
    attached_.detach(base);
    backend_->publish_regions();
}

void Window::update_through_backend(const rma::PackedUpdate& update, const rma::TargetBuffer& target_buffer) {
    const Buffer operand{const_cast<std::byte*>(update.operand), 1, target_buffer.type};
    const Buffer result{update.result, 1, target_buffer.type};
    backend_->update(target_buffer, {update.op, update.operand ? &operand : nullptr, &result, update.expected},
                     nullptr);
}

void Window::reject_unless_proc_null(int rank) const {
    if (rank == MPI_PROC_NULL)
        return;
    check_rank(rank, "target");
    if (access_ == Access::started)
        fail(MPI_ERR_RMA_SYNC, "target {} is not in the group that MPI_Win_start was given for {}", rank,
             description());
    if (access_ == Access::locks)
        fail(MPI_ERR_RMA_SYNC, "target {} is not among the ranks of {} that this process has locked", rank,
             description());
    fail(MPI_ERR_RMA_SYNC,
         "no epoch is open for target {} of {}; call MPI_Win_fence, MPI_Win_start, MPI_Win_lock or MPI_Win_lock_all "
         "first",
         rank, description());
}

bool Window::check_locked(int rank) const {
    if (rank == MPI_PROC_NULL)
        return false;
    check_rank(rank, "rank");
    if (access_ != Access::locks || target_epochs_[rank] == TargetEpoch::none)
        fail(MPI_ERR_RMA_SYNC, "this process has not locked rank {} of {}{}", rank, description(),
             access_ == Access::lock_all ? " with MPI_Win_lock, but with MPI_Win_lock_all" : "");
    return true;
}

void Window::check_no_access_epoch() const {
    const auto refuse = [&](const char* opener, const char* closer) {
        fail(MPI_ERR_RMA_SYNC, "{} has an epoch open from {}; call {} first", description(), opener, closer);
    };
    switch (access_) {
    case Access::none:
    case Access::fenced: return;
    case Access::fence: return refuse("MPI_Win_fence", "MPI_Win_fence again");
    case Access::started: return refuse("MPI_Win_start", "MPI_Win_complete");
    case Access::locks: return refuse("MPI_Win_lock", "MPI_Win_unlock");
    case Access::lock_all: return refuse("MPI_Win_lock_all", "MPI_Win_unlock_all");
    }
}

void Window::fail_out_of_bounds(const Target& target) const {
    const Part& part = parts[target.rank];
    const Span span = span_of(WideCount{target.displacement} * part.unit, target.count, *target.type);
    if (flavor == Flavor::dynamic)
        fail(MPI_ERR_RMA_RANGE,
             "the target buffer has the addresses {:#x} to {:#x}, which rank {} cannot have attached", span.begin,
             span.end - 1, target.rank);
    fail(MPI_ERR_RMA_RANGE,
         "{} of {} at displacement {} (in units of {}) reach bytes {} to {}, but rank {} has {} bytes in {}",
         target.count, target.type->description(), target.displacement, part.unit, span.begin, span.end - 1,
         target.rank, part.size, description());
}

void Window::fence(bool opens_epoch) {
    if (access_ != Access::fence)
        check_closable();
    backend_->flush(all_targets, CompletionScope::remote);
    access_ = opens_epoch ? Access::fenced : Access::none;
    backend_->has_active_targets = true;
    coll::barrier(comm->team(CollectiveKind::window_fence, CallMode::blocking)).run();
    backend_->deferred_errors.throw_if_failed();
}

std::vector<int> Window::ranks_of(const Group& group) const {
    std::vector<int> ranks(group.size());
    for (int index = 0; index < group.size(); ++index) {
        ranks[index] = comm->local.processes.rank_of(group[index]);
        if (ranks[index] == MPI_UNDEFINED)
            fail(MPI_ERR_GROUP, "rank {} of the group is not a member of {}", index, description());
    }
    return ranks;
}

/// Between two ranks the post or complete notifications match in order, so they need no sequence number.
Team Window::notification_team(CollectiveKind kind, CallMode mode) const {
    return {comm->local, comm->context.internal, collective_tag(kind), mode};
}

void Window::post(const Group& origins) {
    if (exposure_task_)
        fail(MPI_ERR_RMA_SYNC, "{} is exposed by MPI_Win_post already; call MPI_Win_wait first", description());
    exposure_task_ =
        expose(notification_team(CollectiveKind::window_post, CallMode::nonblocking),
               notification_team(CollectiveKind::window_complete, CallMode::nonblocking), ranks_of(origins));
    exposure_task_->start(exposure_);
}

void Window::start(const Group& targets) {
    check_no_access_epoch();
    started_ = ranks_of(targets);
    access_ = Access::started;
    backend_->has_active_targets = true;
    try {
        await_notifications(notification_team(CollectiveKind::window_post, CallMode::blocking), started_).run();
    } catch (const Error&) {
        access_ = Access::none;
        throw;
    }
    for (const int rank : started_)
        target_epochs_[rank] = TargetEpoch::started;
}

void Window::complete() {
    if (access_ != Access::started)
        fail(MPI_ERR_RMA_SYNC, "{} has no epoch open from MPI_Win_start", description());
    for (const int rank : started_)
        target_epochs_[rank] = TargetEpoch::none;
    backend_->flush(all_targets, CompletionScope::remote);
    access_ = Access::none;
    send_notifications(notification_team(CollectiveKind::window_complete, CallMode::blocking), std::move(started_))
        .run();
    backend_->deferred_errors.throw_if_failed();
}

bool Window::end_exposure(bool blocking) {
    if (!exposure_task_)
        fail(MPI_ERR_RMA_SYNC, "{} has not been exposed by MPI_Win_post", description());
    if (blocking)
        wait_until([&] { return exposure_.is_done(); });
    else
        progress_or_yield();
    if (!exposure_.is_done())
        return false;
    exposure_task_.reset();
    exposure_.throw_if_failed();
    return true;
}

void Window::lock(int rank, LockMode mode, bool needs_lock) {
    if (rank == MPI_PROC_NULL)
        return;
    check_rank(rank, "rank");
    if (access_ != Access::locks)
        check_no_access_epoch();
    if (target_epochs_[rank] != TargetEpoch::none)
        fail(MPI_ERR_RMA_SYNC, "this process has locked rank {} of {} already", rank, description());
    if (disruptions != 0)
        report_failures(rank);

    const TargetEpoch taken = mode == LockMode::shared ? TargetEpoch::shared_lock : TargetEpoch::exclusive_lock;
    target_epochs_[rank] = needs_lock ? taken : TargetEpoch::nocheck_lock;
    ++locks_held_;
    access_ = Access::locks;
    backend_->has_active_targets = false;
    try {
        if (needs_lock)
            backend_->lock(rank, mode);
    } catch (const Error&) {
        end_lock_epoch(rank);
        throw;
    }
}

Window::TargetEpoch Window::end_lock_epoch(int rank) {
    if (--locks_held_ == 0)
        access_ = Access::none;
    return std::exchange(target_epochs_[rank], TargetEpoch::none);
}

void Window::unlock(int rank) {
    if (!check_locked(rank))
        return;
    const TargetEpoch epoch = end_lock_epoch(rank);
    if (epoch == TargetEpoch::nocheck_lock)
        backend_->flush(rank, CompletionScope::remote);
    else
        backend_->unlock(rank, epoch == TargetEpoch::shared_lock ? LockMode::shared : LockMode::exclusive);
    report_errors(rank);
}

void Window::lock_all(bool needs_lock) {
    check_no_access_epoch();
    access_ = Access::lock_all;
    backend_->has_active_targets = false;
    took_all_locks_ = needs_lock;
    try {
        if (needs_lock)
            backend_->lock(all_targets, LockMode::shared);
    } catch (const Error&) {
        access_ = Access::none;
        throw;
    }
}

void Window::unlock_all() {
    if (access_ != Access::lock_all)
        fail(MPI_ERR_RMA_SYNC, "{} has no epoch open from MPI_Win_lock_all", description());
    access_ = Access::none;
    if (took_all_locks_)
        backend_->unlock(all_targets, LockMode::shared);
    else
        backend_->flush(all_targets, CompletionScope::remote);
    report_errors(all_targets);
}

void Window::flush_all(CompletionScope scope) {
    if (access_ != Access::locks && access_ != Access::lock_all)
        fail(MPI_ERR_RMA_SYNC, "this process has locked no rank of {}", description());
    finish(all_targets, scope);
}

void Window::sync() {
    backend_->poll();
    std::atomic_thread_fence(std::memory_order_seq_cst); // Orders the program's own loads and stores.
}

} // namespace cohort
