#include "base/resources.hpp"

#include "base/descriptor.hpp"
#include "base/error.hpp"

#include <algorithm>
#include <cerrno>
#include <vector>

#include <sched.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

namespace cohort {
namespace {

struct Limit {
    int resource;
    char option; ///< Of the shell's ulimit.
    rlim_t unit;
};

constexpr Limit open_files{RLIMIT_NOFILE, 'n', 1};
constexpr Limit processes{RLIMIT_NPROC, 'u', 1};
constexpr Limit address_space{RLIMIT_AS, 'v', 1024};
constexpr Limit data{RLIMIT_DATA, 'd', 1024};

std::string describe(std::initializer_list<Limit> limits) {
    std::string text;
    for (const Limit& limit : limits)
        if (rlimit value{}; getrlimit(limit.resource, &value) == 0 && value.rlim_cur != RLIM_INFINITY)
            text += fmt::format("{}ulimit -{} is {}", text.empty() ? " (" : ", ", limit.option,
                                value.rlim_cur / limit.unit);
    return text.empty() ? text : text + ')';
}

} // namespace

std::string relevant_limits(int error_number) {
    if (error_number == EMFILE)
        return describe({open_files});
    return error_number == ENOMEM ? describe({address_space, data}) : "";
}

void fail_to_start(std::string_view what) {
    fail(MPI_ERR_OTHER, "cannot start {}: too many processes and threads, or too little memory{}", what,
         describe({processes, address_space, data}));
}

void raise_descriptor_limit(int count) {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur += std::min<rlim_t>(count, limit.rlim_max - limit.rlim_cur);
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool has_descriptors(int count) {
    std::vector<Descriptor> trials;
    while (std::ssize(trials) < count)
        if (!trials.emplace_back(eventfd(0, EFD_CLOEXEC)))
            return false;
    return true;
}

int processors_of(pid_t process) {
    cpu_set_t allowed;
    if (process == 0 || sched_getaffinity(process, sizeof allowed, &allowed) != 0)
        return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
    return CPU_COUNT(&allowed);
}

void require_descriptors(std::string_view action, int count) {
    if (!has_descriptors(count))
        fail_system(action);
}

} // namespace cohort
