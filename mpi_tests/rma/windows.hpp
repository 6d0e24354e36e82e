/// A window of any flavor behind one interface, so that a case tries both window back ends.
#pragma once

#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

/// The ranks of MPI_COMM_WORLD that are on this host. Collective.
inline std::vector<int> local_ranks() {
    OwnedComm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, host.out());
    return ranks_in(group_of(MPI_COMM_WORLD), group_of(host));
}

inline bool is_on_one_host() {
    return std::ssize(local_ranks()) == size_of();
}

inline std::vector<int> possible_flavors() {
    std::vector<int> flavors{MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_DYNAMIC, MPI_WIN_FLAVOR_ALLOCATE};
    if (is_on_one_host())
        flavors.push_back(MPI_WIN_FLAVOR_SHARED);
    return flavors;
}

/// Runs the rest of the case once for each flavor, and names that in a failure.
#define FOR_EACH_FLAVOR(flavor)                                                                                        \
    const int flavor = GENERATE(from_range(possible_flavors()));                                                       \
    CAPTURE(flavor)

struct OwnedWindow : Owned<MPI_Win, MPI_Win_free> {
    OwnedWindow() : Owned(MPI_WIN_NULL) {}
};

struct OwnedType : Owned<MPI_Datatype, MPI_Type_free> {
    OwnedType() : Owned(MPI_DATATYPE_NULL) {}
};

/// Every second element of `count` pairs.
inline OwnedType every_second(int count, MPI_Datatype element) {
    OwnedType type;
    MPI_Type_vector(count, 1, 2, element, type.out());
    MPI_Type_commit(type.out());
    return type;
}

inline std::vector<int> numbers_from(int first, int count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

inline std::vector<int> with_gaps(const std::vector<int>& values, int gap) {
    std::vector<int> spread;
    for (const int value : values)
        spread.insert(spread.end(), {value, gap});
    return spread;
}

/// `count` zeroed elements on each rank of MPI_COMM_WORLD. Its displacements count bytes.
template <typename T>
class TestWindow {
public:
    TestWindow(int flavor, int count) : starts_(size) {
        const MPI_Aint bytes = count * MPI_Aint{sizeof(T)};
        T* base = nullptr;
        if (flavor == MPI_WIN_FLAVOR_ALLOCATE) {
            MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, window_.out());
        } else if (flavor == MPI_WIN_FLAVOR_SHARED) {
            MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, window_.out());
        } else {
            storage_.resize(count);
            base = storage_.data();
            if (flavor == MPI_WIN_FLAVOR_CREATE) {
                MPI_Win_create(base, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, window_.out());
            } else {
                MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, window_.out());
                MPI_Win_attach(window_, base, bytes);
                MPI_Get_address(base, &starts_[rank]);
            }
        }
        own = {base, static_cast<std::size_t>(count)};
        std::ranges::fill(own, T{});
        MPI_Allgather(MPI_IN_PLACE, 1, MPI_AINT, starts_.data(), 1, MPI_AINT, MPI_COMM_WORLD);
    }

    operator MPI_Win() const { return window_; }
    MPI_Aint at(int target, MPI_Aint index = 0) const { return starts_[target] + index * MPI_Aint{sizeof(T)}; }
    std::vector<T> contents() const { return {own.begin(), own.end()}; }

    const int rank = rank_in();
    const int size = size_of();
    const int next = (rank + 1) % size;
    const int previous = (rank + size - 1) % size;
    std::span<T> own;

private:
    std::vector<MPI_Aint> starts_;
    std::vector<T> storage_;
    OwnedWindow window_;
};

inline int fetch(const TestWindow<int>& window, int target) {
    int value = -1;
    MPI_Get(&value, 1, MPI_INT, target, window.at(target), 1, MPI_INT, window);
    MPI_Win_flush(target, window);
    return value;
}

inline void store(const TestWindow<int>& window, int target, int value) {
    MPI_Put(&value, 1, MPI_INT, target, window.at(target), 1, MPI_INT, window);
    MPI_Win_flush(target, window);
}

/// A lock_all epoch, at whose end all that any rank did in it is complete.
class SharedEpoch {
public:
    explicit SharedEpoch(MPI_Win window) : window_(window) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_lock_all(0, window);
    }
    SharedEpoch(const SharedEpoch&) = delete;
    ~SharedEpoch() {
        MPI_Win_unlock_all(window_);
        MPI_Barrier(MPI_COMM_WORLD);
    }

private:
    MPI_Win window_;
};
