/// Preloaded into a rank, this makes its host look like one that the tests cannot count on: each processor counts as
/// four, and Yama is there. The process that the rank admits as its tracer is printed.
#include <cstdarg>
#include <cstdio>

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int sched_getaffinity(pid_t pid, std::size_t cpusetsize, cpu_set_t* cpuset) noexcept {
    CPU_ZERO_S(cpusetsize, cpuset);
    if (syscall(SYS_sched_getaffinity, pid, cpusetsize, cpuset) < 0)
        return -1;
    for (int cpu = 4 * CPU_COUNT_S(cpusetsize, cpuset); cpu-- > 0;)
        CPU_SET_S(cpu, cpusetsize, cpuset);
    return 0;
}

int prctl(int option, ...) noexcept {
    std::va_list arguments;
    va_start(arguments, option);
    const auto argument = va_arg(arguments, unsigned long);
    va_end(arguments);
    if (option == PR_SET_PTRACER)
        return dprintf(STDERR_FILENO, "tracer %lu\n", argument) > 0 ? 0 : -1;
    return static_cast<int>(syscall(SYS_prctl, option, argument, 0, 0, 0));
}
