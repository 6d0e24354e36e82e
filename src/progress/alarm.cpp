#include "progress/alarm.hpp"

#include "base/error.hpp"
#include "progress/activity.hpp"
#include "progress/completion.hpp"
#include "progress/idle_processor.hpp"
#include "progress/source.hpp"
#include "registry/tunables.hpp"

#include <algorithm>
#include <cfenv>

#include <sys/timerfd.h>

namespace cohort {
namespace {

/// Long enough for a program that goes to sleep after its call to have done so.
constexpr Nanoseconds overlap_delay = 15 * microsecond;
/// A wake-up for less work than this has gained nothing.
constexpr Nanoseconds least_useful_work = 20 * microsecond;
constexpr Nanoseconds shortest_pause = 50 * microsecond;
constexpr Nanoseconds longest_pause = 20 * millisecond;

int timer = -1;
bool has_network = false;
bool is_in_service = false;
Nanoseconds deadline = 0;

// The program's polls up to a time. These order nothing.
std::atomic<std::int64_t> polls_seen = 0;
std::atomic<Nanoseconds> time_of_polls_seen = 0;

void restart_poll_count(Nanoseconds time) {
    polls_seen.store(own_activity->polls.get(), std::memory_order_relaxed);
    time_of_polls_seen.store(time, std::memory_order_relaxed);
}

/// A reduction must round in the progress thread as it would in the program's.
femode_t program_modes;

// After each alarm for overlap, the next must wait for twice as long, until one turns out to be useful.
Nanoseconds no_overlap_before = 0;
Nanoseconds overlap_pause = shortest_pause;

Nanoseconds delay_of(Alarm::Level level) {
    if (level == Alarm::Level::late)
        return Alarm::long_delay();
    // Where ranks take turns on the processors, one that has not polled for a while is probably waiting for its turn.
    const Count late = tunables.progress_late_microseconds;
    return microsecond *
           (wait_environment.is_oversubscribed ? late : std::min(tunables.progress_soon_microseconds, late));
}

Alarm::Level level_for_work() {
    using enum Alarm::Level;
    const bool has_operations = own_activity->operations.get() > 0 || Completion::any_callback_is_due();
    if (PendingWork::any_is_urgent() || (has_network && has_operations))
        return soon;
    return has_network || has_operations ? late : unset;
}

} // namespace

Nanoseconds Alarm::long_delay() {
    // So that a processor is interrupted about as seldom when several ranks share it.
    const auto sharers = static_cast<Nanoseconds>(std::clamp(1 / wait_environment.processors_per_rank, 1.0, 8.0));
    return tunables.progress_late_microseconds * microsecond * sharers;
}

Descriptor Alarm::open() {
    Descriptor opened(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
    if (!opened)
        fail_system("make a timer");
    timer = opened.get();
    level_ = Level::unset;
    note_floating_point_modes();
    return opened;
}

void Alarm::set_uses_network(bool uses_network) {
    has_network = uses_network;
    level_for_operations_ = uses_network ? Level::soon : Level::late;
}

void Alarm::note_floating_point_modes() {
    fegetmode(&program_modes);
}

void Alarm::close() {
    timer = -1;
    level_ = Level::soon;
    postpone_from_ = forever;
    is_left_to_waiter_ = false;
}

void Alarm::set(Level level, Nanoseconds time, Nanoseconds delay) {
    level_ = level;
    deadline = time + delay;
    const bool is_postponed = has_network && level == Level::soon;
    postpone_from_ = is_postponed ? deadline - delay_of(level) * 2 / 5 : forever;
    is_strict_.store(is_postponed || delay == overlap_delay, std::memory_order_relaxed);
    restart_poll_count(time);
    note_floating_point_modes();
    const itimerspec setting{.it_interval{}, .it_value = to_timespec(delay)};
    timerfd_settime(timer, 0, &setting, nullptr);
}

void Alarm::set_for_work(Level least) {
    if (timer < 0 || is_in_service)
        return;
    is_left_to_waiter_ = own_activity->waiters.get() > 0;
    if (is_left_to_waiter_)
        return;
    const Level level = std::max(least, level_for_work());
    if (level <= level_)
        return;
    const Nanoseconds time = now();
    const bool is_earlier = level_ != Level::unset && deadline > time && deadline < time + delay_of(level);
    set(level, time, is_earlier ? deadline - time : delay_of(level));
}

void Alarm::postpone() {
    const Nanoseconds time = now();
    if (time < postpone_from_)
        return;
    const Level level = level_for_work();
    is_left_to_waiter_ = own_activity->waiters.get() > 0;
    set(level, time, delay_of(level));
}

bool Alarm::can_overlap() {
    if (timer < 0 || is_in_service || own_activity->waiters.get() > 0)
        return false;
    const Nanoseconds time = now();
    measure_load(time);
    return has_idle_processor(time);
}

void Alarm::set_for_overlap() {
    const Nanoseconds time = now();
    if (time < no_overlap_before)
        return;
    no_overlap_before = time + overlap_pause;
    overlap_pause = std::min(2 * overlap_pause, longest_pause);
    set(std::max(level_, level_for_operations_), time, overlap_delay);
}

bool Alarm::program_keeps_polling() {
    constexpr Nanoseconds longest_interval = 40 * microsecond; // A program that tests less often leaves work undone.
    const Nanoseconds time = now();
    const std::int64_t polls = own_activity->polls.get() - polls_seen.load(std::memory_order_relaxed);
    const Nanoseconds period = time - time_of_polls_seen.load(std::memory_order_relaxed);
    restart_poll_count(time);
    return polls > period / longest_interval;
}

void Alarm::begin_service() {
    is_in_service = true;
    level_ = Level::soon;
    postpone_from_ = forever;
    fesetmode(&program_modes);
}

void Alarm::end_service(Nanoseconds busy) {
    is_in_service = false;
    level_ = Level::unset;
    is_strict_.store(false, std::memory_order_relaxed);
    restart_poll_count(now());
    if (busy >= least_useful_work) {
        no_overlap_before = 0;
        overlap_pause = shortest_pause;
    }
}

} // namespace cohort
