/// What an MPI_Group handle names.
#pragma once

#include "base/pool.hpp"
#include "comm/session.hpp"
#include "group/group.hpp"

#include <mpi.h>

namespace cohort::api {

struct GroupObject : Object, Pooled {
    GroupObject(Group members, Ref<Session> origin) : group(std::move(members)), session(std::move(origin)) {}

    const Group group;
    const Ref<Session> session; ///< Where the group comes from, and its errors go. Null for MPI_GROUP_EMPTY.
};

/// Stores a handle for the program to free. Every empty group is MPI_GROUP_EMPTY.
void store_group_handle(MPI_Group& result, Group group, Ref<Session> session);

} // namespace cohort::api
