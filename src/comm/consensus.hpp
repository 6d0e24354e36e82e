/// One member's part in the agreements of a communicator: the Early Returning Agreement of Hérault, Bouteiller,
/// Bosilca, Gamell, Teranishi, Parashar and Dongarra (SC 2015).
///
/// Contributions are combined up a binomial tree, and the root's decision goes down it, in 2 log n steps. A member's
/// parent is its nearest live ancestor, or else the lowest live rank, which is the root. One whose parent fails sends
/// its contribution again. A new root asks its children first, since one may have the old root's decision. So a member
/// that has decided returns at once, but must go on answering until a later agreement shows that all have decided.
///
/// It needs a failure detector that is never wrong and in the end misses nothing, and channels that keep their order.
/// It neither sends nor waits by itself, so the tests run it on simulated machines.
#pragma once

#include "comm/ballot.hpp"

#include <map>
#include <set>

namespace cohort {

class Consensus {
public:
    struct Message {
        enum class Kind : std::uint8_t { contribution, decision, query };

        Kind kind;
        std::uint64_t number; ///< All members start their agreements in the same order.
        Ballot ballot;
    };

    Consensus(int rank, int size) : rank_(rank), size_(size) {}

    /// Starts the next agreement, and returns its number. Fills in `failed` and `oldest_open`.
    std::uint64_t start(Ballot own);
    void receive(int from, const Message& message);

    /// Each takes a member out of all agreements, and has its messages ignored. One that is absent has left in order.
    void note_failed(int rank);
    void note_absent(int rank);
    bool is_absent(int rank) const { return absent_.contains(rank); }

    /// The members that its open agreements wait for.
    std::vector<int> awaited() const;

    // What the calls above leave for the caller to take.
    std::vector<std::pair<int, Message>> outbox;             ///< With their destinations.
    std::vector<std::pair<std::uint64_t, Ballot>> decisions; ///< Of agreements that have been started here.

private:
    struct Agreement {
        std::optional<Ballot> combined;
        std::set<int> heard;   ///< Whose contributions are in it.
        std::set<int> askers;  ///< Who must be told the decision.
        std::set<int> queried; ///< By this member, as a new root.
        std::optional<int> sent_to;
    };

    std::optional<int> parent() const;
    std::vector<int> missing_children(const Agreement& agreement) const;
    void add_children(int ancestor, std::vector<int>& children) const;
    void advance(std::uint64_t number);
    void decide(std::uint64_t number, Ballot ballot);

    const int rank_;
    const int size_;
    std::set<int> absent_;
    std::set<int> failed_; ///< Among those.
    std::uint64_t started_ = 0;
    std::map<std::uint64_t, Agreement> open_; ///< Others may have contributed to one that has not been started here.
    std::map<std::uint64_t, Ballot> decided_;
    std::uint64_t forgotten_ = 0; ///< All members have decided those before this one.
};

} // namespace cohort
