#include "base/lock.hpp"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cohort {
namespace {

// Adaptive: it is held for well under a microsecond, so a short spin beats a trip through the kernel.
pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
bool ever_taken = false;

long membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0);
}

bool can_fence_other_threads() {
    const long supported = membarrier(MEMBARRIER_CMD_QUERY);
    return supported > 0 && (supported & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0;
}

void fence_other_threads() {
    membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

} // namespace

void Lock::acquire_shared() {
    pthread_mutex_lock(&mutex);
    const bool first = !ever_taken;
    ever_taken = true;
    if (first && can_fence_other_threads()) {
        owner_inside_.store(true, std::memory_order_relaxed);
        owner_.store(__builtin_thread_pointer(), std::memory_order_relaxed);
        pthread_mutex_unlock(&mutex);
        return;
    }
    if (owner_.load(std::memory_order_relaxed) != nullptr) {
        owner_.store(nullptr, std::memory_order_relaxed);
        fence_other_threads();
        while (owner_inside_.load(std::memory_order_acquire))
            sched_yield();
    }
    mutex_held_ = true;
}

void Lock::release_shared() {
    pthread_mutex_unlock(&mutex);
}

} // namespace cohort
