/// Splitting communicators by where their processes run.
///
/// Who shares a host is known from the process table, whether or not they have ever been in contact. Every function
/// here starts with one ordinary split, so a process that wants no part in any of them calls that with MPI_UNDEFINED.
#pragma once

#include "comm/communicator.hpp"
#include "runtime/hardware.hpp"

namespace cohort {

/// This job's processes on this host.
const Group& host_group();

/// Groups the processes within the same instance of `resource`. Null for a process that is within no single one.
Ref<Communicator> split_by_resource(Communicator& parent, Resource resource, int key);

/// Groups the `members` that name the same `set`, which is a number from 0 up. Null for a process that is no member.
Ref<Communicator> split_by_set(Communicator& parent, int set, const Group& members, int key);

/// Splits by the coarsest resource that divides `parent` into strict subsets, and says which that is.
struct UnguidedSplit {
    Ref<Communicator> part;
    Resource resource = Resource::host;
};
UnguidedSplit split_unguided(Communicator& parent, int key);

} // namespace cohort
