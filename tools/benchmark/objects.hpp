/// The cells that time communicators and windows. measure.cpp says what a cell is.
#pragma once

#include "payload.hpp"
#include "world.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace benchmark {

/// Creates a communicator, runs one barrier on it and frees it. The step after prepare() also asks who is in it.
template <typename Constructor>
class NewCommunicator : World {
public:
    void prepare(Seed /*seed*/) { members_.clear(); }
    void step() {
        MPI_Comm comm = constructor_.create();
        MPI_Barrier(comm);
        if (members_.empty()) {
            int count = 0;
            MPI_Comm_size(comm, &count);
            members_.resize(count);
            MPI_Allgather(&rank, 1, MPI_INT, members_.data(), 1, MPI_INT, comm);
        }
        MPI_Comm_free(&comm);
    }
    bool is_correct() const { return members_ == constructor_.members(); }

private:
    Constructor constructor_;
    std::vector<int> members_;
};

/// A constructor whose result has the ranks of the world.
struct SameRanks : World {
    std::vector<int> members() const {
        std::vector<int> ranks(size);
        for (int member = 0; member < size; ++member)
            ranks[member] = member;
        return ranks;
    }
};

struct Duplicate : SameRanks {
    static MPI_Comm create() {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        return comm;
    }
};

/// Splits into `colors` parts, with keys that reverse the order.
template <int colors>
struct Split : World {
    MPI_Comm create() const {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, rank % colors, size - rank, &comm);
        return comm;
    }
    std::vector<int> members() const {
        std::vector<int> ranks;
        for (int member = size - 1; member >= 0; --member)
            if (member % colors == rank % colors)
                ranks.push_back(member);
        return ranks;
    }
};

struct SplitByMemory : SameRanks {
    static MPI_Comm create() {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
        return comm;
    }
};

class FromGroup : public SameRanks {
public:
    FromGroup() { MPI_Comm_group(MPI_COMM_WORLD, &group_); }
    ~FromGroup() { MPI_Group_free(&group_); }

    MPI_Comm create() const {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_create_from_group(group_, "benchmark", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        return comm;
    }

private:
    MPI_Group group_ = MPI_GROUP_NULL;
};

/// Allocates a shared window, touches it and frees it. The step after prepare() also reads the other rank's part.
class NewSharedWindow : World {
public:
    explicit NewSharedWindow(std::size_t bytes) : bytes_(static_cast<MPI_Aint>(std::max(bytes, sizeof(Seed)))) {}

    void prepare(Seed seed) {
        seed_ = seed;
        must_read_ = true;
    }
    void step() {
        MPI_Win window = MPI_WIN_NULL;
        Seed* own = nullptr;
        MPI_Win_allocate_shared(bytes_, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &window);
        *own = seed_ + rank;
        if (std::exchange(must_read_, false))
            found_ = read_other(window);
        MPI_Win_free(&window);
    }
    bool is_correct() const { return found_ == seed_ + other(); }

private:
    Seed read_other(MPI_Win window) const {
        MPI_Aint length = 0;
        int unit = 0;
        const Seed* part = nullptr;
        MPI_Win_shared_query(window, other(), &length, &unit, &part);
        MPI_Win_fence(0, window);
        const Seed value = *part;
        MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
        return value;
    }

    MPI_Aint bytes_;
    Seed seed_ = nothing;
    Seed found_ = nothing;
    bool must_read_ = false;
};

/// Each rank adds one to a counter in the other's allocated window, and flushes.
class FetchAndAdd : World {
public:
    FetchAndAdd() {
        long* counter = nullptr;
        MPI_Win_allocate(bytes, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &window_);
        *counter = 0;
        MPI_Win_lock_all(0, window_);
        MPI_Win_sync(window_);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    ~FetchAndAdd() {
        MPI_Win_unlock_all(window_);
        MPI_Win_free(&window_);
    }

    void prepare(Seed /*seed*/) { fetched_ = -1; }
    void step() {
        const long one = 1;
        MPI_Fetch_and_op(&one, &fetched_, MPI_LONG, other(), 0, MPI_SUM, window_);
        MPI_Win_flush(other(), window_);
        ++steps_;
    }
    bool is_correct() const { return fetched_ == steps_ - 1; }

private:
    static constexpr MPI_Aint bytes = 16; // MPICH 4.0 misplaces a window whose size is not a multiple of this.

    MPI_Win window_ = MPI_WIN_NULL;
    long fetched_ = -1;
    long steps_ = 0;
};

} // namespace benchmark
