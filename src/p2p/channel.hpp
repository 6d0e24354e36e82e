/// The state of the point-to-point protocols (p2p/packet.hpp) between this process and one peer.
#pragma once

#include "datatype/stores.hpp"
#include "p2p/send_queue.hpp"

namespace cohort {

class Receive;
class UnansweredSend;
struct UnexpectedMessage;

class Channel {
public:
    /// Makes it on first use. It then stays until the peer is forgotten.
    static Channel& to(ProcessId process) {
        Channel* channel = number(process) < table().size() ? table()[process] : nullptr;
        return channel ? *channel : create(process);
    }

    static Channel& to(GlobalId process) { return to(engine().processes.id_of(process)); }

    /// Destroys the channel to a foreign process and takes that out of the process table, unless either is in use.
    static bool try_forget(ProcessId process);

    Peer& peer() const { return queue.peer; }

    SendQueue queue;

    // The sends that need an answer.
    std::unordered_map<Sequence, UnansweredSend*> unanswered;
    /// How many rendezvous in a row have found their receive posted, so that a speculative send would have paid.
    Count posted_in_time_streak = 0;
    bool has_speculative_put = false;
    Stores stores; ///< For staged copies.

    // The peer's messages that need an answer.
    Sequence last_received = 0;
    std::unordered_map<Sequence, Receive*> awaiting_data;
    /// Those that are unexpected, and so can still be cancelled. Null for one that was discarded with its communicator.
    std::unordered_map<Sequence, UnexpectedMessage*> unmatched;

    std::string control_message; ///< The parts of one that have come so far.

    // Flow control (p2p/unexpected.hpp).
    Count unexpected_bytes = 0;
    bool has_throttled_peer = false;

private:
    explicit Channel(Peer& peer) : queue(peer) {}

    static Channel& create(ProcessId process);
    static PointerTable<Channel>& table() { return table_.value; }

    /// Never destroyed, since the program's exit handlers may still call MPI.
    static constinit NeverDestroyed<PointerTable<Channel>> table_;
};

} // namespace cohort
