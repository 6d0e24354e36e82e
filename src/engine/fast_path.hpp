/// The fast path: a short message between two processes on one host, written to and read from the ring inline.
///
/// This is the one place where the layers above reach past the transport interface. It takes no request, queue,
/// allocation or virtual call. Each function either does the whole job, or does nothing and says so.
#pragma once

#include "base/lock.hpp"
#include "engine/engine.hpp"
#include "progress/wait.hpp"
#include "registry/tunables.hpp"

namespace cohort {

class FastPath {
public:
    /// The payload that fits a cache line together with its header.
    static constexpr std::size_t short_limit = shm::Ring::short_limit;
    /// The longest that is sent this way.
    static constexpr std::size_t medium_limit = shm::Connection::medium_limit;

    /// Null unless the process is local and connected, and neither has packets queued for it nor has throttled us.
    [[gnu::always_inline]] static FastConnection* connection_to(ProcessId process) {
        return engine().processes.fast_connections[process];
    }

    /// The ring in which such messages arrive, among all other packets from this host.
    [[gnu::always_inline]] static shm::RingReader& ring() { return engine().transports.shared_memory_.reader; }

    /// Whether progress would have nothing to look at but the inbox.
    static bool only_inbox_needs_progress() {
        return !EventSource::all().has_several() && !engine().transports.shared_memory_.has_transfers() &&
               !PendingWork::any() && !Completion::any_callback_is_due();
    }

    /// Spins briefly for the next packet in the inbox, if nothing else needs this thread. Null if none has come.
    [[gnu::noinline]] static const Header* spin_for_packet() {
        if (wait_environment.is_oversubscribed || Lock::is_contended() || !only_inbox_needs_progress())
            return nullptr;
        const Waiting waiting;
        const shm::RingReader& reader = ring();
        for (Count spins = tunables.spin_polls; spins > 0; --spins) {
            if (const Header* header = reader.peek())
                return header;
            cpu_relax();
        }
        return nullptr;
    }
};

} // namespace cohort
