/// What an MPI_Group handle names.
#pragma once

#include "base/list.hpp"
#include "base/pool.hpp"
#include "comm/session.hpp"
#include "group/group.hpp"

namespace cohort {

struct GroupObject : Object, Hook<GroupObject>, Pooled {
    GroupObject(Group members, Ref<Session> origin) : group(std::move(members)), session(std::move(origin)) {
        all.push_back(*this);
    }
    ~GroupObject() override { unlink(); }

    static List<GroupObject, GroupObject> all;

    const Group group;
    const Ref<Session> session; ///< Where the group comes from, and its errors go. Null for MPI_GROUP_EMPTY.
};

inline constinit List<GroupObject, GroupObject> GroupObject::all;

} // namespace cohort
