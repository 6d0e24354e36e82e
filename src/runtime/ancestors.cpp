#include "runtime/ancestors.hpp"

#include <fmt/core.h>

#include <fstream>
#include <string>

#include <unistd.h>

namespace cohort {
namespace {

/// A daemon that runs as root, as Slurm's does, shows no environment.
bool was_started_with(pid_t process, std::string_view assignment) {
    std::ifstream environment(fmt::format("/proc/{}/environ", process));
    for (std::string entry; std::getline(environment, entry, '\0');)
        if (entry == assignment)
            return true;
    return false;
}

pid_t parent_of(pid_t process) {
    constexpr std::string_view label = "PPid:";
    std::ifstream status(fmt::format("/proc/{}/status", process));
    for (std::string line; std::getline(status, line);)
        if (line.starts_with(label))
            return std::stoi(line.substr(label.size()));
    return 0;
}

} // namespace

pid_t find_launcher(std::string_view job_name) {
    const std::string assignment = fmt::format("PMIX_NAMESPACE={}", job_name);
    pid_t ancestor = getppid();
    while (ancestor != 0 && was_started_with(ancestor, assignment))
        ancestor = parent_of(ancestor);
    return ancestor;
}

} // namespace cohort
