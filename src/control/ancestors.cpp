#include "control/ancestors.hpp"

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

} // namespace

pid_t parent_of(pid_t process) {
    constexpr std::string_view label = "PPid:";
    std::ifstream status(fmt::format("/proc/{}/status", process));
    for (std::string line; std::getline(status, line);)
        if (line.starts_with(label))
            return std::stoi(line.substr(label.size()));
    return 0;
}

std::vector<pid_t> ancestors_in_job(std::string_view job_name) {
    const std::string assignment = fmt::format("PMIX_NAMESPACE={}", job_name);
    std::vector<pid_t> ancestors;
    for (pid_t next = getppid(); next != 0 && was_started_with(next, assignment); next = parent_of(next))
        ancestors.push_back(next);
    return ancestors;
}

pid_t find_launcher(std::string_view job_name) {
    const std::vector<pid_t> ancestors = ancestors_in_job(job_name);
    return ancestors.empty() ? getppid() : parent_of(ancestors.back());
}

} // namespace cohort
