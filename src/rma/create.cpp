#include "rma/create.hpp"

#include "comm/exchange.hpp"
#include "engine/engine.hpp"
#include "rma/cached_segment.hpp"
#include "rma/message_backend.hpp"
#include "rma/shared_memory_backend.hpp"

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

/// Builds a window. One allgather gives it a communicator of its own, and tells each rank the others' arguments.
class WindowBuilder {
public:
    WindowBuilder(Communicator& parent, Flavor flavor, const WindowArguments& arguments)
        : flavor_(flavor), comm_(child_of(parent)) {
        parent.require_one_group("a window");
        if (flavor == Flavor::allocated || flavor == Flavor::shared)
            cached_ = CachedSegment::take();
        members_ = gather_from_all(parent.team(CollectiveKind::window_create, CallMode::blocking),
                                   Member{comm_->context.id(), arguments.size, arguments.unit, arguments.alignment,
                                          arguments.allows_gaps, cached_.identity});
        Membership membership = parent.local;
        membership.contexts = ContextIds(parent.size(), [&](int rank) { return members_[rank].context; });
        comm_->set_members(membership);
        for (const Member& member : members_)
            parts_.push_back({.size = member.size, .unit = member.unit});
    }

    Ref<Window> open_with_messages(void* base, PrivateMemory memory = nullptr);
    Ref<Window> allocate_privately();
    Ref<Window> allocate_shared_segment();

private:
    struct Member {
        ContextId context;
        Count size;
        Count unit;
        Count alignment;
        Count allows_gaps; ///< As wide as the rest, so that no padding travels.
        CachedSegment::Identity cached;
    };

    /// The layout of the one segment that all ranks map.
    struct Layout {
        std::vector<Count> offsets;
        Count controls = 0;
        Count bytes = 0;
        Count alignment = 1;
        bool has_gaps = false;
    };

    Team team() const { return comm_->team(CollectiveKind::window_create, CallMode::blocking); }
    Layout lay_out() const;
    bool cached_segment_fits(const Layout& layout) const;
    ipc::Segment reuse_cached_segment(const Layout& layout);
    ipc::Segment share_new_memory(const Layout& layout) const;
    template <typename Attempt>
    std::optional<Error> try_locally(const Attempt& attempt) const;
    void agree_on_error(std::optional<Error> failure) const;

    Flavor flavor_;
    Ref<Communicator> comm_;
    CachedSegment cached_;
    std::vector<Member> members_;
    std::vector<Window::Part> parts_;
};

template <typename Attempt>
std::optional<Error> WindowBuilder::try_locally(const Attempt& attempt) const {
    try {
        attempt();
        return std::nullopt;
    } catch (const Error& error) {
        return Error(error.error_class, fmt::format("at rank {}: {}", comm_->rank(), error.message));
    }
}

/// Throws the failure of the lowest rank that has one, on every rank.
void WindowBuilder::agree_on_error(std::optional<Error> failure) const {
    struct Outcome {
        int error_class;
        int message_length;
    };
    const Outcome own = failure ? Outcome{failure->error_class, static_cast<int>(failure->message.size())} : Outcome{};
    const std::vector<Outcome> outcomes = gather_from_all(team(), own);
    for (int rank = 0; rank < comm_->size(); ++rank) {
        const auto [error_class, length] = outcomes[rank];
        if (error_class == MPI_SUCCESS)
            continue;
        std::string message = failure ? failure->message : "";
        message.resize(length);
        coll::bcast(team(), bytes_at(message.data(), length), rank).run();
        throw Error(error_class, std::move(message));
    }
}

Ref<Window> WindowBuilder::open_with_messages(void* base, PrivateMemory memory) {
    parts_[comm_->rank()].base = base;
    Ref<Window> window = make<Window>(flavor_, comm_, std::move(parts_));
    const Regions* attached = flavor_ == Flavor::dynamic ? &window->attached : nullptr;
    window->open(std::make_unique<MessageBackend>(*comm_, base, window->own_part().size, attached), std::move(memory));
    return window;
}

Ref<Window> WindowBuilder::allocate_privately() {
    PrivateMemory memory;
    agree_on_error(try_locally([&] {
        WideCount on_this_host = 0;
        for (int rank = 0; rank < comm_->size(); ++rank)
            if (engine().processes.is_local(comm_->local.processes[rank]))
                on_this_host += members_[rank].size;
        check_available(narrowed(on_this_host));
        memory = allocate_private(members_[comm_->rank()].size, members_[comm_->rank()].alignment);
    }));
    std::byte* base = memory.get();
    return open_with_messages(base, std::move(memory));
}

