/// The interface between a window and its two back ends: one for a window that is all in shared memory
/// (rma/shared_memory_backend.hpp), and one that chooses a route for each target (rma/routing_backend.hpp).
///
/// A back end is given only what the window has checked: the epoch is open, the sizes fit each other and are not zero,
/// and the target buffer is in bounds, unless the window is dynamic and only the target can know.
#pragma once

#include "datatype/op.hpp"
#include "p2p/request.hpp"

namespace cohort::rma {

/// The target buffer of an RMA operation, with its displacement converted to bytes.
struct TargetBuffer {
    int rank;
    Count offset; ///< In bytes from the base of the target's part. In a dynamic window that is an address.
    Count count;
    const Datatype* type;

    Count bytes() const { return count * type->size(); }
    Buffer from(const void* base) const { return {displaced(base, offset), count, type}; }
};

/// Any call of the accumulate family. It is atomic for each element.
struct Update {
    const Op* op;
    const Buffer* operand;          ///< Null for MPI_NO_OP.
    const Buffer* result = nullptr; ///< Gets the old values, if they are wanted.
    const void* expected = nullptr; ///< If there is one, the only value that is updated: a compare-and-swap.

    Count bytes(const TargetBuffer& target_buffer) const { return operand ? operand->bytes() : target_buffer.bytes(); }
};

/// What an update treats as one element.
inline const Datatype& element_of(const Datatype& type) {
    return type.basic_type() ? *type.basic_type() : byte_type();
}

enum class LockMode : std::uint8_t { shared, exclusive };

/// Local completion is at the origin, as in MPI_Win_flush_local. Remote completion is at the target too.
enum class CompletionScope : std::uint8_t { local, remote };

/// Stands for every rank of the window.
constexpr int all_targets = MPI_ANY_SOURCE;

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    /// Whether the targets' memory may be updated with atomic instructions from here.
    virtual bool is_shared_memory() const = 0;

    // A request may be null. Otherwise it counts the operation until its local completion.
    virtual void put(const TargetBuffer& target_buffer, const Buffer& data, Request* request) = 0;
    virtual void get(const TargetBuffer& target_buffer, const Buffer& into, Request* request) = 0;
    virtual void update(const TargetBuffer& target_buffer, const Update& update, Request* request) = 0;

    // Each takes a rank or `all_targets`.
    /// Holds no lock if it throws. Among all targets, it passes over those that have failed.
    virtual void lock(int rank, LockMode mode) = 0;
    /// Completes the operations at the target first.
    virtual void unlock(int rank, LockMode mode) = 0;
    virtual void flush(int rank, CompletionScope scope) = 0;

    /// Makes progress, for a program that may be polling the window in a loop.
    virtual void poll() = 0;

    /// Called when this process has attached or detached memory. Once it returns, no origin copies to or from memory
    /// that is detached.
    virtual void publish_regions() {}

    /// Completes what the back end has started of its own accord, while the other ranks still answer.
    virtual void prepare_to_close() {}
    /// Called once no rank has an operation in flight.
    virtual void close() {}

    /// Holds the first error that an operation met after its call had returned.
    Completion deferred_errors;
    /// Whether the latest access epoch is from a fence or a start, so that its targets must call MPI to end theirs.
    bool has_active_targets = false;
};

} // namespace cohort::rma
