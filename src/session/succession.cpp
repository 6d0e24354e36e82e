#include "session/succession.hpp"

#include "comm/communicator.hpp"
#include "runtime/abort.hpp"
#include "runtime/directory.hpp"
#include "runtime/job.hpp"
#include "session/board.hpp"
#include "session/owner.hpp"

#include <algorithm>
#include <csignal>

#include <unistd.h>

namespace cohort {
namespace {

Board* turns = nullptr;

bool shares_communicator_with(ProcessId process) {
    return std::ranges::any_of(Context::all(), [&](const Context* context) {
        const Communicator* comm = owner_of(context);
        return comm && (comm->local.processes.contains(process) || comm->peers.processes.contains(process));
    });
}

bool is_at_earlier_turn(ProcessId process) {
    const std::uint32_t own_turn = (*turns)[number(Job::get().self)].turn;
    const Notice& other = (*turns)[number(process)];
    return own_turn > 1 && other.turn < own_turn && !other.has_exited && !shares_communicator_with(process);
}

} // namespace

void take_turn(Board& board) {
    Notice& notice = board[number(Job::get().self)];
    if (const pid_t other = notice.process; other > 0 && other != getpid() && !notice.finalized && kill(other, 0) == 0)
        abort_job(MPI_ERR_OTHER,
                  fmt::format("a second program, {}, started MPI as this rank before the first had finalized; start it "
                              "with an mpirun of its own",
                              program_invocation_short_name));
    ++notice.turn;
    turns = &board;
    CardLookup::is_outdated = is_at_earlier_turn;
}

void catch_up(Board& board, const WaitReport& report) {
    if (!report.awaits_newcomers)
        return;
    std::atomic<std::uint32_t>& own_turn = board[number(Job::get().self)].turn;
    for (int rank = 0; rank < Job::get().size; ++rank)
        if (report.releasers[rank])
            own_turn = std::max(own_turn.load(), board[rank].turn.load());
}

} // namespace cohort
