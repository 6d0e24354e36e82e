/// Whether the program's threads that do not wait in MPI may yet do something, as the kernel sees them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include <pthread.h>
#include <unistd.h>

namespace cohort {

/// By default the calling thread.
struct ThreadIdentity {
    pid_t id = gettid();
    pthread_t handle = pthread_self();
};

/// Each thread's counts of context switches.
using IdleThreads = std::map<pid_t, std::string>;

/// The program's threads besides `waiting`. Nothing unless each is blocked with no time limit, where only another
/// thread of this process could wake it, as the idle workers of a pool are. Whatever is in doubt counts as able to act.
///
/// They are looked at one by one, and one may be blocked on the library's lock. So only an equal result, after that
/// lock has been released, shows that none has acted or will.
std::optional<IdleThreads> find_idle_threads(std::span<const ThreadIdentity> waiting);

} // namespace cohort
