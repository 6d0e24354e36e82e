/// What a communicator knows and does about failures: User-Level Failure Mitigation. It gets this on first need.
///
/// A failure ends only the operations that name the failed process, so a collective that it has left in order completes
/// everywhere. A member that has to leave a collective *abandons* it, and every later one. That damage, like a
/// revocation, is flooded over a binomial graph (Bouteiller, Bosilca and Dongarra, EuroMPI 2015) that is mended around
/// the members which have failed or gone. Should the news not come, as when a constructor has failed at only some
/// members, one that waits for long in a collective with a failed member abandons it by itself.
///
/// Ranks here count through both groups of an intercommunicator. It keeps its communicator while it waits for anything.
#pragma once

#include "comm/exchange.hpp"
#include "comm/recovery_message.hpp"

#include <functional>

namespace cohort {

class Recovery final : private Interruptions, private Operation {
public:
    /// How long a collective may go on once a member has failed. That member may have done its part.
    static constexpr Nanoseconds patience = 500 * millisecond;

    static Recovery& of(Communicator& comm);

    explicit Recovery(Communicator& comm);
    ~Recovery();

    const UnionTeam& groups() const { return groups_; }
    const Membership& members() const { return groups_.team().members(); }

    // Failures.

    void note_failure(ProcessId process);
    Error failure_of(int rank) const;
    /// That of the first.
    Error failure() const { return failure_of(failed_.empty() ? RecoveryMessage::nobody : failed_.front()); }
    /// In the order in which they have become known.
    const std::vector<int>& failed() const { return failed_; }
    int acknowledged() const { return acknowledged_; }
    /// Raises `acknowledged` to that many, or to all.
    void acknowledge(int count);

    /// Whether that member has failed or gone.
    bool is_absent(int rank) const { return consensus_.is_absent(rank); }

    // Damage.

    void revoke();
    bool is_revoked() const { return damage_.is_revoked; }
    /// Its revocation, or else its first failure, or else nothing.
    std::optional<Error> fault() const { return revocation_ || failed_.empty() ? revocation_ : failure(); }
    /// Abandons the collectives that have yet to start, and those that have no number.
    void abandon_collectives() { abandon(collective_tag(CollectiveKind::barrier)); }

    // Agreements.

    /// Is called from progress, once the failures in the decision are known here.
    using Decided = std::function<void(const Ballot& decision)>;
    /// `completion` counts it, and gets what `decided` throws.
    void agree(Ballot own, Completion& completion, Decided decided);
    bool has_agreed() const { return has_agreed_; }
    /// Starts a last agreement, which closes the communicator. Until then, members may ask for the earlier decisions.
    void start_closing();
    bool is_closing() const { return !closing_.is_done(); }
    /// For a communicator that is closed: tells those who may be waiting for this member.
    void say_gone();

    // For comm/failures.cpp.

    void receive(ProcessId sender, const RecoveryMessage& message);
    /// Call this periodically, with the operations that are pending on the communicator.
    void check(std::span<const Operation::Description> pending);
    /// The members that it waits for itself.
    std::vector<int> awaited() const;

private:
    struct Awaiter {
        Completion* completion;
        Decided decided;
    };

    const Error* interruption_of(const MatchingContext& matching, Tag tag) const override;
    void abandon(Tag tag) override;

    Description describe() const override;
    bool fails_with(ProcessId /*process*/) const override { return false; }
    bool wake_peer_if_away(Nanoseconds time) override;

    void update_wildcards();
    void accept_failure(int rank) const;
    void add_damage(const Damage& damage, std::optional<int> informant = std::nullopt);
    void spread_damage();
    void inform_receivers();
    void send(int rank, RecoveryMessage message) const;
    void send_damage(int rank, RecoveryMessage::Kind kind);
    void note_gone(int rank);
    bool is_found_gone(int rank);
    void take_decision(std::uint64_t number, const Ballot& decision);
    void settle();

    Communicator& comm_;
    const UnionTeam groups_;
    Ref<Communicator> kept_;

    std::vector<int> failed_;
    int acknowledged_ = 0;
    std::optional<Error> wildcard_failure_;

    Damage damage_;
    std::optional<Error> revocation_;
    std::optional<Error> abandonment_;
    std::set<int> informed_;        ///< Of the damage as it is now.
    std::map<int, int> unanswered_; ///< How many times each has been sent news since it last answered all.
    std::set<int> asked_;           ///< Who have been sent news, and so will say when they are gone.
    std::set<int> correspondents_;  ///< Who will be told when this member is gone.
    Nanoseconds stalled_since_ = forever;

    Consensus consensus_;
    std::map<std::uint64_t, Awaiter> awaiters_;
    bool has_agreed_ = false;
    Completion closing_;
};

} // namespace cohort
