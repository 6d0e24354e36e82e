#include "p2p/progress.hpp"

#include "base/lock.hpp"
#include "p2p/long_wait.hpp"
#include "p2p/receive.hpp"
#include "p2p/send.hpp"
#include "runtime/abort.hpp"
#include "runtime/job.hpp"

#include <algorithm>

#include <sched.h>

namespace cohort {
namespace {

void deliver_bundle(const Header& bundle, const std::byte* contents);

inline void deliver(const Header& header, const std::byte* payload) {
    switch (header.kind) {
    [[likely]] case PacketKind::eager:
    case PacketKind::synchronous:
    case PacketKind::announce: return accept_message(header, payload);
    case PacketKind::head: return accept_head(header, payload);
    case PacketKind::data: return accept_data(header, payload);
    case PacketKind::retract: return accept_retraction(header);
    case PacketKind::withdrawn: ++Peer::of(header.sender).last_received; return;
    case PacketKind::taken:
    case PacketKind::grant:
    case PacketKind::retracted: return accept_answer(header, payload);
    case PacketKind::throttle:
    case PacketKind::resume: return Peer::of(header.sender).set_throttled(header.kind == PacketKind::throttle);
    case PacketKind::unawaited: return stop_pushing_early(header.sender);
    case PacketKind::bundle: return deliver_bundle(header, payload);
    }
}

[[gnu::noinline]] void deliver_bundle(const Header& bundle, const std::byte* contents) {
    for_each_bundled(bundle, contents, [](const Header& header, const std::byte* payload) {
        deliver(header, payload);
        return true;
    });
}

/// Whether something must be polled, since nobody rings the doorbell for it: room in a ring, an address, or the
/// finalizing of a peer.
bool is_stalled() {
    return !Peer::backlogged().empty() || any_receive_awaits_link() || any_send_is_being_cancelled();
}

bool retry_stalled() {
    bool advanced = resume_receives_awaiting_link();
    advanced |= cancel_sends_to_finalized_peers();
    for (Peer& peer : Peer::backlogged())
        advanced |= peer.drain_backlog();
    return advanced;
}

[[gnu::noinline]] bool poll_network(ofi::Endpoint& network) {
    const bool advanced = network.poll(deliver);
    for (std::size_t index = network.strangers().size(); index-- > 0;) // One that gets its link leaves the list.
        Peer::of(network.strangers()[index]).link();
    return advanced;
}

void relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
}

/// Each takes some tens of nanoseconds, which together outlast the round trip of a short message many times over.
constexpr int spins = 1024;

/// Waking from a sleep takes up to a hundred microseconds, which after this long no longer matters.
constexpr Nanoseconds yielding_time = 5 * millisecond;

/// A yield hands a whole time slice to a process that computes, whereas one that wakes from a sleep runs at once. So
/// after a slow yield, this process does without them for a while.
Nanoseconds no_yielding_before = 0;

void yield(Nanoseconds start) {
    {
        const Unlocked unlocked;
        sched_yield();
    }
    const Nanoseconds end = now();
    // If many packets have come meanwhile, the others were only busy sending. Waking up for each would slow all down.
    const Nanoseconds unexplained = end - start - 20 * microsecond * Job::get().local_size();
    if (unexplained > millisecond &&
        unexplained > millisecond + 250 * microsecond * (transports.shared_memory->reader.claimed() - 1))
        no_yielding_before = end + 8 * std::min(end - start, 10 * millisecond);
}

/// One sleeping thread watches the network's descriptors on behalf of all. The others wait for the doorbell alone.
bool network_is_watched = false;

void watch_network(std::uint32_t rings, Nanoseconds timeout) {
    timeout = std::min(timeout, transports.network->prepare_to_sleep());
    network_is_watched = true;
    ++sleeping_threads;
    {
        const Unlocked unlocked;
        transports.shared_memory->doorbell().watch(rings, timeout, transports.network->descriptors());
    }
    --sleeping_threads;
    network_is_watched = false;
    notify_threads(); // This thread may leave now, and then another must take over.
}

/// What came of the last look for work before sleeping.
enum class Nap : std::uint8_t { taken, taken_with_packet_coming, work_found, wait_over };

Nap sleep(Condition over, Nanoseconds timeout) {
    shm::Endpoint& endpoint = *transports.shared_memory;
    const std::uint32_t rings = endpoint.doorbell().rings_so_far();
    const bool inbox_is_empty = endpoint.reader.mark_asleep();
    const Nap nap = progress() ? Nap::work_found : over() ? Nap::wait_over : Nap::taken;
    // A sender that has claimed a slot and not filled it yet was probably preempted, and will not ring.
    timeout = inbox_is_empty ? timeout : 50 * microsecond;
    if (nap == Nap::taken && transports.network && !network_is_watched) {
        watch_network(rings, timeout);
    } else if (nap == Nap::taken) {
        ++sleeping_threads;
        {
            const Unlocked unlocked;
            endpoint.doorbell().wait(rings, timeout);
        }
        --sleeping_threads;
    }
    if (sleeping_threads == 0)
        endpoint.reader.mark_awake();
    return nap == Nap::taken && !inbox_is_empty ? Nap::taken_with_packet_coming : nap;
}

/// Where somebody wants to know, a wait that has been idle for long sleeps on in plain view until something happens.
[[gnu::noinline]] Nap sleep_observably(Condition over, WaitStyle style, Nanoseconds idle, Nanoseconds timeout) {
    if (!LongWait::observer)
        return sleep(over, timeout);
    timeout = std::min(timeout, LongWait::period);
    if (idle < LongWait::period)
        return sleep(over, timeout);
    const LongWait wait(over, style);
    for (Nap last = Nap::taken;;) {
        if (last == Nap::taken)
            LongWait::observer->goes_on(wait);
        const Nap nap = sleep(over, is_stalled() ? std::min(timeout, 10 * millisecond) : timeout);
        if (nap == Nap::work_found || nap == Nap::wait_over)
            return nap;
        last = nap;
    }
}

void flush(bool finalizing) {
    wait_until([&] {
        return !is_stalled() && !transports.shared_memory->has_transfers() &&
               (!transports.network || transports.network->try_flush(finalizing));
    });
}

} // namespace

