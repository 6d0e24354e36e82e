/// The RDMA operations towards one process, on one endpoint: fi_write, fi_read and the atomics.
///
/// Short ones and atomics pass through a bounce buffer, which saves them a registration. So does memory that cannot be
/// registered. An operation that is longer than what the provider or that buffer holds goes a segment at a time.
#pragma once

#include "base/list.hpp"
#include "base/pool.hpp"
#include "progress/source.hpp"
#include "transport/ofi/endpoint.hpp"
#include "transport/rdma.hpp"

#include <rdma/fi_atomic.h>

namespace cohort::ofi {

/// The most bytes that go through a bounce buffer by choice. It holds an operand, expected values and a result as long.
constexpr Count bounce_limit = 8 * kibibyte;

fi_op to_libfabric(AtomicOp op);
/// Nothing for a type that is left to the processor.
std::optional<fi_datatype> to_libfabric(Representation type);

class RdmaQueue final : public RdmaPath, private PendingWork {
public:
    /// `key_index` is that of `target` among its process's endpoints.
    RdmaQueue(Endpoint& endpoint, fi_addr_t target, std::size_t key_index)
        : endpoint_(endpoint), target_(target), key_index_(key_index) {}
    ~RdmaQueue();

    bool reaches(const RemoteRegion& region) const override { return key_index_ < region.key_count; }
    void start(const RdmaAccess& access, Operation& operation) override;

    /// For a completion of the kind `rdma`.
    static void handle(const CompletionEntry& entry);

    /// Why an operation has been lost or refused, or 0. It stays pending until `fail_all`, since the cause is probably
    /// the peer's end, which is for the launcher to report.
    long error() const { return error_; }
    void fail_all(const Error& error);

    bool is_busy() const { return !unposted_.empty() || !posted_.empty(); }
    /// Whether the provider may still refer to it.
    bool has_abandoned_work() const { return !abandoned_.empty(); }

private:
    struct Work : WorkRequest, Hook<>, Pooled {
        Work(RdmaQueue& owner, const RdmaAccess& what, Operation& whose)
            : WorkRequest(Kind::rdma), queue(owner), access(what), operation(&whose) {}

        RdmaQueue& queue;
        const RdmaAccess access;
        Operation* operation; ///< Null once it has been failed.
        Count done = 0;
        Count segment_bytes = 0; ///< 0 until the next segment has been prepared.
        FrameBuffer* bounce = nullptr;
    };

    void prepare_segment(Work& work);
    long post_transfer(Work& work) const;
    long post_atomic(Work& work) const;
    std::uint64_t remote_address(const Work& work) const;
    void complete_segment(Work& work);

    bool retry() override;
    bool has_work() const override;

    Endpoint& endpoint_;
    const fi_addr_t target_;
    const std::size_t key_index_;
    List<Work> unposted_;
    List<Work> posted_;
    List<Work> abandoned_; ///< Kept for good, since the provider may never say that it is done with them.
    Count in_flight_ = 0;
    long error_ = 0;
    std::unique_ptr<Error> failure_; ///< Set by `fail_all`, for the operations that follow.
};

} // namespace cohort::ofi
