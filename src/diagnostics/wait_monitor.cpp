#include "diagnostics/wait_monitor.hpp"

#include "base/lock.hpp"
#include "comm/communicator.hpp"
#include "control/wait_state.hpp"
#include "diagnostics/owner.hpp"
#include "diagnostics/program_threads.hpp"
#include "diagnostics/succession.hpp"
#include "diagnostics/wait_report.hpp"
#include "p2p/long_wait.hpp"
#include "p2p/peer.hpp"
#include "p2p/transports.hpp"
#include "registry/settings.hpp"
#include "runtime/abort.hpp"
#include "runtime/job.hpp"
#include "session/session.hpp"

#include <algorithm>

#include <execinfo.h>

namespace cohort {
namespace {

WaitStateTable* wait_states = nullptr;

const LongWait* reported_wait = nullptr; ///< Of several threads that wait, the first.
// What that report rests on, besides the messages.
std::uint64_t retirements_seen = 0;
bool other_threads_could_call = false;

/// An agent's board has only this rank's notice.
bool sees_other_notices() {
    return Job::get().under_mpirun;
}

WaitState& own_notice() {
    return (*wait_states)[sees_other_notices() ? number(Job::get().self) : 0];
}

/// Whatever level it has asked for, any thread of the program may call MPI, and so end a wait here or elsewhere.
bool other_threads_may_call() {
    // Asking the kernel costs more than a look at the inbox, which some providers need many times a period.
    static Nanoseconds next_question = 0;
    static bool may_act = true;
    if (!reported_wait || now() >= next_question) {
        may_act = other_threads_may_act();
        next_question = now() + LongWait::period;
    }
    return Lock::is_shared() || may_act;
}

void retract(const LongWait& wait) {
    if (reported_wait != &wait)
        return;
    reported_wait = nullptr;
    ++own_notice().version;
}

void publish_network_balance() {
    if (transports.network)
        own_notice().packet_balance = transports.network->balance();
}

void publish(const LongWait& wait) {
    retirements_seen = wait_states->retirements;
    static WaitReport report;
    describe_wait(wait, *wait_states, report);
    publish_network_balance();
    report.stack_depth = backtrace(report.stack.data(), static_cast<int>(report.stack.size()));
    report.is_conclusive &= settings().deadlock_detection && !other_threads_could_call;
    reported_wait = &wait;
    std::atomic_thread_fence(std::memory_order_release); // Who sees a byte of this report sees the last one retracted.
    copy_report(report, own_notice().report);
    ++own_notice().version;
}

/// A rank that had come to the fence could not have finalized while this one is still there.
void refuse_vain_fence() {
    for (int rank = 0; rank < Job::get().size; ++rank)
        if ((*wait_states)[rank].has_exited && (*wait_states)[rank].finalized)
            abort_job(MPI_ERR_OTHER,
                      fmt::format("MPI_Init: rank {} has ended without calling MPI_Init, which needs every rank "
                                  "(MPI_ERR_OTHER)",
                                  rank));
}

void keep_up_to_date(const LongWait& wait) try {
    if (wait.style.is_for_launcher && wait_states->any_has_exited)
        refuse_vain_fence();
    const bool others_may_call = other_threads_may_call();
    if (std::exchange(other_threads_could_call, others_may_call) != others_may_call ||
        wait_states->retirements != retirements_seen)
        retract(wait);
    if (!reported_wait)
        publish(wait);
    else if (reported_wait == &wait)
        ++own_notice().idle_polls;
    if (sees_other_notices())
        catch_up(*wait_states, own_notice().report);
} catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the wait itself needs no memory, and goes on.
}

/// A rank that runs as another user or in a container may be unable to, and then goes unreported.
WaitStateTable* attach_board() try {
    const std::string& bytes = Job::get().wait_states_address;
    ipc::Segment::Address address{};
    if (bytes.size() != sizeof address)
        return nullptr;
    bytes.copy(reinterpret_cast<char*>(&address), sizeof address);
    if (address.bytes != WaitStateTable::bytes_for(sees_other_notices() ? Job::get().size : 1))
        return nullptr;
    static const auto& memory = *new std::optional(ipc::Segment::attach(address)); // Outlives the exit handlers.
    return memory ? reinterpret_cast<WaitStateTable*>(memory->data()) : nullptr;
} catch (const Error&) {
    return nullptr;
}

void start_notice() {
    wait_states = attach_board();
    if (!wait_states)
        return;
    if (sees_other_notices())
        take_turn(*wait_states);
    // A script may have run another program as this rank before.
    WaitState& state = own_notice();
    state.version += state.version % 2;
    std::ranges::fill(state.retired_generations, 0);
    state.process = getpid();
    static constexpr LongWait::Observer observer{keep_up_to_date, retract};
    LongWait::observer = &observer;
}

void retire_before(ContextId id, std::uint32_t generation) {
    auto& generations = own_notice().retired_generations;
    if (slot_of(id) < generations.size())
        generations[slot_of(id)] = generation;
}

void retire_contexts() {
    for (const ContextId next : Context::free_ids())
        retire_before(next, generation_of(next));
    for (const Context* context : Context::all()) {
        const Communicator* comm = owner_of(context);
        const auto* session = comm ? static_cast<const Session*>(comm->session.get()) : nullptr;
        if (!session)
            continue;
        // A receive that the program has left pending still takes its message, in a later session if need be.
        const bool is_over =
            session->is_closed() && context->user.awaited().empty() && context->internal.awaited().empty();
        retire_before(context->id(), generation_of(context->id()) + (is_over ? 1 : 0));
    }
    ++wait_states->retirements;
}

} // namespace

void note_opened() {
    static bool started = false;
    if (!std::exchange(started, true))
        start_notice();
    if (wait_states)
        own_notice().finalized = false;
}

void note_closed(bool was_last) {
    if (!wait_states)
        return;
    if (Peer::backlogged().empty()) // Or else an answer to one of those contexts' messages may be yet to leave.
        retire_contexts();
    publish_network_balance();
    own_notice().finalized = was_last;
}

} // namespace cohort
