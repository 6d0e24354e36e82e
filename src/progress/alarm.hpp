/// The timer that wakes the progress thread (progress/thread.hpp) for work that the program has left behind.
///
/// Setting it costs a system call, and its wake-up usually takes the processor from the program. So it is set once for
/// many operations, not at all for those that end within a wait, and no earlier than the work needs. Whenever there is
/// work and no thread waits, the alarm is set or the progress thread has taken the work on.
#pragma once

#include "base/clock.hpp"
#include "base/descriptor.hpp"

#include <atomic>
#include <cstdint>

namespace cohort {

class Alarm {
public:
    enum class Level : std::uint8_t {
        unset,
        late, ///< For work that a peer will ask for if it has to wait.
        soon, ///< For work that no peer can ask for: it is on another host, or knows of nothing.
    };

    /// The delay of a late alarm.
    static Nanoseconds long_delay();

    /// Until this is called, the others do nothing. The result becomes readable when the alarm goes off.
    [[nodiscard]] static Descriptor open();
    static void close();
    /// Says whether there are peers that only the network can reach.
    static void set_uses_network(bool uses_network);

    // What the rest of the engine reports.

    static void note_work(Level level) {
        if (level > level_) [[unlikely]]
            set_for_work(level);
    }
    static void note_operation() { note_work(level_for_operations_); }
    /// Before a transfer that takes much longer than a wake-up. Returns whether the progress thread has a processor to
    /// do its part on. If so, call `set_for_overlap` once the transfer has been started.
    static bool can_overlap();
    static void set_for_overlap();
    /// A peer on another host cannot wake the progress thread, so the thread must watch the network whenever the
    /// program does not. Progress puts such an alarm off, so that it goes off only once the program has left.
    static void note_progress() {
        if (postpone_from_ != forever) [[unlikely]]
            postpone();
    }
    /// For a thread that leaves a reduction behind.
    static void note_floating_point_modes();
    static void note_wait_ended() {
        if (is_left_to_waiter_) [[unlikely]]
            set_for_work(Level::unset);
    }

    // For the progress thread.

    /// Whether the alarm that has gone off has to be heeded even if the program keeps polling. Needs no lock.
    static bool is_strict() { return is_strict_.load(std::memory_order_relaxed); }
    /// Whether the program has polled often since the alarm was set, or since the last such call. Needs no lock.
    static bool program_keeps_polling();
    /// The thread has taken the lock, and all work with it. It adopts the program's floating-point modes.
    static void begin_service();
    /// It has worked for `busy`, and is about to release the lock.
    static void end_service(Nanoseconds busy);
    /// Sets the alarm if there is work, now or at the end of the waits in progress.
    static void set_for_work(Level least = Level::unset);

private:
    static void postpone();
    static void set(Level level, Nanoseconds time, Nanoseconds delay);

    static inline Level level_ = Level::soon; ///< The highest while there is nothing to set.
    static inline Level level_for_operations_ = Level::late;
    static inline Nanoseconds postpone_from_ = forever;
    static inline bool is_left_to_waiter_ = false;
    static inline std::atomic<bool> is_strict_ = false; ///< Orders nothing.
};

} // namespace cohort
