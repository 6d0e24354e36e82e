#include "progress/periodic.hpp"

#include "ipc/doorbell.hpp"
#include "progress/sleep.hpp"
#include "runtime/abort.hpp"

#include <algorithm>
#include <array>
#include <atomic>

namespace cohort {
namespace {

/// mpirun waits for several of these before it takes ranks that have met a failure for deadlocked.
constexpr Nanoseconds longest_period = second;

struct Entry {
    void (*work)() = nullptr;
    Nanoseconds period = forever;
    Nanoseconds next_run = 0;
};
std::array<Entry, 2> entries; ///< By kind.

/// Sequentially consistent, as the socket that wakes the progress thread is.
std::atomic<Nanoseconds> shortest_period = forever;

} // namespace

void set_periodic_work(PeriodicWork kind, void (*work)(), Nanoseconds period) {
    Entry& entry = entries.at(static_cast<std::size_t>(kind));
    if (entry.work == work && (!work || entry.period == period))
        return;
    entry = work ? Entry{work, period, now() + period} : Entry();
    const Nanoseconds shortest = std::ranges::min(entries, {}, &Entry::period).period;
    if (shortest_period.exchange(shortest) <= shortest)
        return;
    notify_threads();
    wait_environment.doorbell->progress_thread.wake();
}

void run_periodic_work_if_due() try {
    if (shortest_period == forever)
        return;
    const Nanoseconds time = now();
    for (Entry& entry : entries) {
        if (!entry.work || time < entry.next_run)
            continue;
        const Nanoseconds start = now();
        entry.work();
        if (entry.work) // Large jobs must lose no more time than small ones, as far as that leaves it prompt.
            entry.next_run = start + std::clamp(200 * (now() - start), entry.period, longest_period);
    }
} catch (const std::exception&) {
    abort_job_over_exception();
}

Nanoseconds longest_sleep_for_periodic_work() {
    return shortest_period;
}

} // namespace cohort
