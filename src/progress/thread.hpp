/// The progress thread, which makes progress while the program is away from MPI, and otherwise sleeps.
///
/// A peer on this host wakes it when it has been kept waiting (progress/absent_peers.hpp), and the alarm wakes it for
/// work that the program has left behind (progress/alarm.hpp). It then borrows the lock and works until it is idle, or
/// until the program wants the lock. If an event could give it more to do, it goes to sleep listening: with the event
/// sources armed, as a waiting thread does. It does nothing while a thread of the program waits, so hang reports need
/// not know what it is doing, and it never runs the program's callbacks.
#pragma once

namespace cohort {

class ProgressThread {
public:
    /// `wait_environment` must be set. The thread stops when this is destroyed, or when the process exits.
    ProgressThread();
    ~ProgressThread();
    ProgressThread(const ProgressThread&) = delete;
    ProgressThread& operator=(const ProgressThread&) = delete;

    /// It makes no progress while no session is open.
    void set_enabled(bool enabled);

    /// Whether the caller is this thread. Needs no lock.
    static bool is_current();

    /// For a thread that starts to wait, and so will see the events itself.
    static void relieve() {
        if (is_listening_) [[unlikely]]
            stop_listening();
    }

private:
    friend class Service;

    static void stop_listening();

    static inline bool is_listening_ = false;
};

} // namespace cohort
