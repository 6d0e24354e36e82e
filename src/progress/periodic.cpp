#include "progress/periodic.hpp"

#include "ipc/doorbell.hpp"
#include "progress/sleep.hpp"
#include "runtime/abort.hpp"

#include <algorithm>
#include <atomic>

namespace cohort {
namespace {

constexpr Nanoseconds period = 250 * millisecond;

/// Sequentially consistent, as the socket that wakes the progress thread is.
std::atomic<void (*)()> periodic_work = nullptr;
Nanoseconds next_run = 0;

} // namespace

void set_periodic_work(void (*work)()) {
    if (periodic_work.exchange(work) || !work)
        return;
    next_run = now() + period;
    notify_threads();
    wait_environment.doorbell->progress_thread.wake();
}

void run_periodic_work_if_due() try {
    void (*const work)() = periodic_work;
    if (!work || now() < next_run)
        return;
    const Nanoseconds start = now();
    work();
    next_run = start + std::max(period, 200 * (now() - start)); // So that large jobs lose no more time than small ones.
} catch (const std::exception&) {
    abort_job_over_exception();
}

Nanoseconds longest_sleep_for_periodic_work() {
    return periodic_work ? period : forever;
}

} // namespace cohort
