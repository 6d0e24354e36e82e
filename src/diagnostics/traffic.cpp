#include "diagnostics/traffic.hpp"

namespace cohort {
namespace {

std::string where(const Traffic& traffic) {
    const Communicator* comm = traffic.comm;
    if (!comm)
        return "";
    if (!comm->name.empty())
        return " on " + comm->name;
    if (traffic.is_on_window())
        return " on a window";
    return comm->is_inter() ? " on an intercommunicator" : fmt::format(" on a communicator of {}", comm->size());
}

} // namespace

std::string Traffic::circumstances() const {
    if (is_internal)
        return fmt::format("in {}{}", describe_internal_tag(tag), where(*this));
    return (tag == MPI_ANY_TAG ? "with any tag" : fmt::format("with tag {}", tag)) + where(*this);
}

std::pair<const Membership&, int> find_member(const Communicator& comm, ProcessId process) {
    const Membership& membership = comm.peers.processes.contains(process) ? comm.peers : comm.local;
    return {membership, membership.processes.rank_of(process)};
}

CommunicatorIndex::CommunicatorIndex(const std::set<ProcessId>& destinations) {
    for (const Communicator& comm : Communicator::all()) {
        by_own_context_[comm.context.id()] = &comm;
        for (const Membership* members : {&comm.local, &comm.peers}) {
            if (members->contexts.all_agree()) {
                by_peer_context_.emplace(PeerContext{members->contexts[0], every_member}, &comm);
                continue;
            }
            for (int rank = 0; rank < members->size(); ++rank)
                if (destinations.contains(members->processes[rank]))
                    by_peer_context_.emplace(PeerContext{members->contexts[rank], members->processes[rank]}, &comm);
        }
    }
}

Traffic CommunicatorIndex::inbound(MatchingId matching, std::optional<ProcessId> sender, Tag tag) const {
    const auto found = by_own_context_.find(context_of(matching));
    return {found == by_own_context_.end() ? nullptr : found->second, is_internal(matching), sender, tag};
}

Traffic CommunicatorIndex::sent(MatchingId matching, ProcessId destination, Tag tag) const {
    Traffic traffic{nullptr, is_internal(matching), destination, tag};
    const ContextId theirs = context_of(matching);
    for (const PeerContext& key : {PeerContext{theirs, every_member}, PeerContext{theirs, destination}})
        for (auto [entry, end] = by_peer_context_.equal_range(key); entry != end; ++entry)
            if (const auto [members, rank] = find_member(*entry->second, destination);
                rank >= 0 && members.contexts[rank] == theirs)
                traffic.comm = entry->second;
    return traffic;
}

} // namespace cohort
