#include "base/threads.hpp"

#include "base/resources.hpp"

#include <sys/prctl.h>

namespace cohort {

StartingLibraryThreads::StartingLibraryThreads() {
    sigset_t blocked{};
    sigfillset(&blocked);
    // A thread raises these itself. Blocking one would only keep a crash from its handler.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
        sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &own_mask_);
    prctl(PR_GET_NAME, own_name_.data());
    prctl(PR_SET_NAME, library_thread_name.data()); // NOLINT(bugprone-suspicious-stringview-data-usage): a literal.
}

StartingLibraryThreads::~StartingLibraryThreads() {
    prctl(PR_SET_NAME, own_name_.data());
    pthread_sigmask(SIG_SETMASK, &own_mask_, nullptr);
}

pthread_t start_thread(std::string_view what, void* (*body)(void*), void* argument) {
    const StartingLibraryThreads starting;
    pthread_t thread{};
    if (pthread_create(&thread, nullptr, body, argument) != 0)
        fail_to_start(what);
    return thread;
}

void join_within_a_second(pthread_t thread) {
    timespec deadline{};
    clock_gettime(CLOCK_REALTIME, &deadline);
    ++deadline.tv_sec;
    pthread_timedjoin_np(thread, nullptr, &deadline);
}

void require_thread(std::string_view what) {
    pthread_join(start_thread(what, [](void*) -> void* { return nullptr; }), nullptr);
}

} // namespace cohort
