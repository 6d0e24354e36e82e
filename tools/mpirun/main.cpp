/// mpirun and mpiexec
#include "base/error.hpp"
#include "common/command.hpp"
#include "common/java.hpp"
#include "control/mpirun_keys.hpp"
#include "control/profile_record.hpp"
#include "control/spawn.hpp"
#include "mpirun/agent.hpp"
#include "mpirun/analysis.hpp"
#include "mpirun/external_launcher.hpp"
#include "mpirun/layout.hpp"
#include "mpirun/local_ranks.hpp"
#include "mpirun/options.hpp"
#include "mpirun/output.hpp"
#include "mpirun/prrte_watchdog.hpp"
#include "mpirun/rank_environment.hpp"
#include "mpirun/slurm_binding.hpp"
#include "mpirun/spawned_job.hpp"
#include "profile/report.hpp"
#include "registry/registry.hpp"
#include "registry/settings.hpp"

#include <cstdlib>
#include <set>

#include <unistd.h>

namespace cohort::tools {
namespace {

/// Checks the settings as each program's ranks will see them, so that a mistake is reported once and not by each.
/// Notes what they ask of mpirun.
void read_settings_of(Job& job) {
    char** const own_environment = environ;
    std::set<std::string> warned;
    for (const Program& program : job.programs) {
        Environment variables = program.environment;
        variables.merge(to_environment(own_environment));
        for (const std::string& name : withheld_variables(program))
            variables.erase(name);
        const std::vector<std::string> assignments = to_assignments(variables);
        std::vector<char*> pointers = c_strings(assignments);

        const std::unique_ptr<char*, void (*)(char**)> restore(own_environment, [](char** own) { environ = own; });
        environ = pointers.data();
        for (const std::string& warning : misspelt_settings())
            if (warned.insert(warning).second)
                warn("{}", warning);
        const Settings settings = read_settings();
        add_analysis(job.analysis, settings);
        if (&program != job.programs.data() && job.tolerates_faults != settings.fault_tolerance)
            fail(MPI_ERR_ARG, "COHORT_FAULT_TOLERANCE must be the same for all programs");
        job.tolerates_faults = settings.fault_tolerance;
        job.network_timeout = std::max(job.network_timeout, settings.network_timeout);
    }
}

int run(Job job) {
    prepare_environment(job);
    read_settings_of(job);
    settle_analysis(job);
    for (Program& program : job.programs)
        add_binding_if_java(program.command);
    for (const std::string& warning : job.warnings)
        warn("{}", warning);
    create_output_directory(job.output_directory);

    if (spans_hosts(job))
        return run_with_external_launcher(job);
    take_size_from_allocation(job);
    return run_locally(job);
}

int launch(std::span<const std::string> words) {
    // Internal modes, in which mpirun runs itself as a helper.
    if (words.size() > 2 && words[1] == spawned_option)
        return run_spawned_job(words.subspan(2), run);
    if (words.size() > 2 && words[1] == agent_option)
        return run_agent(words.subspan(2));
    if (words.size() > 2 && words[1] == watchdog_option)
        return watch_prterun(words.subspan(2));
    if (words.size() == 2 && words[1] == profile::report_option)
        return profile::report_on_input();
    if (words.size() == 3 && words[1] == slots_option) {
        print_slots(words[2]);
        return 0;
    }

    Job job = parse_command_line(words);
    if (job.request != Job::Request::Run) {
        fmt::print("{}", job.request == Job::Request::Help ? usage : "mpirun (Cohort) " COHORT_VERSION "\n");
        return 0;
    }

    unsetenv(mpirun_keys::parent_variable); // A spawned rank may have started this mpirun.
    settle_hosts(job);
    return run(std::move(job));
}

} // namespace
} // namespace cohort::tools

int main(int argc, char** argv) {
    // PMIx's threads are still running, so libraries' destructors must not.
    std::_Exit(cohort::tools::run_command(cohort::tools::launch, argc, argv));
}
