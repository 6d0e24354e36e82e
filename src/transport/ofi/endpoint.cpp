#include "transport/ofi/endpoint.hpp"

#include "base/error.hpp"
#include "base/random.hpp"
#include "registry/tunables.hpp"

#include <rdma/fi_cm.h>
#include <rdma/fi_tagged.h>

#include <algorithm>

#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>

namespace cohort::ofi {
namespace {

/// The flag of the verbs provider, and of early versions of EFA's, for a registration that their cache does not keep.
constexpr std::uint64_t bypass_cache = std::uint64_t{1} << 60;

/// Opens a libfabric object with `open`, which stores it through its argument.
template <typename T>
Owned<T> opened(std::string_view action, const auto& open) {
    T* object = nullptr;
    check(open(&object), action);
    return Owned<T>(object);
}

std::string name_of(fid_ep& endpoint, std::string_view action) {
    std::string name(FI_NAME_MAX, '\0');
    std::size_t length = name.size();
    int result = fi_getname(&endpoint.fid, name.data(), &length);
    if (result == -FI_ETOOSMALL) {
        name.resize(length);
        result = fi_getname(&endpoint.fid, name.data(), &length);
    }
    check(result, action);
    name.resize(length);
    return name;
}

WorkRequest* request_of(void* context) {
    return static_cast<WorkRequest*>(static_cast<fi_context2*>(context));
}

} // namespace

Endpoint::Endpoint(Offer offer) : offer_(std::move(offer)) {
    fi_info* info = offer_.info.get();
    const std::string action = fmt::format("open libfabric's provider {} on {}", offer_.provider(), offer_.interface);
    if (info->ep_attr->max_msg_size < frame_limit())
        fail(MPI_ERR_OTHER, "cannot {}: its messages hold only {} bytes", action, info->ep_attr->max_msg_size);
    // The kernel's TCP moves a long message faster when it gets it in several calls.
    address_.largest_message =
        std::min(info->ep_attr->max_msg_size, is_tcp() ? static_cast<std::size_t>(tunables.ofi_tcp_segment) : SIZE_MAX);
    if (offer_.subnet) {
        address_.subnet = *offer_.subnet;
        address_.is_private_bridge = offer_.is_private_bridge();
        address_.liveness_port = liveness_listener_.emplace(offer_.subnet->address).port();
    }

    // With atomics, the rxm layer refuses a second region with the key of an open one, which is what the cache below
    // it hands out for memory that it knows. Its own registrations have no such limit, but fail too late to go another
    // way. So it makes them, and ours only find out whether it can, and fill the cache.
    if (info->ep_attr->protocol == FI_PROTO_RXM && offer_.has_atomics() && offer_.provider().starts_with("verbs")) {
        only_tries_registrations_ = true;
        info->domain_attr->mr_mode &= ~FI_MR_LOCAL;
    }

    fabric_ =
        opened<fid_fabric>(action, [&](auto to) { return Library::get().open_fabric(info->fabric_attr, to, {}); });
    domain_ = opened<fid_domain>(action, [&](auto to) { return fi_domain(fabric_.get(), info, to, nullptr); });
    if (offer_.provider().starts_with("verbs"))
        check_locked_memory_limit();
    open_queue();
    fi_av_attr table{};
    table.type = info->domain_attr->av_type;
    address_vector_ = opened<fid_av>(action, [&](auto to) { return fi_av_open(domain_.get(), &table, to, nullptr); });
    endpoint_ = opened<fid_ep>(action, [&](auto to) { return fi_endpoint(domain_.get(), info, to, nullptr); });
    check(fi_ep_bind(endpoint_.get(), &address_vector_->fid, 0), action);
    check(fi_ep_bind(endpoint_.get(), &queue_->fid, FI_TRANSMIT | FI_RECV), action);
    // This is where the rxm layer makes the device's completion queue.
    check(fi_enable(endpoint_.get()), action + " (is 'ulimit -l' too low, or FI_UNIVERSE_SIZE too high?)");
    address_.name = name_of(*endpoint_, action);

    while (unposted_.size() < std::min(static_cast<std::size_t>(tunables.ofi_posted_receives), info->rx_attr->size))
        unposted_.push_back(&new_buffer(WorkRequest::Kind::receive));
    post_receives();

    // A descriptor is good to sleep on only after fi_trywait has succeeded, which some providers never let it.
    fid* queue = &queue_->fid;
    if (const int result = descriptor_ < 0 ? 0 : fi_trywait(fabric_.get(), &queue, 1);
        result != 0 && result != -FI_EAGAIN)
        descriptor_ = -1;
    if (descriptor_ >= 0 && !(edges_ = Descriptor(epoll_create1(EPOLL_CLOEXEC))))
        fail_system(action);
}

/// The provider registers its buffers only as it connects, when it is too late to take another one.
void Endpoint::check_locked_memory_limit() {
    constexpr rlim_t least = 64 * mebibyte;
    rlimit limit{};
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur >= least)
        return;
    std::vector<std::byte> too_much(limit.rlim_cur + 1); // A privileged process is not held to the limit.
    Owned<fid_mr> region;
    check(open_region(region, too_much, FI_RECV, ++next_region_key_, bypass_cache),
          "register memory with libfabric (is 'ulimit -l' too low?)");
}

