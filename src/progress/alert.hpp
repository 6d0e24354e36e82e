/// News that comes through shared memory and not in a packet, such as that of a rank's failure.
///
/// Its bearer alerts the doorbell (ipc/doorbell.hpp). Only a poll that finds nothing looks at that, and one in a
/// thousand of the others, so a message pays nothing for it.
#pragma once

#include <atomic>

namespace cohort {

class Alert {
public:
    /// `handler` runs with the lock, outside any poll, and must not wait.
    static void listen(std::atomic<bool>& flag, void (*handler)()) {
        flag_ = &flag;
        handler_ = handler;
    }

    /// Returns whether there was one.
    static bool handle_if_raised() {
        if (!flag_->load(std::memory_order_relaxed) || !flag_->exchange(false)) [[likely]]
            return false;
        handler_();
        return true;
    }

private:
    static inline constinit std::atomic<bool> never_ = false;
    static inline constinit std::atomic<bool>* flag_ = &never_;
    static inline void (*handler_)() = nullptr;
};

} // namespace cohort
