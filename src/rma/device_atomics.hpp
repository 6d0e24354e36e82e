/// Accumulate operations by the atomics of a network device (transport/rdma.hpp).
///
/// A device's atomics need not exclude the processor's. Where they do not, the device makes every update of the types
/// that it has atomics for, whoever its origin is and whatever its operation: the target passes those that reach it in
/// messages through its own device. As in rma/atomics.hpp, the means depend only on an element's type and address.
#pragma once

#include "coll/task.hpp"
#include "rma/atomics.hpp"
#include "transport/rdma.hpp"

namespace cohort::rma {

/// The device's name for `op`, or for a compare-and-swap.
AtomicOp atomic_op_for(const Op& op, bool compares);

/// Starts an access, which `completion` counts. `peer` is its target.
void start_access(RdmaPath& path, const RdmaAccess& access, ProcessId peer, Completion& completion);

/// Whether nothing but the device may update elements of `type`.
bool is_reserved_for(const RdmaDevice& device, const Datatype& type);

/// Like `update_shared`, for a type that is reserved for the device, and a `target` within this process's `region`.
Task update_through(RdmaDevice& device, RemoteRegion region, Buffer target, Count offset, Count bytes,
                    PackedUpdate update);

} // namespace cohort::rma