void Endpoint::open_queue() {
    fi_cq_attr attributes{};
    attributes.format = FI_CQ_FORMAT_MSG;
    attributes.wait_obj = offer_.can_wake_sleeper() ? FI_WAIT_FD : FI_WAIT_NONE;
    fid_cq* queue = nullptr;
    if (fi_cq_open(domain_.get(), &attributes, &queue, nullptr) != 0) {
        attributes.wait_obj = FI_WAIT_NONE;
        check(fi_cq_open(domain_.get(), &attributes, &queue, nullptr), "open a libfabric completion queue");
    }
    queue_.reset(queue);
    if (attributes.wait_obj != FI_WAIT_FD || fi_control(&queue->fid, FI_GETWAIT, &descriptor_) != 0)
        descriptor_ = -1;
}

fi_addr_t Endpoint::insert_address(const EndpointAddress& other) {
    fi_addr_t address = FI_ADDR_NOTAVAIL;
    const int inserted = fi_av_insert(address_vector_.get(), other.name.data(), 1, &address, 0, nullptr);
    check(inserted == 0 ? -FI_EADDRNOTAVAIL : inserted, fmt::format("give libfabric the address {}", other.text()));
    return address;
}

FrameBuffer& Endpoint::new_buffer(WorkRequest::Kind kind) {
    FrameBuffer& buffer = buffers_.emplace_back(kind);
    const std::uint64_t access = kind == WorkRequest::Kind::receive ? FI_RECV
                                 : kind == WorkRequest::Kind::send  ? FI_SEND
                                                                    : FI_READ | FI_WRITE;
    if (!only_tries_registrations_)
        check(register_memory(buffer, std::span(buffer.bytes).first(frame_limit()), access),
              "register memory with libfabric (is 'ulimit -l' too low?)");
    return buffer;
}

FrameBuffer& Endpoint::free_buffer() {
    if (free_.empty())
        free_.push_back(&new_buffer(WorkRequest::Kind::send));
    return *free_.back();
}

long Endpoint::inject(const FrameBuffer& buffer, std::size_t bytes, fi_addr_t to) {
    return fi_inject(endpoint_.get(), buffer.bytes.data(), bytes, to);
}

long Endpoint::send(FrameBuffer& buffer, std::size_t bytes, fi_addr_t to) {
    const long result = fi_send(endpoint_.get(), buffer.bytes.data(), bytes, buffer.descriptor(), to, buffer.context());
    if (result == 0)
        free_.pop_back();
    return result;
}

FrameBuffer& Endpoint::take_bounce_buffer() {
    if (free_bounce_buffers_.empty())
        return new_buffer(WorkRequest::Kind::rdma);
    FrameBuffer& buffer = *free_bounce_buffers_.back();
    free_bounce_buffers_.pop_back();
    return buffer;
}

void Endpoint::recycle(FrameBuffer& buffer) {
    // A receive is posted by the next poll, so that this does not delay the answer to what it brought.
    if (buffer.kind == WorkRequest::Kind::receive)
        unposted_.push_back(&buffer);
    else
        (buffer.kind == WorkRequest::Kind::send ? free_ : free_bounce_buffers_).push_back(&buffer);
}

void Endpoint::post_receives() {
    for (; !unposted_.empty(); unposted_.pop_back()) {
        FrameBuffer& buffer = *unposted_.back();
        const long result = fi_recv(endpoint_.get(), buffer.bytes.data(), frame_limit(), buffer.descriptor(),
                                    FI_ADDR_UNSPEC, buffer.context());
        if (result == -FI_EAGAIN)
            return;
        check(result, "post a receive with libfabric");
    }
}

