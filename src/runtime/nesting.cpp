#include "runtime/nesting.hpp"

#include "base/environment.hpp"
#include "base/text.hpp"
#include "control/ancestors.hpp"
#include "ipc/abstract_socket.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace cohort {
namespace {

/// The rank's process id, for a program in the background whose shell has exited. The variable alone would not do,
/// since Python, for one, starts programs from a copy of the environment that it made earlier.
constexpr const char* rank_process_variable = "PMIX_COHORT_RANK_PROCESS";

/// A rank marks itself by binding an abstract socket of this name. Every user can list those, so it must not show the
/// job's name.
std::string marker_name(pid_t process) {
    return fmt::format("cohort.rank.{:x}.{}.{}", std::hash<std::string_view>()(variable("PMIX_NAMESPACE")),
                       variable("PMIX_RANK"), process);
}

} // namespace

bool is_nested_in_rank() {
    std::vector<pid_t> suspects = ancestors_in_job(variable("PMIX_NAMESPACE"));
    if (const std::optional<int> process = number_between(variable(rank_process_variable), 1, INT_MAX))
        suspects.push_back(*process);
    return std::ranges::any_of(suspects, [](pid_t process) {
        return process != getpid() && abstract_socket(SOCK_DGRAM, connect, marker_name(process));
    });
}

void mark_as_rank() {
    abstract_socket(SOCK_DGRAM, bind, marker_name(getpid())).release();
    setenv(rank_process_variable, std::to_string(getpid()).c_str(), /*overwrite=*/1);
}

} // namespace cohort
