#include "runtime/fortran_output.hpp"

#include "base/clock.hpp"

#include <ctime>
#include <string_view>

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

namespace cohort {
namespace {

/// A symbol of the loaded library whose file name starts with `stem`, or null. A plug-in's libraries are not in the
/// global scope, so neither a weak reference nor RTLD_DEFAULT would find it.
void* find_symbol(std::string_view stem, const char* symbol) {
    struct Search {
        std::string_view stem;
        const char* path;
    } search{stem, nullptr};
    const auto visit = [](dl_phdr_info* library, std::size_t /*size*/, void* argument) {
        auto& wanted = *static_cast<Search*>(argument);
        const std::string_view path = library->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with(wanted.stem))
            wanted.path = library->dlpi_name;
        return wanted.path ? 1 : 0;
    };
    dl_iterate_phdr(visit, &search);
    void* library = search.path ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    return library ? dlsym(library, symbol) : nullptr;
}

/// If the job ends in the middle of a PRINT statement, its unit is locked, and flushing that one never returns.
void run_with_time_limit(void* (*flush)(void*), void* function) {
    constexpr Nanoseconds patience = 1500 * millisecond; // A rank's failure must end the job within two seconds.
    pthread_t thread{};
    if (pthread_create(&thread, nullptr, flush, function) != 0)
        return;
    timespec deadline{};
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline = {deadline.tv_sec + (deadline.tv_nsec + patience) / second, (deadline.tv_nsec + patience) % second};
    pthread_timedjoin_np(thread, nullptr, &deadline);
}

void* flush_through_binding(void* function) {
    reinterpret_cast<void (*)()>(function)();
    return nullptr;
}

/// This is `CALL FLUSH()`, which leaves out the units from NEWUNIT.
void* flush_through_runtime(void* function) {
    reinterpret_cast<void (*)(int* unit)>(function)(nullptr);
    return nullptr;
}

} // namespace

void flush_fortran_units() {
    if (void* binding = find_symbol("libmpifort_abi", "cohort_flush_all_units"))
        run_with_time_limit(flush_through_binding, binding);
    else if (void* runtime = find_symbol("libgfortran", "_gfortran_flush_i4")) // Only the program's C calls MPI.
        run_with_time_limit(flush_through_runtime, runtime);
}

} // namespace cohort
