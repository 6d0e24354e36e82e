/// Making communicators from others and from groups, each with one allgather (comm/exchange.hpp).
///
/// The result is null for a process that is left out. The parent may be an intercommunicator unless it says otherwise.
#pragma once

#include "comm/communicator.hpp"

#include <string_view>

namespace cohort {

/// A duplicate, which has its members once the task has ended. Copying attributes is up to the caller.
struct Duplication {
    Ref<Communicator> copy;
    Task task;
};
Duplication begin_duplicate(Communicator& parent, CallMode mode);
Ref<Communicator> duplicate(Communicator& parent);

/// With `within`, which has this process in it, only its members count as having the same colour. They must all give
/// that same group, so what they know already, such as which ranks share their host, need not be exchanged.
Ref<Communicator> split(Communicator& parent, int color, int key, const Group* within = nullptr);

/// Called by all of `parent`. In an intracommunicator the groups may differ, as long as they are disjoint.
Ref<Communicator> create(Communicator& parent, const Group& group);

/// Called only by the members of `group`, which is part of the intracommunicator `parent`.
Ref<Communicator> create_among(Communicator& parent, const Group& group, int tag);

/// Called only by the members of `group`. The result has no session and no error handler yet.
Ref<Communicator> create_from_group(const Group& group, std::string_view label);

/// One intracommunicator of both groups, those that are not `high` first.
Ref<Communicator> merge(Communicator& inter, bool high);

} // namespace cohort
