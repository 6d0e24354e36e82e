/// A communicator in the stress test, and the operations that a rank has started and not yet checked.
///
/// All members of a communicator draw the same random script, so each knows what the others do. A call waits only for
/// operations that come no later in that script, so no script deadlocks.
#pragma once

#include "stress/memory.hpp"

#include <functional>
#include <memory>

#include <unistd.h>

namespace stress {

/// One rank's pending requests, and the random choices that the other ranks need not know.
class Process {
public:
    using Check = std::function<void(const MPI_Status&)>;

    explicit Process(Random own) : local_random(own) {}

    /// Sometimes sleeps, and now and then for long enough that waiting ranks go to sleep too.
    void maybe_sleep() {
        if (local_random.one_in(16))
            usleep(local_random.below(local_random.one_in(40) ? 12'000 : 200));
    }

    /// `check` runs when the request is complete, and keeps its buffers alive until then. Blocking calls pass null.
    void check_later(MPI_Request request, const Check& check) {
        if (request == MPI_REQUEST_NULL)
            return check({});
        requests_.push_back(request);
        checks_.push_back(check);
    }

    void complete_some() {
        while (!requests_.empty() && !local_random.one_in(4))
            complete_one();
    }

    void complete_all() {
        while (!requests_.empty())
            complete_one();
    }

    Random local_random;

private:
    void complete_one() {
        const int count = static_cast<int>(requests_.size());
        int index = local_random.below(count);
        int is_done = 1;
        MPI_Status status;
        switch (local_random.below(4)) {
        case 0: MPI_Wait(&requests_[index], &status); break;
        case 1: MPI_Test(&requests_[index], &is_done, &status); break;
        case 2: MPI_Waitany(count, requests_.data(), &index, &status); break;
        default: MPI_Testany(count, requests_.data(), &index, &is_done, &status);
        }
        if (!is_done)
            return;
        if (requests_[index] != MPI_REQUEST_NULL) // It is persistent.
            MPI_Request_free(&requests_[index]);
        checks_[index](status);
        requests_.erase(requests_.begin() + index);
        checks_.erase(checks_.begin() + index);
    }

    std::vector<MPI_Request> requests_;
    std::vector<Check> checks_;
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

enum class Form { blocking, nonblocking, persistent };

inline Form any_form(Random& random) {
    return static_cast<Form>(random.below(3));
}

inline MPI_Request started(MPI_Request persistent) {
    MPI_Start(&persistent);
    return persistent;
}

} // namespace stress
