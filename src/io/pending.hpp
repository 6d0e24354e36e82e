/// The nonblocking accesses of one file that have not completed. Blocking ones are never entered here.
#pragma once

#include "coll/team.hpp"

namespace cohort::io {

class PendingAccesses {
public:
    /// Counts an access for as long as it exists.
    class Scope {
    public:
        Scope(PendingAccesses& all, CallMode mode) : all_(all), step_(mode == CallMode::blocking ? 0 : 1) {
            all_.count_ += step_;
            in_process_ += step_;
        }
        ~Scope() {
            all_.count_ -= step_;
            in_process_ -= step_;
        }
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;

    private:
        PendingAccesses& all_;
        int step_;
    };

    /// A place in the queue for two-phase I/O, which keeps the memory of many pending accesses to that of one. All
    /// ranks start their collective accesses in the same order, so their queues agree.
    class Turn : public Hook<Turn> {
    public:
        Turn(PendingAccesses& all, CallMode mode) : queue_(all.turns_) {
            if (mode == CallMode::blocking)
                return;
            if (!queue_.empty())
                has_come_.expect();
            queue_.push_back(*this);
        }
        ~Turn() {
            if (!is_linked())
                return;
            unlink();
            if (!has_come_.is_done())
                has_come_.finish();
            else if (!queue_.empty())
                queue_.front().has_come_.finish();
        }

        Awaiting operator co_await() { return Awaiting(&has_come_); }

    private:
        List<Turn, Turn>& queue_;
        Completion has_come_;
    };

    // The standard leaves these waits to the program. One that forgets them should not lose data.
    void await() const {
        if (count_ > 0)
            wait_until([&] { return count_ == 0; });
    }
    /// Those of all files.
    static void await_all() {
        if (in_process_ > 0)
            wait_until([] { return in_process_ == 0; });
    }

private:
    static inline int in_process_ = 0;
    int count_ = 0;
    List<Turn, Turn> turns_;
};

} // namespace cohort::io
