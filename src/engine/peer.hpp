/// What this process knows of one other: its state, and the connection to it.
///
///     sentinel --> connected <--> finalized        (a process may open another session)
///         |            |
///         +------------+--> failed
#pragma once

#include "engine/transports.hpp"

namespace cohort {

class Peer : public Hook<Peer> {
public:
    enum class State : std::uint8_t {
        sentinel,  ///< Only an id. Its address is looked up when it is first needed.
        connected, ///< Packets can be sent.
        finalized, ///< It will answer nothing, and all that it sent has been delivered.
        failed,    ///< For good: it cannot be reached.
    };

    explicit Peer(ProcessId process) : id(process) {}

    State state() const;
    bool has_failed() const { return has_failed_; }
    /// Why it has failed.
    const Error& error() const { return *error_; }

    /// Null for a sentinel and for a peer that has failed.
    Connection* if_connected() const { return connection_; }
    /// The same after an attempt to connect, which never blocks: call it again until the peer has published its
    /// address. A lookup that `is_urgent` is repeated more often. A failure to connect is a failure of the peer.
    Connection* connection(bool is_urgent = true) { return connection_ ? connection_ : try_connect(is_urgent); }
    void set_connection(NewConnection made);

    /// Frees the connection to a peer that has finalized and exited, if its transport is done with it.
    void release_connection();

    /// In a job that tolerates faults: it has finalized and exited, so nothing must wait for it to take in packets.
    void note_exit();
    bool has_exited() const { return has_exited_; }

    /// For Operation::wake_peer_if_away.
    bool wake_if_away(PeerDemand demand, Nanoseconds time);

    /// Whether a short message may bypass the send queue (engine/fast_path.hpp). It may by default.
    void allow_fast_path(bool is_allowed);

    const ProcessId id;
    bool has_said_goodbye = false; ///< It has finalized, so that its end is no failure.

private:
    friend class ProcessTable;

    Connection* try_connect(bool is_urgent);
    void update_fast_path() const;

    Connection* connection_ = nullptr;
    NewConnection made_; ///< Stays after a failure, in order to be closed.
    std::unique_ptr<AddressLookup> lookup_;
    std::unique_ptr<const Error> error_; ///< Set when a failure is reported.
    bool has_failed_ = false;            ///< Set when it is handled.
    bool has_exited_ = false;
    bool allows_fast_path_ = true;
};

} // namespace cohort
