/// A communicator: its members, and this process's context for it.
///
/// It lives for as long as a handle or a pending operation refers to it, so what was started on it completes after it
/// has been freed.
#pragma once

#include "coll/team.hpp"
#include "comm/session.hpp"
#include "comm/tags.hpp"
#include "comm/topology.hpp"
#include "objects/attributes.hpp"
#include "objects/error_handler.hpp"
#include "objects/info.hpp"
#include "p2p/fast_routes.hpp"
#include "p2p/send_buffer.hpp"

#include <array>
#include <map>
#include <memory>
#include <string>
#include <tuple>

namespace cohort {

class Recovery;

class Communicator : public ErrorHandlerOwner, public Hook<Communicator>, public Pooled {
public:
    /// It has a context at once, and can be used when its members have been set.
    Communicator();
    explicit Communicator(ContextId fixed);
    ~Communicator() override;

    /// Every communicator of this process.
    static const List<Communicator, Communicator>& all() { return all_; }

    const ErrorHandlerOwner* parent_session() const override { return session.get(); }

    void set_members(const Membership& members);
    /// Makes it an intercommunicator, once it has its own members.
    void set_remote_members(const Membership& members) { set_peers(members); }
    /// Lets local calls use it while it is being made, as if it had the groups of `parent`.
    void set_provisional_members(const Communicator& parent);

    int rank() const { return local.rank; }
    int size() const { return local.size(); }
    bool is_inter() const { return peers.rank == MPI_UNDEFINED; }

    /// For a point-to-point message.
    Envelope envelope(int destination, int tag) const {
        return {peers.processes[destination], rank(), user_matching_id(peers.contexts[destination]), tag,
                &context.user};
    }

    /// The local members, for the next collective call. All members make the blocking calls in the same order, and
    /// likewise the others. The standard asks for one order of both, but programs break that and other MPIs allow it.
    Team team(CollectiveKind kind, CallMode mode) {
        const std::uint64_t call = mode == CallMode::blocking ? 2 * ++blocking_calls_ : 2 * ++nonblocking_calls_ + 1;
        return {local, context.internal, collective_tag(kind, call), mode};
    }

    /// The same for comparing the members' calls, which have one order whatever their form
    /// (analysis/collective_check.hpp).
    Team team_for_check(CallMode mode) {
        return {local, context.internal, collective_tag(CollectiveKind::check, ++checked_calls_), mode};
    }

    /// The numbers in the tags of the next blocking, nonblocking and checked call.
    std::array<std::uint64_t, 3> next_calls() const {
        return {2 * blocking_calls_ + 2, 2 * nonblocking_calls_ + 3, checked_calls_ + 1};
    }

    /// Its name for an error message, or a generic phrase if it has none.
    std::string description() const;

    /// Throws an Error if this is an intercommunicator. `purpose` names what needs a single group.
    void require_one_group(std::string_view purpose) const;

    FastRoutes routes; ///< Fast-path routes to the peers, if their group is regular.
    Membership peers;  ///< The group that point-to-point ranks refer to: the remote group, or the same as `local`.
    Membership local;
    Context context;
    Ref<Session> session;
    Ref<const Topology> topology; ///< Or null.
    Attributes attributes;
    std::string name;
    Ref<Info> hints; ///< Those that the program has given, or null.
    Ref<SendBuffer> send_buffer;
    bool spans_jobs = false;
    bool is_disconnected = false; ///< From the start of MPI_Comm_disconnect on.
    bool has_members = false;     ///< Its final ones, under their own context ids.
    bool is_private = false;      ///< It is a window's or a file's, and the program has no handle for it.
    bool is_closed = false;       ///< No member needs this one for it any more (comm/failures.hpp).
    bool wants_probes = false;    ///< The program has asked for its failed members.
    std::uint32_t probe_rounds = 0;
    std::unique_ptr<Recovery> recovery; ///< Or null.
    /// How many have been made, by the peer's rank, the tag, and whether they send.
    std::map<std::tuple<int, int, bool>, Tag> partitioned_requests;

private:
    void initialize();
    void set_peers(const Membership& members);

    static constinit List<Communicator, Communicator> all_;

    std::uint64_t blocking_calls_ = 0;
    std::uint64_t nonblocking_calls_ = 0;
    std::uint64_t checked_calls_ = 0;
};

} // namespace cohort