long Endpoint::open_region(Owned<fid_mr>& region, std::span<std::byte> memory, std::uint64_t access, std::uint64_t key,
                           std::uint64_t flags) {
    fid_mr* made = nullptr;
    long result = fi_mr_reg(domain_.get(), memory.data(), memory.size(), access, 0, key, flags, &made, nullptr);
    if (result != 0)
        return result;
    region.reset(made);
    if ((offer_.info->domain_attr->mr_mode & FI_MR_ENDPOINT) != 0 &&
        (result = fi_mr_bind(made, &endpoint_->fid, 0)) == 0)
        result = fi_mr_enable(made);
    if (result != 0)
        region.reset(); // Or else the next attempt would take it for usable.
    return result;
}

long Endpoint::register_memory(WorkRequest& request, std::span<std::byte> memory, std::uint64_t access) {
    if ((offer_.info->domain_attr->mr_mode & FI_MR_LOCAL) == 0 && !only_tries_registrations_)
        return 0;
    const long result = open_region(request.region, memory, access, ++next_region_key_, 0);
    if (only_tries_registrations_)
        request.region.reset();
    return result;
}

Owned<fid_mr> Endpoint::expose(std::span<std::byte> memory) {
    // A key from the cache would also serve other memory, and outlive the region.
    std::uint64_t flags = offer_.provider().starts_with("verbs") || offer_.provider() == "efa" ? bypass_cache : 0;
    // Where the provider leaves the key to us, nobody else must be able to guess it. Its top bit may be reserved.
    const std::size_t key_bytes = std::clamp<std::size_t>(offer_.info->domain_attr->mr_key_size, 1, 8);
    Owned<fid_mr> region;
    long result = -FI_ENOKEY;
    for (int attempt = 0; attempt < 8 && (result == -FI_ENOKEY || result == -FI_EBADFLAGS); ++attempt) {
        flags = result == -FI_EBADFLAGS ? 0 : flags;
        result =
            open_region(region, memory, FI_REMOTE_READ | FI_REMOTE_WRITE, random_bits() >> (65 - 8 * key_bytes), flags);
    }
    check(result, fmt::format("register {} bytes with libfabric's provider {}", memory.size(), offer_.provider()));
    return region;
}

void Endpoint::cancel(WorkRequest& request) {
    fi_cancel(&endpoint_->fid, request.context());
}

long Endpoint::send_tagged(WorkRequest& request, std::span<std::byte> memory, fi_addr_t to, std::uint64_t tag) {
    return fi_tsend(endpoint_.get(), memory.data(), memory.size(), request.descriptor(), to, tag, request.context());
}

long Endpoint::receive_tagged(WorkRequest& request, std::span<std::byte> memory, std::uint64_t tag) {
    return fi_trecv(endpoint_.get(), memory.data(), memory.size(), request.descriptor(), FI_ADDR_UNSPEC, tag, 0,
                    request.context());
}

std::span<const CompletionEntry> Endpoint::poll() {
    post_receives();
    const long count = fi_cq_read(queue_.get(), entries_.data(), entries_.size());
    if (count == -FI_EAGAIN)
        return {};
    if (count == -FI_EAVAIL) [[unlikely]] {
        fi_cq_err_entry failure{};
        // A provider's own receive has no context either. Its loss is for the sender to notice.
        if (fi_cq_readerr(queue_.get(), &failure, 0) != 1 || (!failure.op_context && (failure.flags & FI_RECV) != 0))
            return {};
        completions_[0] = {request_of(failure.op_context), 0, failure.err != 0 ? std::abs(failure.err) : FI_EOTHER};
        return std::span(completions_).first(1);
    }
    check(count, "read libfabric's completion queue");
    for (long index = 0; index < count; ++index)
        completions_[index] = {request_of(entries_[index].op_context), entries_[index].len, 0};
    return std::span(completions_).first(count);
}

std::optional<int> Endpoint::prepare_to_sleep() {
    if (descriptor_ < 0)
        return descriptor_;
    if (fid* queue = &queue_->fid; fi_trywait(fabric_.get(), &queue, 1) == -FI_EAGAIN)
        return std::nullopt;
    if (pollfd ready{descriptor_, POLLIN, 0}; ::poll(&ready, 1, 0) == 0)
        return descriptor_;
    // Either something has just come, or this is the net provider of libfabric 1.17, whose fi_trywait leaves the
    // descriptor readable for good. If there has been no edge since the last call, the poll in between has seen all.
    epoll_event edge{.events = EPOLLIN | EPOLLET, .data{}};
    if (!has_watched_edges_)
        has_watched_edges_ = epoll_ctl(edges_.get(), EPOLL_CTL_ADD, descriptor_, &edge) == 0;
    return epoll_wait(edges_.get(), &edge, 1, 0) > 0 ? std::nullopt : std::optional(edges_.get());
}

} // namespace cohort::ofi
