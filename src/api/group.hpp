/// Handing groups to the program.
#pragma once

#include "comm/group_object.hpp"

#include <mpi.h>

namespace cohort::api {

/// Stores a handle for the program to free. Every empty group is MPI_GROUP_EMPTY.
void store_group_handle(MPI_Group& result, Group group, Ref<Session> session);

} // namespace cohort::api
