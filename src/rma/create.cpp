#include "rma/create.hpp"

#include "base/namespaces.hpp"
#include "comm/agreement.hpp"
#include "comm/exchange.hpp"
#include "engine/engine.hpp"
#include "registry/settings.hpp"
#include "rma/cached_segment.hpp"
#include "rma/routing_backend.hpp"

#include <bit>
#include <limits>

#include <unistd.h>

namespace cohort::rma {
namespace {

using Flavor = Window::Flavor;
constexpr Count largest_count = std::numeric_limits<Count>::max();

Count narrowed(WideCount bytes) {
    if (bytes > largest_count)
        fail(MPI_ERR_NO_MEM, "{} bytes are needed on this host, which is more than any memory", bytes);
    return static_cast<Count>(bytes);
}

WideCount rounded_up(WideCount offset, Count alignment) {
    return (offset + alignment - 1) & -WideCount{alignment};
}

/// The rank of a member that is on another host. If there is one for any member, there is one for each.
std::optional<int> find_remote_member(const Communicator& comm) {
    for (int rank = 0; comm.local.may_span_hosts && rank < comm.size(); ++rank)
        if (!engine().processes.is_local(comm.local.processes[rank]))
            return rank;
    return std::nullopt;
}

std::vector<int> local_ranks_of(const Membership& members) {
    std::vector<int> ranks;
    ranks.reserve(std::min(members.size(), engine().job.local_size()));
    for (int rank = 0; rank < members.size(); ++rank)
        if (!members.may_span_hosts || engine().processes.is_local(members.processes[rank]))
            ranks.push_back(rank);
    return ranks;
}

/// Builds a window. One allgather gives it a communicator of its own, and tells each rank the others' arguments. The
/// ranks of each host then get themselves a segment, and hosts need not agree on whether they have one.
class WindowBuilder {
public:
    WindowBuilder(Communicator& parent, Flavor flavor, const WindowArguments& arguments, void* base = nullptr);

    /// For a created or a dynamic window. The segment holds just locks and region tables.
    Ref<Window> expose();
    Ref<Window> allocate();
    Ref<Window> allocate_shared() { return open(share_parts()); }

private:
    struct Member {
        Count alignment() const { return Count{1} << alignment_exponent; }

        ContextId context;
        Count size;
        Count unit;
        CachedSegment::Identity cached;

        // For single copy.
        void* base;
        std::uint64_t pid_namespace;
        pid_t process;
        bool allows_reads;
        bool allows_writes;

        // For a window that allocates.
        bool allows_gaps;
        std::uint8_t alignment_exponent : 7;

        bool has_rdma : 1;
    };
    static_assert(std::has_unique_object_representations_v<Member>, "no padding may travel");
    static_assert(sizeof(Member) <= 64, "a second cache line shows in the cost of a small window");

    /// The layout of the segment that the ranks of this host map.
    struct Layout {
        std::vector<Count> offsets; ///< Of the local ranks' parts, if those are in the segment.
        Count controls = 0;
        Count bytes = 0;
        Count alignment = 1;
        bool has_gaps = false;
    };

    const Member& own() const { return members_[comm_->rank()]; }
    bool spans_hosts() const { return std::ssize(local_ranks_) < comm_->size(); }
    Team host_team() const { return team_->with(host_); }
    void set_members(const Membership& parent);

    Count control_bytes() const;
    Layout lay_out_parts() const;
    bool cached_segment_fits(const Layout& layout) const;
    ipc::Segment share_new_memory(const Layout& layout) const;

    HostMemory private_part(void* base) const;
    HostMemory share_parts();
    RegionTable* region_table(const HostMemory& memory, int rank) const;
    std::vector<SingleCopyOrigin::Target> single_copy_targets(const HostMemory& memory) const;
    Exposure expose_to_network(std::byte* base) const;
    /// The last step. It fills in the sharers of `memory`.
    Ref<Window> open(HostMemory memory, PrivateMemory allocated = nullptr);

