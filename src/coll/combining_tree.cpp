#include "coll/combining_tree.hpp"

#include "base/never_destroyed.hpp"
#include "ipc/shareable_heap.hpp"
#include "p2p/channel.hpp"

#include <list>

namespace cohort {
namespace {

/// A node spans this many levels of the Halving.
constexpr int levels_per_node = 2;

/// No call has this signature, whose low bits are a length.
constexpr std::uint64_t mismatch = UINT64_MAX;

std::uint64_t signature_of(const Team& team, const Buffer& input) {
    if (input.plain_bytes() < 0)
        return mismatch;
    return static_cast<std::uint64_t>(team.tag()) << 8 | static_cast<std::uint64_t>(input.bytes());
}

} // namespace

/// A rank's operand, a node's partial result in the slot of its last rank, or the result.
struct alignas(false_sharing_range) CombiningTree::Line {
    std::atomic<std::uint32_t> call; ///< In a result, publishes the rest. In a slot, only tells a hang report.
    std::atomic<bool> has_sleeper;   ///< Its rank, or for a result any. Sequentially consistent with the result.
    std::atomic<bool> has_left;      ///< Its rank, which is about to count itself out of `users`.
    std::uint64_t signature;
    std::array<std::byte, most_bytes> data;
};

/// Valid when zero-filled, but for `users`. The slots follow it, and then the counters.
struct CombiningTree::Shared {
    struct alignas(false_sharing_range) Counter {
        std::atomic<std::uint64_t> arrivals; ///< Orders the children's slots before their combining.
    };

    static Count bytes_for(int size) {
        return static_cast<Count>(sizeof(Shared) + size * (sizeof(Line) + sizeof(Counter)));
    }

    Line& slot(int rank) { return reinterpret_cast<Line*>(this + 1)[rank]; }

    /// A block of this process's heap that holds a tree. It stays until each of its members has left it or has failed.
    struct Block {
        bool is_in_use() const {
            auto& shared = *reinterpret_cast<Shared*>(memory.data());
            int users = shared.users.load(std::memory_order_acquire);
            for (const ProcessId process : engine().processes.failed())
                if (const int rank = members.rank_of(process); rank >= 0 && !shared.slot(rank).has_left)
                    --users;
            return users > 0;
        }
        ipc::ShareableBlock memory;
        Group members;
    };
    static std::list<Block>& blocks() {
        static NeverDestroyed<std::list<Block>> instance;
        return instance.value;
    }

    alignas(false_sharing_range) std::atomic<int> users; ///< Orders their last reads before the memory's reuse.
    Line for_leader;
    Line for_all;
};

/// Waits for a result. As an event source it learns when this process is about to sleep, and as an operation it can be
/// described and can fail.
class CombiningTree::Wait final : public EventSource, public Operation {
public:
    Wait(const CombiningTree& tree, const Team& team, Line& result)
        : Operation(nullptr), tree_(tree), team_(team), result_(result) {
        track();
        if (disruptions != 0) [[unlikely]]
            fail_unless_it_may_wait();
    }
    ~Wait() override {
        disarm();
        stop_tracking();
    }

    bool is_over() const { return result_.call == tree_.call_; }

    std::optional<Error> error;

private:
    /// Another thread may find the result first, and must then wake this one. An arrival outdates a hang report.
    bool poll() override {
        if (described_ && has_arrived(*described_))
            return std::exchange(described_, std::nullopt).has_value();
        return is_over() && !std::exchange(has_reported_, true);
    }
    void fail_unless_it_may_wait() {
        if (const Error* interruption = team_.matching().interruption_of(team_.tag()))
            return fail(*interruption);
        for (const ProcessId process : engine().processes.failed())
            if (fails_with(process))
                return fail(engine().processes.peer(process).error());
    }

    /// A member that has arrived may have died while it was combining for the others.
    bool fails_with(ProcessId process) const override { return !is_over() && tree_.processes_.contains(process); }
    void interrupt(const Error& reason) override { fail(reason); }

    bool has_arrived(int rank) const { return tree_.slot(rank).call.load(std::memory_order_relaxed) == tree_.call_; }
    bool arm() override {
        tree_.slot(tree_.rank_).has_sleeper = is_armed_ = true;
        result_.has_sleeper = true;
        return true;
    }
    void disarm() override {
        if (std::exchange(is_armed_, false))
            tree_.slot(tree_.rank_).has_sleeper = false;
    }

    Description describe() const override {
        const auto context = static_cast<std::uint64_t>(team_.matching().id);
        const auto waits_for = [&](std::optional<ProcessId> peer) {
            return Description{.kind = peer ? Kind::probe : Kind::transfer,
                               .peer = peer,
                               .context = context,
                               .tag = team_.tag(),
                               .own_context = context};
        };
        for (int rank = 0; rank < team_.size(); ++rank)
            if (!has_arrived(rank))
                return waits_for(tree_.processes_[described_.emplace(rank)]);
        const bool leader_is_busy = !is_over() && tree_.shared_->for_leader.call == tree_.call_;
        return waits_for(leader_is_busy ? std::optional(tree_.processes_[0]) : std::nullopt);
    }

    void fail(const Error& reason) override {
        error = reason;
        complete();
    }

