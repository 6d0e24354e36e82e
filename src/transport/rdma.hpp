/// Remote direct memory access: writes, reads and atomics on memory that a process has exposed to the network.
///
/// They need nothing of that process's protocol, and on the right hardware nothing of its processor. They have no order
/// among themselves or with packets. An operation that has completed has taken effect at its target.
#pragma once

#include "datatype/datatype.hpp"
#include "progress/operation.hpp"

#include <array>
#include <memory>
#include <span>

namespace cohort {

/// What another process needs in order to reach exposed memory. Whoever has it may read and write all of that.
struct RemoteRegion {
    std::uint64_t base = 0; ///< The address in its owner's memory, or 0 if there is no region.
    std::uint64_t key_count = 0;
    std::array<std::uint64_t, 4> keys{}; ///< One for each of its owner's devices that it is exposed on.
};

/// The keys are void once this has been destroyed.
class ExposedRegion {
public:
    virtual ~ExposedRegion() = default;

    RemoteRegion remote;
};

enum class AtomicOp : std::uint8_t {
    minimum,
    maximum,
    sum,
    product,
    logical_or,
    logical_and,
    bitwise_or,
    bitwise_and,
    logical_xor,
    bitwise_xor,
    read,
    write,
    compare_and_swap,
};

/// One access to a run of bytes in a region.
struct RdmaAccess {
    enum class Kind : std::uint8_t { write, read, atomic };

    Kind kind;
    RemoteRegion region;
    Count offset = 0;
    Count bytes = 0;                   ///< At least 1. In an atomic, within RdmaDevice::atomic_limit.
    const std::byte* source = nullptr; ///< The data of a write, or the operand of an atomic that has one.
    std::byte* result = nullptr;       ///< Gets the data of a read, or the old values if an atomic fetches them.

    // For an atomic, whose offset is a multiple of its type's size.
    AtomicOp op{};
    Representation type{};
    const std::byte* expected = nullptr; ///< For a compare-and-swap.
};

/// The way to one process's regions.
class RdmaPath {
public:
    /// Whether it leads to a device that the region is exposed on.
    virtual bool reaches(const RemoteRegion& region) const = 0;

    /// The path completes `operation` from a poll, or fails it if the peer fails: at once, if that is known already.
    /// The memory that `access` refers to must stay until then.
    virtual void start(const RdmaAccess& access, Operation& operation) = 0;

protected:
    ~RdmaPath() = default;
};

class RdmaDevice {
public:
    /// Throws if the memory cannot be registered.
    virtual std::unique_ptr<ExposedRegion> expose(std::span<std::byte> memory) = 0;

    /// How many bytes one atomic may update, whether it fetches or not. 0 if the device lacks it, as it does for all
    /// types but the integers of 32 and 64 bits. A type that has any atomic has a compare-and-swap.
    virtual Count atomic_limit(AtomicOp op, Representation type) const = 0;
    /// Whether its atomics and the processor's exclude each other, so that both may update the same element.
    virtual bool has_coherent_atomics() const = 0;

    /// The path to this process's own regions.
    virtual RdmaPath& loopback() = 0;

protected:
    ~RdmaDevice() = default;
};

} // namespace cohort