    Flavor flavor_;
    Ref<Communicator> comm_;
    std::vector<int> local_ranks_;
    RdmaDevice* rdma_device_ = nullptr;
    CachedSegment cached_;
    std::vector<Member> members_;
    Membership host_;          ///< The local ranks.
    std::optional<Team> team_; ///< One for all steps, since hosts differ in how many they take.
};

WindowBuilder::WindowBuilder(Communicator& parent, Flavor flavor, const WindowArguments& arguments, void* base)
    : flavor_(flavor), comm_(child_of(parent)), local_ranks_(local_ranks_of(parent.local)) {
    parent.require_one_group("a window");
    comm_->is_private = true;
    const bool allocates = flavor == Flavor::allocated || flavor == Flavor::shared;
    if (local_ranks_.size() > 1 || (allocates && parent.size() == 1))
        cached_ = CachedSegment::take();
    if (flavor == Flavor::created || flavor == Flavor::allocated)
        rdma_device_ = engine().transports.rdma_device(std::ssize(local_ranks_) < parent.size());
    // What must be zeroed is known already, so the allgather can serve as the barrier after it.
    if (!allocates && cached_.leads)
        std::memset(cached_.memory->data(), 0, std::min<Count>(control_bytes(), cached_.memory->address().bytes));

    const int exponent = std::countr_zero(static_cast<std::uint64_t>(arguments.alignment));
    members_ = gather_from_all(parent.team(CollectiveKind::window_create, CallMode::blocking),
                               Member{.context = comm_->context.id(),
                                      .size = arguments.size,
                                      .unit = arguments.unit,
                                      .cached = cached_.identity,
                                      .base = base,
                                      .pid_namespace = own_pid_namespace(),
                                      .process = allocates ? 0 : getpid(),
                                      .allows_reads = !allocates && settings().single_copy,
                                      .allows_writes = !allocates && ipc::accepts_writes(),
                                      .allows_gaps = arguments.allows_gaps,
                                      .alignment_exponent = static_cast<std::uint8_t>(exponent),
                                      .has_rdma = rdma_device_ != nullptr});
    set_members(parent.local);
}

void WindowBuilder::set_members(const Membership& parent) {
    host_ = parent;
    host_.contexts = ContextIds(parent.size(), [&](int rank) { return members_[rank].context; });
    comm_->set_members(host_);
    team_ = comm_->team(CollectiveKind::window_create, CallMode::blocking);
    if (!spans_hosts())
        return;

    const Membership& all = comm_->local;
    std::vector<ProcessId> processes(local_ranks_.size());
    std::ranges::transform(local_ranks_, processes.begin(), [&](int rank) { return all.processes[rank]; });
    host_.processes = Group::adopt(std::move(processes));
    host_.contexts = ContextIds(host_.size(), [&](int place) { return all.contexts[local_ranks_[place]]; });
    host_.rank = host_.processes.rank_of(engine().self);
    host_.may_span_hosts = false;
}

/// A control block for each local rank, and in a dynamic window then a region table for each.
Count WindowBuilder::control_bytes() const {
    return std::ssize(local_ranks_) * Count(sizeof(Control) + (flavor_ == Flavor::dynamic ? sizeof(RegionTable) : 0));
}

WindowBuilder::Layout WindowBuilder::lay_out_parts() const {
    // With gaps each part has pages of its own, which can then lie near its owner. Without, only the first is aligned.
    const Count page = sysconf(_SC_PAGESIZE);
    Layout layout;
    layout.has_gaps = std::ranges::all_of(members_, &Member::allows_gaps);
    layout.offsets.reserve(local_ranks_.size());
    WideCount end = 0;
    for (const int rank : local_ranks_) {
        const Member& member = members_[rank];
        if (layout.has_gaps && member.size > 0)
            end = rounded_up(end, std::max(page, member.alignment()));
        layout.alignment = std::max(layout.alignment, member.alignment());
        layout.offsets.push_back(narrowed(end));
        end += member.size;
    }
    layout.controls = narrowed(rounded_up(end, alignof(Control)));
    layout.bytes = narrowed(WideCount{layout.controls} + control_bytes());
    return layout;
}

/// Gives the same answer on every local rank.
bool WindowBuilder::cached_segment_fits(const Layout& layout) const {
    const auto holds_it = [&](int rank) { return members_[rank].cached == cached_.identity; };
    return cached_.identity.sharers == host_.size() && std::ranges::all_of(local_ranks_, holds_it) &&
           static_cast<Count>(cached_.memory->address().bytes) >= layout.bytes &&
           layout.alignment <= sysconf(_SC_PAGESIZE);
}

/// The first local rank makes the memory, and holds a descriptor for it only until all have mapped it.
ipc::Segment WindowBuilder::share_new_memory(const Layout& layout) const {
    std::optional<ipc::Segment> memory;
    std::optional<Error> failure;
    ipc::Segment::Address address{};
    if (host_.rank == 0) {
        failure = try_locally(comm_->local, [&] {
            check_available(layout.bytes);
            memory = ipc::Segment::create(layout.bytes, layout.alignment);
            address = memory->address();
        });
    }
    coll::bcast(host_team(), bytes_at(&address, sizeof address), 0).run();
    if (host_.rank != 0 && address.bytes > 0) {
        failure = try_locally(comm_->local, [&] {
            try {
                memory = ipc::Segment::attach(address, layout.alignment);
            } catch (const Error& error) {
                fail(error.error_class, "cannot attach the window's memory from rank {}: {}", local_ranks_.front(),
                     error.message);
            }
            if (!memory)
                fail(MPI_ERR_RMA_SHARED, "rank {} has exited with the window's memory", local_ranks_.front());
        });
    }
    agree_on_error(host_team(), std::move(failure)).run();
    memory->close_descriptor();
    return std::move(*memory);
}

HostMemory WindowBuilder::private_part(void* base) const {
    HostMemory memory;
    memory.bases.resize(comm_->size());
    memory.bases[comm_->rank()] = static_cast<std::byte*>(base);
    return memory;
}

HostMemory WindowBuilder::share_parts() {
    const Layout layout = lay_out_parts();
    HostMemory memory;
    if (cached_segment_fits(layout)) {
        if (cached_.leads)
            std::memset(cached_.memory->data(), 0, layout.bytes);
        coll::barrier(host_team()).run();
        memory.segment = std::move(cached_.memory);
    } else {
        memory.segment = share_new_memory(layout);
    }
    memory.controls = reinterpret_cast<Control*>(memory.segment->data() + layout.controls);
    memory.holds_parts = true;
    memory.bases.resize(comm_->size());
    for (int place = 0; place < host_.size(); ++place) {
        // Without gaps even an empty part has an address, from which a program can compute those of other ranks.
        if (const int rank = local_ranks_[place]; members_[rank].size > 0 || !layout.has_gaps)
            memory.bases[rank] = memory.segment->data() + layout.offsets[place];
    }
    return memory;
}

RegionTable* WindowBuilder::region_table(const HostMemory& memory, int rank) const {
    if (flavor_ != Flavor::dynamic || !memory.segment)
        return nullptr;
    auto* tables = reinterpret_cast<RegionTable*>(memory.controls + host_.size());
    return tables + (std::ranges::lower_bound(local_ranks_, rank) - local_ranks_.begin());
}

std::vector<SingleCopyOrigin::Target> WindowBuilder::single_copy_targets(const HostMemory& memory) const {
    std::vector<SingleCopyOrigin::Target> targets;
    if (!memory.segment || !own().allows_reads || own().pid_namespace == 0)
        return targets;
    for (const int rank : local_ranks_)
        if (const Member& member = members_[rank]; &member != &own() && member.pid_namespace == own().pid_namespace)
            targets.push_back({rank, member.process, member.base, region_table(memory, rank), member.allows_reads,
                               member.allows_writes});
    return targets;
}

/// A part that cannot be registered is reached by messages. The keys go to the members and nowhere else.
Exposure WindowBuilder::expose_to_network(std::byte* base) const {
    if (comm_->size() == 1 || std::ranges::none_of(members_, [](const Member& member) { return member.has_rdma; }))
        return {};
    Exposure exposure{.device = rdma_device_};
    try {
        if (rdma_device_ && own().size > 0 && base)
            exposure.own = rdma_device_->expose(std::span(base, own().size));
    } catch (const Error& error) {
        // Memory that is read-only or mapped from a file is refused whatever the user changes.
        if (static bool has_warned = false; error.error_class == MPI_ERR_NO_MEM && !std::exchange(has_warned, true))
            warn("a window is reached by messages, and not by RDMA (is 'ulimit -l' too low?): {}", error.message);
    }
    exposure.regions = gather_from_all(*team_, exposure.own ? exposure.own->remote : RemoteRegion{});
    return exposure;
}

Ref<Window> WindowBuilder::open(HostMemory memory, PrivateMemory allocated) {
    std::vector<Window::Part> parts(comm_->size());
    for (int rank = 0; rank < comm_->size(); ++rank)
        parts[rank] = {.size = members_[rank].size, .unit = members_[rank].unit, .base = memory.bases[rank]};
    Ref<Window> window = make<Window>(flavor_, comm_, std::move(parts));
    const bool is_all_shared = memory.holds_parts && !spans_hosts();
    const RoutingBackend::Dynamic dynamic{flavor_ == Flavor::dynamic ? &window->attached() : nullptr,
                                          region_table(memory, comm_->rank())};
    const std::vector<SingleCopyOrigin::Target> targets = single_copy_targets(memory);
    memory.sharers = memory.segment ? std::move(local_ranks_) : std::vector{comm_->rank()};
    if (is_all_shared) {
        window->open(std::make_unique<SharedMemoryBackend>(comm_->local, std::move(memory)));
        return window;
    }
    Exposure exposure = expose_to_network(memory.bases[comm_->rank()]);
    memory.is_exposed = exposure.own != nullptr;
    window->open(
        std::make_unique<RoutingBackend>(*comm_, std::move(memory), own().size, dynamic, targets, std::move(exposure)),
        std::move(allocated));
    return window;
}

// In these two a segment is only an optimization. Without one, the ranks of a host reach each other by messages.

Ref<Window> WindowBuilder::expose() {
    HostMemory memory = private_part(own().base);
    const Layout layout{.offsets = {}, .bytes = control_bytes()};
    const auto share_controls = [&] {
        memory.segment = cached_segment_fits(layout) ? std::move(*cached_.memory) : share_new_memory(layout);
        memory.controls = reinterpret_cast<Control*>(memory.segment->data());
    };
    if (host_.size() > 1)
        try_locally(comm_->local, share_controls);
    return open(std::move(memory));
}

Ref<Window> WindowBuilder::allocate() {
    std::optional<HostMemory> shared;
    if (host_.size() > 1 || !spans_hosts()) {
        try {
            shared = share_parts();
        } catch (const Error& error) {
            if (error.is_fault() || (error.error_class == MPI_ERR_NO_MEM && !spans_hosts()))
                throw;
        }
    }
    if (shared && !spans_hosts())
        return open(std::move(*shared));

    PrivateMemory allocated;
    const auto allocate_privately = [&] {
        WideCount on_this_host = 0;
        for (const int rank : local_ranks_)
            on_this_host += members_[rank].size;
        check_available(narrowed(on_this_host));
        allocated = allocate_private(own().size, own().alignment());
    };
    agree_on_error(*team_, shared ? std::nullopt : try_locally(comm_->local, allocate_privately)).run();
    HostMemory memory = shared ? std::move(*shared) : private_part(allocated.get());
    return open(std::move(memory), std::move(allocated));
}

} // namespace

Ref<Window> create(Communicator& parent, void* base, const WindowArguments& arguments) {
    return WindowBuilder(parent, Flavor::created, arguments, base).expose();
}

Ref<Window> create_dynamic(Communicator& parent) {
    return WindowBuilder(parent, Flavor::dynamic, {.size = largest_count}, MPI_BOTTOM).expose();
}

Ref<Window> allocate(Communicator& parent, WindowArguments arguments) {
    arguments.allows_gaps = true;
    return WindowBuilder(parent, Flavor::allocated, arguments).allocate();
}

Ref<Window> allocate_shared(Communicator& parent, const WindowArguments& arguments) {
    if (const std::optional<int> remote = find_remote_member(parent))
        fail(MPI_ERR_RMA_SHARED,
             "rank {} of {} is on {} and this one on {}, so they cannot share memory; split by MPI_COMM_TYPE_SHARED "
             "first",
             *remote, parent.description(), engine().processes.describe_host_of(parent.local.processes[*remote]),
             engine().job.host_name);
    return WindowBuilder(parent, Flavor::shared, arguments).allocate_shared();
}

} // namespace cohort::rma
