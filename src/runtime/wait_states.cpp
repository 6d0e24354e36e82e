#include "runtime/wait_states.hpp"

#include "base/error.hpp"
#include "runtime/abort.hpp"

#include <algorithm>
#include <csignal>

#include <unistd.h>

namespace cohort {

std::unique_ptr<WaitStates> WaitStates::attach(const Job& job, std::string_view address) try {
    ipc::Segment::Address where{};
    if (address.size() != sizeof where)
        return nullptr;
    address.copy(reinterpret_cast<char*>(&where), sizeof where);
    if (where.bytes != WaitStateTable::bytes_for(job.under_mpirun ? job.size : 1))
        return nullptr;
    std::optional<ipc::Segment> segment = ipc::Segment::attach(where);
    if (!segment)
        return nullptr;
    auto states = std::make_unique<WaitStates>(job, std::move(*segment));
    states->start_program();
    return states;
} catch (const Error&) {
    return nullptr;
}

void WaitStates::start_program() const {
    WaitState& state = own();
    if (has_other_ranks()) {
        const pid_t other = state.process;
        if (other > 0 && other != getpid() && !state.finalized && kill(other, 0) == 0)
            abort_job(MPI_ERR_OTHER, fmt::format("a second program, {}, started MPI as this rank before the first had "
                                                 "finalized; start it with an mpirun of its own",
                                                 program_invocation_short_name));
        ++state.program_number;
    }
    // An earlier program may have left anything here.
    state.version += state.version % 2;
    std::ranges::fill(state.retired_generations, 0);
    state.packet_counts.forget();
    state.process = getpid();
}

void WaitStates::publish_address(std::string_view address) const {
    if (!has_other_ranks())
        return;
    ShortAddress& own_address = table().address(job_.rank, job_.size);
    const bool fits = address.size() <= own_address.bytes.size();
    own_address.length = fits ? address.copy(own_address.bytes.data(), address.size()) : 0;
}

std::string WaitStates::address_of(int rank) const {
    if (!has_other_ranks())
        return {};
    const ShortAddress& address = table().address(rank, job_.size);
    return {address.bytes.data(), address.length};
}

bool WaitStates::has_stale_address(int rank) const {
    if (!has_other_ranks())
        return false;
    const std::uint32_t own_number = own().program_number;
    const WaitState& other = table()[rank];
    return own_number > 1 && other.program_number < own_number && !other.has_exited &&
           (running_.empty() || !running_[rank]);
}

void WaitStates::note_running(int rank) {
    running_.resize(job_.size);
    running_[rank] = true;
}

void WaitStates::advance_program_number() const {
    const WaitReport& report = own().report;
    if (!has_other_ranks() || !report.is_bootstrapping)
        return;
    std::atomic<std::uint32_t>& own_number = own().program_number;
    for (int rank = 0; rank < job_.size; ++rank)
        if (report.waits_for[rank])
            own_number = std::max(own_number.load(), table()[rank].program_number.load());
}

std::optional<int> WaitStates::find_ended_rank() const {
    if (has_other_ranks() && table().any_has_exited)
        for (int rank = 0; rank < job_.size; ++rank)
            if (table()[rank].has_exited && table()[rank].finalized)
                return rank;
    return std::nullopt;
}

bool WaitStates::subscribe_to_failures(const ipc::Segment::Address& segment) {
    if (table().failure_log.bytes == 0 || !(failure_log_ = ipc::Segment::attach(table().failure_log)))
        return false;
    own().doorbell = segment;
    own().has_doorbell = true;
    return true;
}

std::span<const EndNotice> WaitStates::end_notices() const {
    if (!failure_log_)
        return {};
    FailureLog& log = *reinterpret_cast<FailureLog*>(failure_log_->data());
    return {&log[0], static_cast<std::size_t>(log.size)};
}

} // namespace cohort