WindowBuilder::Layout WindowBuilder::lay_out() const {
    // With gaps each part has pages of its own, which can then lie near its owner. Without, only the first is aligned.
    const Count page = sysconf(_SC_PAGESIZE);
    Layout layout;
    layout.has_gaps = std::ranges::all_of(members_, &Member::allows_gaps);
    WideCount end = 0;
    for (const Member& member : members_) {
        if (layout.has_gaps && member.size > 0)
            end = rounded_up(end, std::max(page, member.alignment));
        layout.alignment = std::max(layout.alignment, member.alignment);
        layout.offsets.push_back(narrowed(end));
        end += member.size;
    }
    layout.controls = narrowed(rounded_up(end, alignof(Control)));
    layout.bytes = narrowed(layout.controls + WideCount{sizeof(Control)} * comm_->size());
    return layout;
}

/// Gives the same answer on every rank.
bool WindowBuilder::cached_segment_fits(const Layout& layout) const {
    const auto holds_it = [&](const Member& member) { return member.cached == cached_.identity; };
    return cached_.identity.sharers == comm_->size() && std::ranges::all_of(members_, holds_it) &&
           static_cast<Count>(cached_.memory->address().bytes) >= layout.bytes &&
           layout.alignment <= sysconf(_SC_PAGESIZE);
}

ipc::Segment WindowBuilder::reuse_cached_segment(const Layout& layout) {
    if (comm_->rank() == 0)
        std::memset(cached_.memory->data(), 0, layout.bytes);
    coll::barrier(team()).run();
    return std::move(*cached_.memory);
}

/// Rank 0 makes the memory, and holds a descriptor for it only until all have mapped it.
ipc::Segment WindowBuilder::share_new_memory(const Layout& layout) const {
    std::optional<ipc::Segment> memory;
    std::optional<Error> failure;
    ipc::Segment::Address address{};
    if (comm_->rank() == 0) {
        failure = try_locally([&] {
            check_available(layout.bytes);
            memory = ipc::Segment::create(layout.bytes, layout.alignment);
            address = memory->address();
        });
    }
    coll::bcast(team(), bytes_at(&address, sizeof address), 0).run();
    if (comm_->rank() != 0 && address.bytes > 0) {
        failure = try_locally([&] {
            try {
                memory = ipc::Segment::attach(address, layout.alignment);
            } catch (const Error& error) {
                fail(error.error_class, "cannot attach the window's memory from rank 0: {}", error.message);
            }
            if (!memory)
                fail(MPI_ERR_RMA_SHARED, "rank 0 has exited with the window's memory");
        });
    }
    agree_on_error(std::move(failure));
    memory->close_descriptor();
    return std::move(*memory);
}

Ref<Window> WindowBuilder::allocate_shared_segment() {
    const Layout layout = lay_out();
    ipc::Segment memory = cached_segment_fits(layout) ? reuse_cached_segment(layout) : share_new_memory(layout);
    std::vector<std::byte*> bases;
    for (int rank = 0; rank < comm_->size(); ++rank) {
        // Without gaps even an empty part has an address, from which a program can compute those of other ranks.
        const bool has_address = parts_[rank].size > 0 || !layout.has_gaps;
        parts_[rank].base = bases.emplace_back(has_address ? memory.data() + layout.offsets[rank] : nullptr);
    }
    auto* controls = reinterpret_cast<Control*>(memory.data() + layout.controls);
    Ref<Window> window = make<Window>(flavor_, comm_, std::move(parts_));
    window->open(std::make_unique<SharedMemoryBackend>(std::move(memory), std::move(bases), controls,
                                                       comm_->local.processes, comm_->rank()));
    return window;
}

} // namespace

Ref<Window> create(Communicator& parent, void* base, const WindowArguments& arguments) {
    return WindowBuilder(parent, Flavor::created, arguments).open_with_messages(base);
}

Ref<Window> create_dynamic(Communicator& parent) {
    return WindowBuilder(parent, Flavor::dynamic, {.size = largest_count}).open_with_messages(MPI_BOTTOM);
}

Ref<Window> allocate(Communicator& parent, WindowArguments arguments) {
    arguments.allows_gaps = true;
    WindowBuilder builder(parent, Flavor::allocated, arguments);
    if (!find_remote_member(parent)) {
        try {
            return builder.allocate_shared_segment();
        } catch (const Error& error) { // Shared memory is only an optimization here, so fall back on messages.
            if (error.error_class == MPI_ERR_NO_MEM)
                throw;
        }
    }
    return builder.allocate_privately();
}

Ref<Window> allocate_shared(Communicator& parent, const WindowArguments& arguments) {
    if (const std::optional<int> remote = find_remote_member(parent))
        fail(MPI_ERR_RMA_SHARED,
             "rank {} of {} is on {} and this one on {}, so they cannot share memory; split by MPI_COMM_TYPE_SHARED "
             "first",
             *remote, parent.description(),
             engine().launcher.describe_host_of(engine().processes.name_of(parent.local.processes[*remote])),
             engine().job.host_name);
    return WindowBuilder(parent, Flavor::shared, arguments).allocate_shared_segment();
}

} // namespace cohort::rma
