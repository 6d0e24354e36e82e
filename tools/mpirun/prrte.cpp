#include "mpirun/prrte.hpp"

#include "base/text.hpp"
#include "mpirun/executable.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/placement.hpp"
#include "mpirun/prrte_log.hpp"
#include "mpirun/prrte_watchdog.hpp"
#include "mpirun/remote_ranks.hpp"
#include "mpirun/translation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>

#include <sys/resource.h>
#include <unistd.h>

namespace cohort::tools {
namespace {

std::string prrte_mapping(const Job& job) {
    Mapping mapping = job.mapping;
    if (mapping.ranks_per_resource == 0 && mapping.ranks_per_host != 0 && job.programs.front().hosts.empty()) {
        mapping.ranks_per_resource = mapping.ranks_per_host; // With hosts, -ppn has become their slots.
        mapping.map_by = Level{"node", HWLOC_OBJ_MACHINE};
    }
    return map_by_text(mapping) + ":OVERSUBSCRIBE";
}

/// The kernel takes no argument above 128 KiB, and prterun joins the lists of several.
void add_prrte_hosts(Words& command, std::span<const Host> hosts) {
    constexpr std::size_t max_hosts_per_list = 256;
    for (std::size_t first = 0; first < hosts.size(); first += max_hosts_per_list)
        add(command,
            {"--host", to_host_list(hosts.subspan(first, std::min(max_hosts_per_list, hosts.size() - first)))});
}

void add_prrte_program(Words& command, const Program& program) {
    if (program.ranks != 0)
        add(command, {"-n", std::to_string(program.ranks)});
    add_prrte_hosts(command, program.hosts);
    if (!program.directory.empty())
        add(command, {"--wdir", program.directory});
    if (!program.process_sets.empty())
        add(command, {"--pset", join(program.process_sets, ",")});
    // Otherwise ranks on other hosts inherit the LD_LIBRARY_PATH of PRRTE's daemon, and load its libraries.
    if (!std::getenv("LD_LIBRARY_PATH") && !program.environment.contains("LD_LIBRARY_PATH"))
        add(command, {"-x", "LD_LIBRARY_PATH="});
    // Pass names without values where possible, since every user can read a command line.
    for (const auto& [name, value] : to_environment(environ))
        if (is_forwarded(name) && !program.environment.contains(name))
            add(command, {"-x", name});
    for (const auto& [name, value] : program.environment)
        add(command,
            {"-x",
             std::getenv(name.c_str()) && variable(name.c_str()) == value ? name : fmt::format("{}={}", name, value)});
    command.insert(command.end(), program.command.begin(), program.command.end());
}

Words prterun_command(const std::string& prterun, const Job& job) {
    const Mapping& mapping = job.mapping;
    Words command{prterun, "--allow-run-as-root"};
    command.insert(command.end(), prterun_log_options.begin(), prterun_log_options.end());
    // A PRRTE 3.0.14 daemon that is told to end the job while its other threads start ranks can lose track of one,
    // which then runs on. So daemons start their ranks from one thread.
    add(command, {"--prtemca", "odls_base_max_threads", "0"});
    // The agents detect an exit without finalizing. Unlike PRRTE, they know if a rank finalized before _exit or exec.
    add(command, {"--prtemca", "prte_allowed_exit_without_sync", "1"});
    add(command, {"--map-by", prrte_mapping(job)});
    // By itself PRRTE would confine a rank, and all its threads, to one core.
    const bool is_implied = mapping.cpus_per_rank != 0 || maps_within_host(mapping);
    if (mapping.bind_to && mapping.bind_to->type != HWLOC_OBJ_MACHINE)
        add(command, {"--bind-to", fmt::format("{}:overload-allowed", mapping.bind_to->name)});
    else if (mapping.bind_to || !is_implied)
        add(command, {"--bind-to", "none"});
    if (job.report_bindings)
        add(command, {"--display", "bind"});

    for (const Program& program : job.programs) {
        if (&program != job.programs.data())
            add(command, {":"});
        add_prrte_program(command, program);
    }
    return command;
}

LauncherCommand translate(const std::string& prterun, const Job& job, const rlimit& open_files) {
    LauncherCommand launch{prterun_command(prterun, job), {}, {}};
    launch.command.insert(launch.command.begin(), {own_executable(), std::string(watchdog_option)});
    // A daemon needs several descriptors for each rank. Its ranks get the user's own limit back.
    if (constexpr const char* limits = "PRTE_MCA_prte_set_max_sys_limits"; !std::getenv(limits)) {
        launch.environment[limits] = "openfiles:max";
        launch.settings.open_files = static_cast<int>(std::min<rlim_t>(open_files.rlim_cur, INT_MAX));
    }
    // PRRTE forwards neither its own settings, which a nested mpirun needs, nor exported shell functions. The agents
    // add them.
    for (const auto& [name, value] : to_environment(environ))
        if (name.starts_with("PRTE_MCA_") || name.starts_with("BASH_FUNC_"))
            launch.settings.environment[name] = value;
    return launch;
}

} // namespace

bool describes_launch(const std::string& name) {
    return name.starts_with("PMIX_") || name.starts_with("PRTE_") || name.starts_with("SLURM_");
}

bool is_forwarded(const std::string& name) {
    const auto has_prefix = [&](const char* prefix) { return name.starts_with(prefix); };
    return !describes_launch(name) && std::ranges::none_of(std::array{"SSH_", "XDG_", "BASH_FUNC_"}, has_prefix) &&
           std::ranges::count(std::array{"HOST", "HOSTNAME", "DISPLAY", "PWD", "OLDPWD", "SHLVL", "_"}, name) == 0;
}

int run_under_prterun(const std::string& prterun, const Job& job) {
    rlimit open_files{};
    getrlimit(RLIMIT_NOFILE, &open_files);
    return run_remotely(job, [&](const Job& with_agents) { return translate(prterun, with_agents, open_files); });
}

} // namespace cohort::tools
