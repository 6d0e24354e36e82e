/// A communicator in the stress test, and the operations that a rank has started and not yet checked.
///
/// All members of a troupe roll the same script, so each knows what the others do. Whatever waits does so only for
/// operations that are earlier in that order or at the same place, so no script deadlocks.
#pragma once

#include "stress/memory.hpp"

#include <functional>
#include <memory>

#include <unistd.h>

namespace stress {

/// What one rank does by itself.
class Actor {
public:
    using Check = std::function<void(const MPI_Status&)>;

    explicit Actor(Dice own) : whim(own) {}

    /// Now and then for long enough that the others fall asleep.
    void dawdle() {
        if (whim.one_in(16))
            usleep(whim.below(whim.one_in(40) ? 12'000 : 200));
    }

    /// `check` runs when the request is complete, and keeps its buffers alive until then. Blocking calls pass null.
    void check_later(MPI_Request request, const Check& check) {
        if (request == MPI_REQUEST_NULL)
            return check({});
        requests_.push_back(request);
        checks_.push_back(check);
    }

    void complete_some() {
        while (!requests_.empty() && !whim.one_in(4))
            complete_one();
    }

    void complete_all() {
        while (!requests_.empty())
            complete_one();
    }

    Dice whim;

private:
    void complete_one() {
        const int count = static_cast<int>(requests_.size());
        int index = whim.below(count);
        int is_done = 1;
        MPI_Status status;
        switch (whim.below(4)) {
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

struct Troupe {
    Actor& actor;
    MPI_Comm comm;
    std::vector<int> members; ///< Their ranks in the whole job.
    int rank;
    Dice script;
    int next_tag = 0;

    int size() const { return static_cast<int>(members.size()); }
    int anybody() { return script.below(size()); }
};

enum class Form { blocking, nonblocking, persistent };

inline Form any_form(Dice& dice) {
    return static_cast<Form>(dice.below(3));
}

inline MPI_Request started(MPI_Request persistent) {
    MPI_Start(&persistent);
    return persistent;
}

} // namespace stress
