/// The members of a communicator, and how to address each.
#pragma once

#include "group/group.hpp"
#include "p2p/context.hpp"

#include <memory>
#include <vector>

namespace cohort {

/// The id that each member gave its context. One number when all chose the same, as they mostly do.
class ContextIds {
public:
    ContextIds() = default;
    explicit ContextIds(ContextId common) : common_(common) {}

    /// `id_of(rank)` for each rank below `size`, which is not 0.
    template <typename IdOf>
    ContextIds(int size, const IdOf& id_of) : common_(id_of(0)) {
        int agreeing = 1;
        while (agreeing < size && id_of(agreeing) == common_)
            ++agreeing;
        if (agreeing == size)
            return;
        table_ = make<Table>();
        table_->ids.reserve(size);
        for (int rank = 0; rank < size; ++rank)
            table_->ids.push_back(id_of(rank));
    }

    ContextId operator[](int rank) const {
        if (table_) [[unlikely]]
            return table_->ids[rank];
        return common_;
    }

    bool all_agree() const { return !table_; }

private:
    struct Table : Object {
        std::vector<ContextId> ids;
    };

    ContextId common_{};
    Ref<Table> table_;
};

class Hosts;
class CombiningTree;

/// What collectives have worked out about a membership. A copy of a membership is mostly made in order to be changed,
/// so its caches start empty.
template <typename T>
struct MembershipCache {
    MembershipCache() = default;
    MembershipCache(const MembershipCache& /*other*/) noexcept {}
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
    MembershipCache& operator=(const MembershipCache& /*other*/) noexcept {
        lookups = 0;
        value = nullptr;
        return *this;
    }

    Count lookups = 0;
    std::shared_ptr<T> value;
};

/// A value, and cheap to copy.
struct Membership {
    Group processes;
    ContextIds contexts;
    int rank = MPI_UNDEFINED; ///< This process's, if it is a member.
    /// Whether this host has more ranks than processors. It selects algorithms, so the members on this host must have
    /// agreed on it. Those on other hosts may have agreed otherwise.
    bool host_is_oversubscribed = false;
    bool may_span_hosts = false;
    mutable MembershipCache<const Hosts> hosts{};
    mutable MembershipCache<CombiningTree> flags{};

    int size() const { return processes.size(); }
};

} // namespace cohort
