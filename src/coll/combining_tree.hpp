/// A software combining tree (Yew, Tzeng and Lawrie) in the shareable heap of a host's first member.
///
/// Each node has a counter and at most four children. The child that arrives last combines their values, and goes on to
/// the parent; the one that completes the root publishes the result in a line that all watch. So nobody waits for a
/// particular rank to run, and on an oversubscribed host a call takes one time slice of each.
///
/// The nodes are parts of the Halving, so operands meet in the same order as in messages, whoever combines them. They
/// are runs of consecutive ranks, which share caches and NUMA nodes when ranks are bound in order.
#pragma once

#include "coll/halving.hpp"
#include "datatype/op.hpp"

namespace cohort {

class CombiningTree {
public:
    static constexpr Count most_bytes = 112;
    static constexpr Count nowhere = -1;

    /// For rank 0: where it has made room for a tree in its heap, or `nowhere`. Either every member then constructs
    /// one, or it is abandoned.
    static Count allocate(const Membership& members);
    static void abandon(Count offset);
    /// Whether this member has mapped that heap, and can count on keeping it.
    static bool is_reachable(const Membership& members);

    CombiningTree(const Team& team, Count offset);
    CombiningTree(const CombiningTree&) = delete;
    CombiningTree& operator=(const CombiningTree&) = delete;
    ~CombiningTree();

    /// Starts a call. `op` is null if there is no data. With `for_leader_only`, the others go on waiting until rank 0
    /// calls `release`.
    void arrive(const Team& team, const Buffer& input, const Op* op, bool for_leader_only);
    /// False on all members if their tags or lengths have differed, or the type of any is not plain.
    /// `result` is then untouched.
    bool wait(const Team& team, const Buffer& result, bool as_leader);
    void release(const Buffer& result);

private:
    struct Line;
    struct Shared;
    class Wait;

    Line& slot(int rank) const;
    /// False if another child of the node is still to come.
    bool try_combine(int level, const Buffer& model, const Op* op) const;
    void publish(Line& line, const Line& from, const void* data, Count bytes) const;

    Shared* const shared_;
    const Group processes_;
    const coll::Halving halving_;
    const int rank_;
    std::uint32_t call_ = 0;
};

} // namespace cohort
