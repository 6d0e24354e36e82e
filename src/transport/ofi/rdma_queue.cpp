#include "transport/ofi/rdma_queue.hpp"

#include "registry/counters.hpp"
#include "registry/tunables.hpp"

#include <rdma/fi_rma.h>

#include <algorithm>

namespace cohort::ofi {
namespace {

static_assert(3 * bounce_limit <= least_packet_limit);

// Where the parts of an atomic lie in its bounce buffer. The data of a read or a write is at the start.
constexpr Count expected_offset = bounce_limit;
constexpr Count result_offset = 2 * bounce_limit;

/// Without FI_DELIVERY_COMPLETE, a completion may only say that the source can be reused.
constexpr std::uint64_t once_delivered = FI_COMPLETION | FI_DELIVERY_COMPLETE;

/// The program's memory of a read or a write.
std::byte* local_memory(const RdmaAccess& access) {
    return access.result ? access.result : const_cast<std::byte*>(access.source);
}

} // namespace

fi_op to_libfabric(AtomicOp op) {
    constexpr std::array ops{FI_MIN,  FI_MAX,  FI_SUM,  FI_PROD,        FI_LOR,          FI_LAND, FI_BOR,
                             FI_BAND, FI_LXOR, FI_BXOR, FI_ATOMIC_READ, FI_ATOMIC_WRITE, FI_CSWAP}; // As in AtomicOp.
    return ops.at(static_cast<std::size_t>(op));
}

std::optional<fi_datatype> to_libfabric(Representation type) {
    switch (type) {
    case Representation::int32: return FI_INT32;
    case Representation::uint32: return FI_UINT32;
    case Representation::int64: return FI_INT64;
    case Representation::uint64: return FI_UINT64;
    default: return std::nullopt;
    }
}

RdmaQueue::~RdmaQueue() {
    if (is_linked())
        unlink();
}

void RdmaQueue::start(const RdmaAccess& access, Operation& operation) {
    assert(access.bytes >= 1 && (access.kind != RdmaAccess::Kind::atomic || access.bytes <= bounce_limit));
    if (failure_)
        return operation.fail(*failure_);
    ++counters.rdma_operations;
    const bool is_next = unposted_.empty();
    unposted_.push_back(*new Work(*this, access, operation));
    if (is_next)
        retry();
    if (has_work())
        schedule();
}

bool RdmaQueue::has_work() const {
    return !unposted_.empty() && in_flight_ < tunables.ofi_sends_in_flight && error_ == 0;
}

bool RdmaQueue::retry() try {
    bool advanced = false;
    for (; has_work(); advanced = true) {
        Work& work = unposted_.front();
        if (work.segment_bytes == 0)
            prepare_segment(work);
        if (const long result = work.access.kind == RdmaAccess::Kind::atomic ? post_atomic(work) : post_transfer(work);
            result != 0) {
            error_ = result == -FI_EAGAIN ? 0 : result;
            break;
        }
        posted_.push_back(unposted_.pop_front());
        ++in_flight_;
    }
    return advanced;
} catch (const std::exception&) { // There is no memory for a bounce buffer, or none that may be locked.
    error_ = FI_ENOMEM;
    return false;
}

void RdmaQueue::prepare_segment(Work& work) {
    const RdmaAccess& access = work.access;
    const auto limit = static_cast<Count>(std::min(endpoint_.address().largest_message, largest_segment));
    Count bytes = std::min(access.bytes - work.done, limit);
    if (!work.bounce && (access.bytes <= bounce_limit ||
                         endpoint_.register_memory(work, {local_memory(access) + work.done, std::size_t(bytes)},
                                                   access.result ? FI_READ : FI_WRITE) != 0))
        work.bounce = &endpoint_.take_bounce_buffer();
    if (work.bounce) {
        bytes = std::min(bytes, least_packet_limit);
        if (access.source)
            std::memcpy(work.bounce->bytes.data(), access.source + work.done, bytes);
        if (access.expected)
            std::memcpy(work.bounce->bytes.data() + expected_offset, access.expected, bytes);
    }
    work.segment_bytes = bytes;
}

std::uint64_t RdmaQueue::remote_address(const Work& work) const {
    const bool is_virtual = (endpoint_.offer().info->domain_attr->mr_mode & FI_MR_VIRT_ADDR) != 0;
    return (is_virtual ? work.access.region.base : 0) + work.access.offset + work.done;
}

long RdmaQueue::post_transfer(Work& work) const {
    const auto bytes = static_cast<std::size_t>(work.segment_bytes);
    const iovec local{work.bounce ? work.bounce->bytes.data() : local_memory(work.access) + work.done, bytes};
    void* descriptor = work.bounce ? work.bounce->descriptor() : work.descriptor();
    const fi_rma_iov remote{remote_address(work), bytes, work.access.region.keys.at(key_index_)};
    const fi_msg_rma message{&local, &descriptor, 1, target_, &remote, 1, work.context(), 0};
    return work.access.kind == RdmaAccess::Kind::read ? fi_readmsg(endpoint_.handle(), &message, FI_COMPLETION)
                                                      : fi_writemsg(endpoint_.handle(), &message, once_delivered);
}

long RdmaQueue::post_atomic(Work& work) const {
    const RdmaAccess& access = work.access;
    const fi_datatype type = to_libfabric(access.type).value_or(FI_UINT64);
    const auto count = static_cast<std::size_t>(access.bytes / (type == FI_INT32 || type == FI_UINT32 ? 4 : 8));
    std::byte* const bounce = work.bounce->bytes.data();
    const fi_ioc operand{bounce, count};
    const fi_ioc expected{bounce + expected_offset, count};
    fi_ioc result{bounce + result_offset, count};
    void* descriptor = work.bounce->descriptor();
    const fi_rma_ioc remote{remote_address(work), count, access.region.keys.at(key_index_)};
    const fi_msg_atomic message{
        &operand, &descriptor, 1, target_, &remote, 1, type, to_libfabric(access.op), work.context(), 0};
    if (access.expected)
        return fi_compare_atomicmsg(endpoint_.handle(), &message, &expected, &descriptor, 1, &result, &descriptor, 1,
                                    FI_COMPLETION);
    if (access.result)
        return fi_fetch_atomicmsg(endpoint_.handle(), &message, &result, &descriptor, 1, FI_COMPLETION);
    return fi_atomicmsg(endpoint_.handle(), &message, once_delivered);
}

void RdmaQueue::handle(const CompletionEntry& entry) {
    auto& work = static_cast<Work&>(*entry.request);
    RdmaQueue& queue = work.queue;
    --queue.in_flight_;
    if (entry.error != 0)
        queue.error_ = entry.error;
    else if (work.operation)
        queue.complete_segment(work);
    if (queue.has_work())
        queue.schedule();
}

void RdmaQueue::complete_segment(Work& work) {
    const RdmaAccess& access = work.access;
    if (work.bounce && access.result)
        std::memcpy(access.result + work.done,
                    work.bounce->bytes.data() + (access.kind == RdmaAccess::Kind::atomic ? result_offset : 0),
                    work.segment_bytes);
    work.region.reset();
    work.done += std::exchange(work.segment_bytes, 0);
    work.unlink();
    if (work.done < access.bytes)
        return unposted_.push_back(work);
    const std::unique_ptr<Work> finished(&work);
    if (work.bounce)
        endpoint_.recycle(*work.bounce);
    work.operation->complete();
}

void RdmaQueue::fail_all(const Error& error) {
    failure_ = std::make_unique<Error>(error);
    while (is_busy()) {
        Work& work = (posted_.empty() ? unposted_ : posted_).pop_front();
        abandoned_.push_back(work);
        std::exchange(work.operation, nullptr)->fail(error);
    }
}

} // namespace cohort::ofi
