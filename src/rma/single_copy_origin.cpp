#include "rma/single_copy_origin.hpp"

#include <algorithm>

namespace cohort::rma {
namespace {

/// Beyond this, the copy costs more than the system call.
constexpr Count longest_queued = 8 * kibibyte;
/// How much of an origin buffer with gaps is packed at a time. It stays in the cache for the kernel.
constexpr Count staging_bytes = 256 * kibibyte;

} // namespace

/// Keeps the target of a dynamic window from detaching memory. It never waits: while the target is changing its table,
/// no memory counts as attached.
class SingleCopyOrigin::RegionsLock {
public:
    RegionsLock(HostLocks& locks, const Target& target) : table_(target.regions) {
        if (table_)
            held_ = locks.try_hold(locks.of(target.rank).regions, LockMode::shared);
    }

    bool allows(const Buffer& remote) const { return !table_ || (held_ && table_->contains(remote)); }

private:
    const RegionTable* table_;
    HostLocks::Held held_;
};

SingleCopyOrigin::SingleCopyOrigin(HostLocks& locks, const std::vector<Target>& targets) : locks_(locks) {
    peers_.reserve(targets.size());
    for (const Target& target : targets)
        peers_.push_back({target, {target.allows_reads, {}}, {target.allows_writes, {}}});
}

SingleCopyOrigin::~SingleCopyOrigin() {
    assert(!has_work() && refused_.empty());
    if (is_linked())
        unlink();
}

SingleCopyOrigin::Peer* SingleCopyOrigin::find(int rank) {
    const auto found = std::ranges::lower_bound(peers_, rank, {}, [](const Peer& peer) { return peer.target.rank; });
    return found != peers_.end() && found->target.rank == rank ? &*found : nullptr;
}

bool SingleCopyOrigin::reaches(int rank, Direction direction) {
    Peer* peer = find(rank);
    return peer && peer->channel(direction).is_allowed;
}

bool SingleCopyOrigin::try_transfer(Direction direction, const TargetBuffer& target_buffer, const Buffer& own,
                                    Count bytes, bool may_queue) {
    Peer& peer = *find(target_buffer.rank);
    const Buffer remote = target_buffer.from(peer.target.base);
    if (!may_queue || bytes > longest_queued || !remote.is_contiguous() || !own.is_contiguous())
        return transfer_now(peer, direction, remote, own, bytes);

    std::vector<Copy>& queue = peer.channel(direction).queue;
    const Count offset = target_buffer.offset + remote.type->true_lower_bound();
    Copy& copy = queue.emplace_back(Copy{direction, target_buffer.rank, offset, bytes, own.data(), {}});
    ++queued_;
    if (copy.is_inline()) {
        copy_bytes(copy.data.data(), copy.own, bytes);
        ++queued_inline_;
    }
    if (queue.size() == ipc::VectoredCopy::most_runs)
        flush(peer, direction);
    else
        schedule();
    return true;
}

bool SingleCopyOrigin::transfer_now(Peer& peer, Direction direction, const Buffer& remote, const Buffer& own,
                                    Count bytes) {
    const RegionsLock regions(locks_, peer.target);
    if (!regions.allows(remote))
        return false;

    const bool is_staged = !own.is_contiguous();
    const Count chunk = is_staged ? std::min(bytes, staging_bytes) : bytes;
    const Scratch staging(is_staged ? chunk : 0, byte_type());
    std::byte* const stream = is_staged ? staging.buffer().data() : own.data();
    for (Count offset = 0; offset < bytes; offset += chunk) {
        const Count length = std::min(chunk, bytes - offset);
        if (is_staged && direction == Direction::write)
            pack(own, offset, stream, length);
        ipc::VectoredCopy copy(peer.target.process, direction);
        std::byte* next = stream;
        visit_runs(remote, offset, length, [&](const std::byte* run, Count run_bytes) {
            return copy.add(reinterpret_cast<std::uintptr_t>(run), std::exchange(next, next + run_bytes), run_bytes);
        });
        if (!copy.finish()) {
            peer.channel(direction).is_allowed = false;
            return false;
        }
        if (is_staged && direction == Direction::read)
            unpack(own, offset, stream, length);
    }
    return true;
}

void SingleCopyOrigin::flush(Peer& peer, Direction direction) {
    Channel& channel = peer.channel(direction);
    if (channel.queue.empty())
        return;
    const RegionsLock regions(locks_, peer.target);
    const std::size_t refused_before = refused_.size();
    ipc::VectoredCopy batch(peer.target.process, direction);
    for (const Copy& copy : channel.queue) {
        if (const Buffer remote = copy.target_buffer().from(peer.target.base); regions.allows(remote))
            batch.add(reinterpret_cast<std::uintptr_t>(remote.base), copy.own_buffer().data(), copy.bytes);
        else
            refused_.push_back(copy);
    }
    if (!batch.finish()) {
        channel.is_allowed = false;
        refused_.resize(refused_before);
        refused_.insert(refused_.end(), channel.queue.begin(), channel.queue.end());
    }
    queued_ -= std::ssize(channel.queue);
    queued_inline_ -= std::ranges::count_if(channel.queue, &Copy::is_inline);
    channel.queue.clear();
}

void SingleCopyOrigin::flush(int rank) {
    const auto flush_both = [&](Peer& peer) {
        flush(peer, Direction::write);
        flush(peer, Direction::read);
    };
    if (queued_ == 0)
        return;
    if (rank == all_targets)
        std::ranges::for_each(peers_, flush_both);
    else if (Peer* peer = find(rank))
        flush_both(*peer);
}

std::optional<SingleCopyOrigin::Copy> SingleCopyOrigin::take_refused() {
    if (refused_.empty())
        return std::nullopt;
    const Copy copy = refused_.back();
    refused_.pop_back();
    return copy;
}

/// Programs count on a put to arrive while they wait for something else, although the standard asks for a flush.
/// One that the system refuses here waits for the next call on the window.
bool SingleCopyOrigin::retry() {
    const bool had_work = has_work();
    flush(all_targets);
    return had_work;
}

} // namespace cohort::rma
