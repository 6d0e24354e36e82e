/// Groups, communicators and info objects as plain values, for tests to compare.
#pragma once

#include <mpi.h>

#include <array>
#include <initializer_list>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

using Ranks = std::vector<int>;

inline Ranks ranks_below(int size) {
    Ranks ranks(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
}

/// Frees a handle at the end of the scope, unless it is null. It converts to the handle, and `out` receives one.
template <typename Handle, auto free_handle>
class Owned {
public:
    explicit Owned(Handle null) : handle_(null), null_(null) {}
    Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, other.null_)), null_(other.null_) {}
    ~Owned() {
        if (!is_null())
            free_handle(&handle_);
    }

    operator Handle() const { return handle_; }
    Handle* out() { return &handle_; }
    bool is_null() const { return handle_ == null_; }

private:
    Handle handle_;
    Handle null_;
};

struct OwnedComm : Owned<MPI_Comm, MPI_Comm_free> {
    OwnedComm() : Owned(MPI_COMM_NULL) {}
};
struct OwnedGroup : Owned<MPI_Group, MPI_Group_free> {
    OwnedGroup() : Owned(MPI_GROUP_NULL) {}
};
struct OwnedInfo : Owned<MPI_Info, MPI_Info_free> {
    OwnedInfo() : Owned(MPI_INFO_NULL) {}
};

inline OwnedGroup group_of(MPI_Comm comm) {
    OwnedGroup group;
    MPI_Comm_group(comm, group.out());
    return group;
}

inline OwnedGroup subgroup(MPI_Group whole, const Ranks& ranks) {
    OwnedGroup group;
    MPI_Group_incl(whole, static_cast<int>(ranks.size()), ranks.data(), group.out());
    return group;
}

/// The rank in `whole` of each member of `group`.
inline Ranks ranks_in(MPI_Group whole, MPI_Group group) {
    int size = 0;
    MPI_Group_size(group, &size);
    Ranks ranks(size);
    MPI_Group_translate_ranks(group, size, ranks_below(size).data(), whole, ranks.data());
    return ranks;
}

/// The value of each process of the (remote) group. It travels point to point, which checks the communicator too.
inline Ranks gathered(int value, MPI_Comm comm) {
    if (comm == MPI_COMM_NULL)
        return {};
    int is_inter = 0;
    int size = 0;
    MPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &size);

    constexpr int tag = 77;
    Ranks values(size, -1);
    std::vector<MPI_Request> requests;
    for (int peer = 0; peer < size; ++peer) {
        MPI_Irecv(&values[peer], 1, MPI_INT, peer, tag, comm, &requests.emplace_back());
        MPI_Isend(&value, 1, MPI_INT, peer, tag, comm, &requests.emplace_back());
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return values;
}

inline OwnedInfo info_with(std::initializer_list<std::pair<const char*, const char*>> entries) {
    OwnedInfo info;
    MPI_Info_create(info.out());
    for (const auto& [key, value] : entries)
        MPI_Info_set(info, key, value);
    return info;
}

/// The value of a key, or "(none)".
inline std::string value_in(MPI_Info info, const char* key) {
    std::array<char, MPI_MAX_INFO_VAL> value{};
    int length = value.size();
    int found = 0;
    MPI_Info_get_string(info, key, &length, value.data(), &found);
    return found ? value.data() : "(none)";
}

inline std::string hint_of(MPI_Comm comm, const char* key) {
    OwnedInfo hints;
    MPI_Comm_get_info(comm, hints.out());
    return value_in(hints, key);
}