    const CombiningTree& tree_;
    const Team& team_;
    Line& result_;
    mutable std::optional<int> described_; ///< The rank that it has said it waits for.
    bool is_armed_ = false;
    bool has_reported_ = false;
};

Count CombiningTree::allocate(const Membership& members) {
    Shared::blocks().remove_if([](const Shared::Block& block) { return !block.is_in_use(); });
    const Count bytes = Shared::bytes_for(members.size());
    ipc::ShareableBlock block(bytes, ipc::ShareableHeap::Arena::flags);
    const std::optional<Count> offset = ipc::offset_in_own_heap(block.data());
    if (!offset)
        return nowhere;
    std::memset(block.data(), 0, bytes);
    reinterpret_cast<Shared*>(block.data())->users = members.size();
    Shared::blocks().push_back({std::move(block), members.processes});
    return *offset;
}

void CombiningTree::abandon(Count offset) {
    reinterpret_cast<Shared*>(&ipc::own_shareable_heap()->bytes[offset])->users = 0;
}

/// The connection to a process of another job goes away once that has exited.
bool CombiningTree::is_reachable(const Membership& members) {
    ProcessTable& processes = engine().processes;
    if (processes.has_foreign(members.processes) || !processes.is_local(members.processes[0]))
        return false;
    Peer& owner = processes.peer(members.processes[0]);
    wait_until([&] { return owner.connection() || owner.has_failed(); },
               {.is_external = true, .longest_sleep = millisecond});
    return !owner.has_failed() && owner.connection()->peer_heap();
}

CombiningTree::CombiningTree(const Team& team, Count offset)
    : shared_(reinterpret_cast<Shared*>(
          &engine().processes.peer(team.members().processes[0]).connection()->peer_heap()->bytes[offset])),
      processes_(team.members().processes), halving_(team), rank_(team.rank()) {}

CombiningTree::~CombiningTree() {
    slot(rank_).has_left = true;
    shared_->users.fetch_sub(1, std::memory_order_release);
}

CombiningTree::Line& CombiningTree::slot(int rank) const {
    static_assert(sizeof(Line) == false_sharing_range);
    return shared_->slot(rank);
}

void CombiningTree::arrive(const Team& team, const Buffer& input, const Op* op, bool for_leader_only) {
    if (const Error* interruption = team.matching().interruption_of(team.tag())) [[unlikely]]
        throw Error(*interruption); // An earlier call may have left the counters in any state.
    Line& own = slot(rank_);
    own.signature = signature_of(team, input);
    pack(input, 0, own.data.data(), input.bytes());
    own.call.store(++call_, std::memory_order_relaxed);
    for (int level = 0; level < halving_.levels(); level += levels_per_node)
        if (!try_combine(level, input, op))
            return;
    const Line& root = slot(processes_.size() - 1);
    publish(for_leader_only ? shared_->for_leader : shared_->for_all, root, root.data.data(), input.bytes());
}

/// The node's children are the parts at `level`.
bool CombiningTree::try_combine(int level, const Buffer& model, const Op* op) const {
    const int top = std::min(level + levels_per_node, halving_.levels());
    const Ranks node = halving_.own(top);
    const int children = level == 0 ? node.size() : 1 << (top - level);
    if (children == 1)
        return true;
    // No two nodes have their halves meet at the same rank.
    auto* counters = reinterpret_cast<Shared::Counter*>(&slot(processes_.size()));
    const int middle = halving_.part(2 * halving_.own_index(top), top - 1).end;
    if ((counters[middle].arrivals.fetch_add(1, std::memory_order_acq_rel) + 1) % children != 0)
        return false;
    halving_.for_each_meeting(level, top, [&](Ranks lower, Ranks upper) {
        Line& left = slot(lower.end - 1);
        Line& right = slot(upper.end - 1);
        if (left.signature != right.signature)
            right.signature = mismatch;
        else if (op && left.signature != mismatch && model.plain_bytes() > 0)
            op->combine(left.data.data(), right.data.data(), right.data.data(), model.count, *model.type);
    });
    return true;
}

void CombiningTree::publish(Line& line, const Line& from, const void* data, Count bytes) const {
    line.signature = from.signature;
    copy_bytes(line.data.data(), static_cast<const std::byte*>(data), bytes);
    line.call = call_;
    if (!line.has_sleeper || !line.has_sleeper.exchange(false))
        return;
    Completion sent; // An error in it is the failure of a sleeper, which does not change the result.
    for (int rank = 0; rank < processes_.size(); ++rank)
        if (slot(rank).has_sleeper)
            Channel::to(processes_[rank])
                .queue.send({.kind = PacketKind::wake, .sender = engine().global_self}, no_data(), 0, sent);
    if (!sent.is_done())
        wait_until([&] { return sent.is_done(); });
}

bool CombiningTree::wait(const Team& team, const Buffer& result, bool as_leader) {
    Line& line = as_leader ? shared_->for_leader : shared_->for_all;
    if (line.call != call_) {
        Wait wait(*this, team, line);
        wait_until([&] { return wait.is_over() || wait.error; });
        if (!wait.is_over()) {
            team.matching().abandon(team.tag());
            throw Error(*wait.error);
        }
    }
    poll_events(); // Programs count on a barrier to take in what was sent before it.
    if (line.signature == mismatch)
        return false;
    unpack(result, 0, line.data.data(), result.bytes());
    return true;
}

void CombiningTree::release(const Buffer& result) {
    publish(shared_->for_all, shared_->for_leader, result.base, result.bytes());
}

} // namespace cohort
