#include "comm/communicator.hpp"

#include "comm/failures.hpp"
#include "comm/recovery.hpp"
#include "p2p/send.hpp"

namespace cohort {

constinit List<Communicator, Communicator> Communicator::all_;

Communicator::Communicator() {
    initialize();
}

Communicator::Communicator(ContextId fixed) : context(fixed) {
    initialize();
}

Communicator::~Communicator() {
    unlink();
}

void Communicator::initialize() {
    context.communicator = this;
    context.user.senders = &peers.processes;
    all_.push_back(*this);
}

void Communicator::set_members(const Membership& members) {
    local = members;
    set_peers(members);
}

void Communicator::set_peers(const Membership& members) {
    peers = members;
    const Group& group = peers.processes;
    spans_jobs = engine().processes.has_foreign(local.processes) || engine().processes.has_foreign(group);
    routes = !group.empty() && group.is_regular() && peers.contexts.all_agree()
                 ? FastRoutes(group, header_for(envelope(0, 0), {}, 0))
                 : FastRoutes();
    has_members = true;
    if (disruptions != 0) [[unlikely]]
        note_earlier_failures(*this);
}

void Communicator::set_provisional_members(const Communicator& parent) {
    local = parent.local;
    peers = parent.peers;
    spans_jobs = parent.spans_jobs;
}

std::string Communicator::description() const {
    if (!name.empty())
        return name;
    return is_inter() ? "the intercommunicator" : "the communicator";
}

void Communicator::require_one_group(std::string_view purpose) const {
    if (is_inter())
        fail(MPI_ERR_COMM, "{} has two groups, but {} needs an intracommunicator", description(), purpose);
}

} // namespace cohort
