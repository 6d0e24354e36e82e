#include "io/shared_state.hpp"

#include "comm/failures.hpp"
#include "rma/create.hpp"

namespace cohort::io {
namespace {

/// The access epoch for this rank is open all the time.
constexpr int pointer_rank = 0;

/// The window's lock on this rank is that of atomic mode.
int lock_rank(const Window& window) {
    return window.comm->size() > 1 ? 1 : MPI_PROC_NULL;
}

} // namespace

SharedState::SharedState(Communicator& parent) {
    constexpr Count bytes = sizeof(Count);
    window_ = rma::allocate(parent, {.size = parent.rank() == pointer_rank ? bytes : 0, .alignment = bytes});
    runs_without_fault([&] { window_->lock(pointer_rank, rma::LockMode::shared, /*needs_lock=*/false); });
}

void SharedState::close() {
    if (!has_failed_members(*comm())) // Otherwise closing ends the epoch, if there is one.
        runs_without_fault([&] { window_->unlock(pointer_rank); });
    window_->close();
}

Count SharedState::update_pointer(MPI_Op op, Count operand) {
    if (const ProcessId owner = comm()->local.processes[pointer_rank]; engine().processes.has_failed(owner))
        throw Error(engine().processes.peer(owner).error());
    Count old = 0;
    const rma::PackedUpdate update{.op = &predefined_op(op),
                                   .operand = op == MPI_NO_OP ? nullptr : reinterpret_cast<std::byte*>(&operand),
                                   .result = reinterpret_cast<std::byte*>(&old),
                                   .expected = nullptr};
    window_->fetch_and_update(update, predefined_type(MPI_INT64_T), pointer_rank, 0);
    window_->flush(pointer_rank, rma::CompletionScope::local);
    return old;
}

SharedState::Exclusion::Exclusion(SharedState& state, Direction direction) : state_(state) {
    if (state.is_locked_here_)
        wait_until([&] { return !state.is_locked_here_; });
    state.is_locked_here_ = true;
    const rma::LockMode mode = direction == Direction::write ? rma::LockMode::exclusive : rma::LockMode::shared;
    try {
        state.window_->lock(lock_rank(*state.window_), mode, /*needs_lock=*/true);
    } catch (const Error&) {
        state.is_locked_here_ = false;
        notify_threads();
        throw;
    }
}

SharedState::Exclusion::~Exclusion() {
    runs_without_fault([&] { state_.window_->unlock(lock_rank(*state_.window_)); }); // The access is over.
    state_.is_locked_here_ = false;
    notify_threads();
}

} // namespace cohort::io
