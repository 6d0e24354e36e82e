#include "engine/peer.hpp"

#include "engine/engine.hpp"
#include "registry/counters.hpp"
#include "runtime/abort.hpp"

namespace cohort {

Peer::State Peer::state() const {
    if (!connection_)
        return error_ ? State::failed : State::sentinel;
    return connection_->peer_has_finalized() ? State::finalized : State::connected;
}

Connection* Peer::try_connect(bool is_urgent) try {
    Engine& own = engine();
    if (error_ || (own.monitor && own.monitor->suspects(id)))
        return nullptr;
    try {
        if (id == own.self) {
            set_connection(own.transports.connect_to_self(id));
            return connection_;
        }
        if (own.processes.is_foreign(id)) {
            set_connection(own.transports.connect(id, own.processes.foreign().at(id).address));
            return connection_;
        }
        if (!lookup_)
            lookup_ = own.launcher.look_up_address(own.processes.name_of(id), own.transports.doorbell());
        if (const std::optional<std::string> address = lookup_->poll(is_urgent))
            set_connection(own.transports.connect(id, *address));
    } catch (Error& error) {
        own.processes.report_failure(id, std::move(error));
    }
    return connection_;
} catch (const std::exception&) { // Out of memory, perhaps with half of a message sent.
    abort_job_over_exception();
}

void Peer::set_connection(NewConnection made) {
    assert(state() == State::sentinel && made.connection);
    made_ = made;
    connection_ = made.connection;
    lookup_.reset();
    ++counters.connections;
    update_fast_path();
}

void Peer::release_connection() {
    const NewConnection to_exited = Transports::connection_to_exited();
    if (connection_ == to_exited.connection || state() != State::finalized || !engine().transports.try_disconnect(id))
        return;
    made_ = to_exited;
    connection_ = made_.connection;
    update_fast_path();
}

void Peer::note_exit() {
    if (error_ || std::exchange(has_exited_, true))
        return;
    if (made_.connection)
        made_.connection->close(
            {MPI_ERR_OTHER, engine().processes.describe(id) + " has exited in the middle of a message"});
    lookup_.reset();
    made_ = Transports::connection_to_exited();
    connection_ = made_.connection;
    update_fast_path();
}

bool Peer::wake_if_away(PeerDemand demand, Nanoseconds time) {
    // This process may only ever have received from it.
    Connection* known =
        connection_ || !engine().processes.is_local(id) ? connection_ : try_connect(/*is_urgent=*/false);
    return known && known->wake_peer_if_away(demand, time);
}

void Peer::allow_fast_path(bool is_allowed) {
    allows_fast_path_ = is_allowed;
    update_fast_path();
}

void Peer::update_fast_path() const {
    engine().processes.fast_connections[id] = connection_ && allows_fast_path_ && !is_tracing ? made_.fast : nullptr;
}

} // namespace cohort
