/// Puts a message in the program's terms: its communicator, its peer's rank there, and what it belongs to.
#pragma once

#include "comm/communicator.hpp"

#include <map>
#include <set>

namespace cohort {

/// A message that this process waits for, has sent, or holds as unexpected.
struct Traffic {
    const Communicator* comm; ///< Null between processes that have no communicator yet.
    bool is_internal;
    std::optional<ProcessId> peer; ///< Nothing stands for any source.
    Tag tag;

    /// A window's own communicator is the only one that never has a handle. A file uses that of its window.
    bool is_on_window() const { return comm && comm->handle == 0 && !comm->is_inter(); }
    /// Where a window's target is asked for a lock, any member may be holding it.
    bool may_involve_anybody() const {
        return is_on_window() && (!is_internal || collective_kind_of(tag) == CollectiveKind::one_sided);
    }

    /// As in "with tag 5 on MPI_COMM_WORLD".
    std::string circumstances() const;
};

/// The group of `comm` that `process` is in, and its rank there. The rank is negative if it is in neither.
std::pair<const Membership&, int> find_member(const Communicator& comm, ProcessId process);

/// Finds the communicators of messages from their context ids. Valid until a communicator is made or freed.
class CommunicatorIndex {
public:
    /// `destinations` are those that `sent` will be asked about.
    explicit CommunicatorIndex(const std::set<ProcessId>& destinations);

    /// For a message to this process.
    Traffic inbound(MatchingId matching, std::optional<ProcessId> sender, Tag tag) const;
    /// For a message from this process, which names only its receiver's context.
    Traffic sent(MatchingId matching, ProcessId destination, Tag tag) const;

private:
    using PeerContext = std::pair<ContextId, ProcessId>;
    static constexpr ProcessId every_member{-1};

    std::map<ContextId, const Communicator*> by_own_context_;
    std::multimap<PeerContext, const Communicator*> by_peer_context_;
};

} // namespace cohort
