#include "diagnostics/succession.hpp"

#include "comm/communicator.hpp"
#include "control/wait_state.hpp"
#include "diagnostics/owner.hpp"
#include "runtime/abort.hpp"
#include "runtime/directory.hpp"
#include "runtime/job.hpp"

#include <algorithm>
#include <csignal>

#include <unistd.h>

namespace cohort {
namespace {

WaitStateTable* turns = nullptr;

bool shares_communicator_with(ProcessId process) {
    return std::ranges::any_of(Context::all(), [&](const Context* context) {
        const Communicator* comm = owner_of(context);
        return comm && (comm->local.processes.contains(process) || comm->peers.processes.contains(process));
    });
}

bool is_at_earlier_turn(ProcessId process) {
    const std::uint32_t own_turn = (*turns)[number(Job::get().self)].program_number;
    const WaitState& other = (*turns)[number(process)];
    return own_turn > 1 && other.program_number < own_turn && !other.has_exited && !shares_communicator_with(process);
}

} // namespace

void take_turn(WaitStateTable& wait_states) {
    WaitState& state = wait_states[number(Job::get().self)];
    if (const pid_t other = state.process; other > 0 && other != getpid() && !state.finalized && kill(other, 0) == 0)
        abort_job(MPI_ERR_OTHER,
                  fmt::format("a second program, {}, started MPI as this rank before the first had finalized; start it "
                              "with an mpirun of its own",
                              program_invocation_short_name));
    ++state.program_number;
    turns = &wait_states;
    CardLookup::is_outdated = is_at_earlier_turn;
}

void catch_up(WaitStateTable& wait_states, const WaitReport& report) {
    if (!report.is_bootstrapping)
        return;
    std::atomic<std::uint32_t>& own_turn = wait_states[number(Job::get().self)].program_number;
    for (int rank = 0; rank < Job::get().size; ++rank)
        if (report.waits_for[rank])
            own_turn = std::max(own_turn.load(), wait_states[rank].program_number.load());
}

} // namespace cohort
