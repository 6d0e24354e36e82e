#include "runtime/exit_check.hpp"

#include "runtime/abort.hpp"

#include <cstdlib>

#include <dlfcn.h>
#include <unistd.h>

namespace cohort {
namespace {

pid_t checked_process = 0; ///< A forked child is not the rank.
bool must_finalize = false;
bool exits_with_zero = false;

/// A destructor runs after the program's exit handlers, which may still finalize.
[[gnu::destructor]] void check_exit() {
    if (checked_process == getpid() && exits_with_zero && must_finalize)
        fail_this_process(EXIT_FAILURE, "exited with status 0 without finalizing MPI");
}

} // namespace

void set_must_finalize(bool must) {
    must_finalize = must;
    if (checked_process != 0)
        return;
    checked_process = getpid();
    // Only on_exit tells the status, and dlclose would not take its handler back.
    if (Dl_info library{}; dladdr(&checked_process, &library) != 0)
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    on_exit([](int status, void*) { exits_with_zero = (status & 0xff) == 0; }, nullptr);
}

} // namespace cohort
