/// Moving all communication on, and waiting.
///
/// There is no progress thread: things move while some thread is inside MPI. A failure that no call can return, such as
/// running out of memory for a message that has arrived, ends the job.
#pragma once

#include "base/clock.hpp"
#include "p2p/completion.hpp"

namespace cohort {

struct Header;

/// Does what can be done without waiting, and returns whether there was anything. May drop the lock.
bool progress();

/// The part of `progress` that only takes in packets and moves bodies. Keeps the lock.
bool poll_transports();

/// For the calls that programs repeat in a loop, such as MPI_Test: gives way to the others on an oversubscribed host.
void progress_or_yield();

/// Progress that goes on while there is work, for about as long as it takes to look at so many requests. A loop over an
/// array of them then needs a bounded number of passes to complete them all, however long the array.
void progress_in_proportion(int requests);

/// Refers to something that can be called to ask whether a wait is over.
class Condition {
public:
    template <typename Test>
    Condition(const Test& test)
        : test_(&test), call_([](const void* erased) -> bool { return (*static_cast<const Test*>(erased))(); }) {}
    bool operator()() const { return call_(test_); }

private:
    const void* test_;
    bool (*call_)(const void*);
};

struct WaitStyle {
    /// An answer through PMIx takes long, so that wait neither spins nor yields.
    bool is_for_launcher = false;
    /// For a condition that can change with no packet and no ring of the doorbell.
    Nanoseconds longest_sleep = forever;
};

/// Makes progress until `over` holds: spins, then yields, then sleeps in the kernel. Drops the lock meanwhile. `over`
/// is not asked again once it has truly held, but it must remember nothing: see Completion::would_satisfy.
void wait_until(Condition over, WaitStyle style = {});

/// Waits, and then throws the completion's error if it has one.
inline void wait_for(Completion& completion) {
    if (!completion.is_done())
        wait_until([&] { return completion.is_done(); });
    completion.throw_if_failed();
}

/// Whether progress would have nothing to look at but the inbox.
bool only_inbox_needs_progress();

/// Spins briefly for the next packet in the inbox, if nothing else needs this process. Null if none has come.
const Header* spin_for_packet();

/// Waits until nothing that this process has sent depends on it any more.
void flush_transports();

/// The same, and tells the peers that it has finalized. It may then exit.
void finalize_transports();

} // namespace cohort