bool poll_transports() try {
    const bool advanced = transports.shared_memory->poll(deliver);
    return (transports.network && poll_network(*transports.network)) || advanced;
} catch (const std::exception&) {
    abort_job_over_exception();
}

bool progress() try {
    bool advanced = poll_transports();
    if (is_stalled())
        advanced |= retry_stalled();
    if (Completion::any_callback_is_due()) {
        Completion::run_due_callbacks();
        advanced = true;
    }
    if (advanced)
        notify_threads();
    return advanced;
} catch (const std::exception&) {
    abort_job_over_exception();
}

void progress_or_yield() {
    // A program that tests between long computations must not lose its time slice each time.
    constexpr Nanoseconds busy_loop_period = 20 * microsecond;
    static Nanoseconds last_idle = 0;
    if (progress() || !(Job::get().oversubscribed || Lock::is_shared()))
        return;
    if (now() - last_idle < busy_loop_period) {
        const Unlocked unlocked;
        sched_yield();
    }
    last_idle = now();
}

void progress_in_proportion(int requests) {
    constexpr int requests_per_poll = 16;
    constexpr Nanoseconds patience_per_request = 4; // For a sender that has only been held up by a full inbox.
    Nanoseconds patience = requests * patience_per_request;
    if (!progress())
        return;
    for (int polls = requests / requests_per_poll; polls > 0 && patience > 0;) {
        const Nanoseconds start = now();
        if (progress()) {
            --polls;
        } else {
            if (const Unlocked unlocked; Job::get().oversubscribed)
                sched_yield();
            patience -= now() - start;
        }
    }
}

void wait_until(Condition over, WaitStyle style) {
    // Threads may outnumber the processors unseen, and one that spins would keep taking the lock from the others.
    const int patience = Job::get().oversubscribed || style.is_for_launcher ? 0
                         : Lock::is_shared()                                ? spins / 64
                                                                            : spins;
    int idle_polls = 0;
    unsigned busy_polls = 0;
    Nanoseconds idle_since = 0;
    while (!over()) {
        if (progress()) {
            if (++busy_polls % 16 == 0) // Work may never run out, and the other threads need their turn.
                const Unlocked unlocked;
            idle_polls = 0;
            idle_since = 0;
        } else if (idle_polls < patience) {
            ++idle_polls;
            const Unlocked unlocked;
            relax();
        } else {
            const Nanoseconds time = now();
            idle_since = idle_since == 0 ? time : idle_since;
            const Nanoseconds idle = time - idle_since;
            const Nanoseconds retry = is_stalled() ? std::clamp(idle / 8, 50 * microsecond, 10 * millisecond) : forever;
            if (idle < yielding_time && time >= no_yielding_before && !style.is_for_launcher)
                yield(time);
            else if (const Nap nap = sleep_observably(over, style, idle, std::min(retry, style.longest_sleep));
                     nap == Nap::wait_over)
                return;
            else if (nap == Nap::work_found)
                idle_since = 0;
        }
    }
}

bool only_inbox_needs_progress() {
    return !transports.network && !transports.shared_memory->has_transfers() && !is_stalled() &&
           !Completion::any_callback_is_due();
}

const Header* spin_for_packet() {
    if (Job::get().oversubscribed || Lock::is_shared() || !only_inbox_needs_progress())
        return nullptr;
    const shm::RingReader& inbox = transports.shared_memory->reader;
    for (int spin = 0; spin < spins; ++spin) {
        if (const Header* header = inbox.peek())
            return header;
        relax();
    }
    return nullptr;
}

void flush_transports() {
    flush(/*finalizing=*/false);
}

void finalize_transports() {
    flush(/*finalizing=*/true);
}

} // namespace cohort
