/// A communicator in the stress test, and the operations that a rank has started and not yet checked.
///
/// All members of a communicator draw the same random script, so each knows what the others do. A call waits only for
/// operations that come no later in that script, so no script deadlocks.
#pragma once

#include "stress/memory.hpp"
#include "support/shared_file.hpp"

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <thread>

namespace stress {

/// For each rank of the job, how many of its absences each other rank has ended. Only the counts are read, so they
/// order nothing.
using Releases = std::array<std::array<std::atomic<int>, 64>, 64>;

/// One rank's pending requests, and the random choices that the other ranks need not know.
class Process {
public:
    using Check = std::function<void(const MPI_Status&)>;

    /// Without `shared`, no rank stays away until others have finished, so the job needs no progress thread.
    Process(Random own, Releases* shared) : local_random(own), releases(shared) {}

    /// Sometimes stays out of MPI, and now and then for long enough that waiting ranks go to sleep too.
    void maybe_go_away() {
        if (local_random.one_in(16))
            go_away(local_random.one_in(40) ? 12'000 : 200);
    }

    /// The same for the rarer moments at which an operation has just begun, up to the time after which a progress
    /// thread takes up work that nobody waits for.
    void maybe_leave_pending() {
        if (local_random.one_in(8))
            go_away(40'000 >> local_random.below(10));
    }

    /// `check` runs when the request is complete, and keeps its buffers alive until then. Blocking calls pass null.
    void check_later(MPI_Request request, const Check& check, bool runs_callbacks = false) {
        if (request == MPI_REQUEST_NULL)
            return check({});
        requests_.push_back(request);
        pending_.push_back({check, runs_callbacks});
    }

    void complete_some() {
        while (!requests_.empty() && !local_random.one_in(4))
            complete_one();
    }

    void complete_all() {
        while (!requests_.empty())
            complete_one();
    }

    /// Those advance only inside this rank's calls.
    void complete_those_that_run_callbacks() {
        while (std::ranges::any_of(pending_, &Pending::runs_callbacks))
            complete_one();
    }

    Random local_random;
    Releases* releases;
    std::array<int, std::tuple_size_v<Releases>> releases_awaited{}; ///< From each rank of the job, so far.

private:
    struct Pending {
        Check check;
        bool runs_callbacks;
    };

    /// Sleeps or computes.
    void go_away(int most_microseconds) {
        const auto end =
            std::chrono::steady_clock::now() + std::chrono::microseconds(local_random.below(most_microseconds));
        if (!local_random.one_in(3))
            std::this_thread::sleep_until(end);
        while (std::chrono::steady_clock::now() < end)
            continue;
    }

    void complete_one() {
        const int count = static_cast<int>(requests_.size());
        int index = local_random.below(count);
        int is_done = 1;
        MPI_Status status;
        int code = MPI_SUCCESS;
        switch (local_random.below(faults().have_struck() ? 2 : 4)) { // Then some may have failed to start.
        case 0: code = MPI_Wait(&requests_[index], &status); break;
        case 1: code = MPI_Test(&requests_[index], &is_done, &status); break;
        case 2: code = MPI_Waitany(count, requests_.data(), &index, &status); break;
        default: code = MPI_Testany(count, requests_.data(), &index, &is_done, &status);
        }
        if (code == MPIX_ERR_PROC_FAILED_PENDING) { // Its communicator has been freed, and so was not revoked.
            MPI_Cancel(&requests_[index]);
            return;
        }
        if (!is_done)
            return;
        if (requests_[index] != MPI_REQUEST_NULL) // It is persistent.
            MPI_Request_free(&requests_[index]);
        pending_[index].check(status);
        requests_.erase(requests_.begin() + index);
        pending_.erase(pending_.begin() + index);
    }

    std::vector<MPI_Request> requests_;
    std::vector<Pending> pending_;
};

/// A communicator, and the script that its members share.
struct Context {
    Process& process;
    MPI_Comm comm;
    std::vector<int> members; ///< Their ranks in the whole job.
    int rank;
    Random script;
    int next_tag = 0;

    int size() const { return static_cast<int>(members.size()); }
    int any_rank() { return script.below(size()); }
};

/// One member stays out of MPI until all the others have reached a later point of the script.
class Absence {
public:
    Absence(Context& context, bool happens) : context_(context), away_(happens ? context.any_rank() : nobody) {}

    bool is_own() const { return context_.rank == away_; }

    /// The member that is to be away returns from this when each of the others has called release().
    void stay_away() const {
        Process& process = context_.process;
        if (!is_own() || !process.releases)
            return;
        process.complete_those_that_run_callbacks();
        const int me = context_.members[away_];
        for (const int other : context_.members) {
            if (other == me)
                continue;
            const int awaited = ++process.releases_awaited.at(other);
            if (!eventually([&] { return process.releases->at(me).at(other) >= awaited; }))
                throw std::runtime_error("rank " + std::to_string(other) + " cannot finish while this one is away");
        }
    }

    void release() const {
        if (away_ != nobody && !is_own() && context_.process.releases)
            ++context_.process.releases->at(context_.members[away_]).at(context_.members[context_.rank]);
    }

private:
    static constexpr int nobody = -1;

    Context& context_;
    int away_;
};

enum class Form { blocking, nonblocking, persistent };

inline Form any_form(Random& random) {
    return static_cast<Form>(random.below(3));
}

inline MPI_Request started(MPI_Request persistent) {
    MPI_Start(&persistent);
    return persistent;
}

} // namespace stress
