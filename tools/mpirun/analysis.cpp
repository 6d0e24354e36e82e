#include "mpirun/analysis.hpp"

#include "base/host_name.hpp"
#include "mpirun/parent.hpp"
#include "profile/report.hpp"

#include <filesystem>

namespace cohort::tools {
namespace {

/// A spawned job has its root's variables, and so its directory. Roots without an mpirun each number their own jobs.
std::string subdirectory_of(const Job& job) {
    return job.parent->is_supervised ? "job." + job.label
                                     : fmt::format("job.{}.{}.{}", job.label, own_host_name(), getpid());
}

} // namespace

void add_analysis(Analysis& analysis, const Settings& settings) {
    analysis.checks |= settings.check;
    analysis.profiles |= settings.profiles();
    if (analysis.directory.empty()) {
        analysis.directory = settings.profile_directory;
        analysis.traced_events = static_cast<int>(settings.traced_events());
    }
}

void settle_analysis(Job& job) {
    Analysis& analysis = job.analysis;
    Environment variables;
    if (analysis.checks)
        variables["COHORT_CHECK"] = "on";
    if (analysis.profiles)
        variables["COHORT_PROFILE"] = "on";
    if (!analysis.directory.empty()) {
        const std::filesystem::path path = std::filesystem::absolute(analysis.directory);
        analysis.directory = job.parent ? path / subdirectory_of(job) : path;
        profile::prepare_directory(analysis.directory);
        variables["COHORT_PROFILE_DIR"] = analysis.directory;
        variables["COHORT_PROFILE_EVENTS"] = std::to_string(analysis.traced_events);
    }
    for (Program& program : job.programs)
        for (const auto& [name, value] : variables)
            program.environment[name] = value;
}

} // namespace cohort::tools
