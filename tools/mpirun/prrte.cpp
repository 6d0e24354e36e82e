#include "mpirun/prrte.hpp"

#include "base/text.hpp"
#include "mpirun/agent_binding.hpp"
#include "mpirun/executable.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/mapping_text.hpp"
#include "mpirun/processes.hpp"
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
    if (!job.seats.empty()) { // Its mapping "seq" would start the sequence anew for each program.
        std::string lines;
        for (int rank = 0; const Seat& seat : job.seats)
            lines += fmt::format("rank {}={}\n", rank++, seat.host);
        return fmt::format("rankfile:FILE={}:OVERSUBSCRIBE", path_of_file_with(lines));
    }
    Mapping mapping = job.mapping;
    mapping.map_width = 1;
    if (needs_agents_to_bind(job))
        mapping.cpus_per_rank = 0;
    if (mapping.ranks_per_resource == 0 && mapping.ranks_per_host != 0 && job.programs.front().hosts.empty()) {
        mapping.ranks_per_resource = mapping.ranks_per_host; // With hosts, -ppn has become their slots.
        mapping.map_by = Level{"node", HWLOC_OBJ_MACHINE};
    }
    return map_by_text(mapping) + (mapping.forbids_oversubscription ? ":NOOVERSUBSCRIBE" : ":OVERSUBSCRIBE");
}

/// Only the order among hosts. The agents order the ranks within one.
const char* prrte_ranking(const Mapping& mapping) {
    if (!mapping.alternates_hosts())
        return "slot";
    return is_named(mapping.rank_by, "span") && maps_within_host(mapping) ? "span" : "node";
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
    if (mapping.rank_by && job.seats.empty())
        add(command, {"--rank-by", prrte_ranking(mapping)});
    // By itself PRRTE would confine a rank, and all its threads, to one core.
    const bool is_implied = mapping.cpus_per_rank != 0 || maps_within_host(mapping);
    const bool is_left_to_agents = needs_agents_to_bind(job);
    if (!is_left_to_agents && mapping.bind_to && mapping.bind_to->type != HWLOC_OBJ_MACHINE)
        add(command, {"--bind-to", fmt::format("{}:overload-allowed", mapping.bind_to->name)});
    else if (is_left_to_agents || mapping.bind_to || !is_implied)
        add(command, {"--bind-to", "none"});
    if (job.report_bindings && !is_left_to_agents)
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
    launch.agents_bind = needs_agents_to_bind(job);
    launch.needs_roll_call = true;
    if ((launch.settings.outlasts_launcher = job.tolerates_faults))
        launch.environment[spare_orphans_variable] = std::string("1");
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

/// Only PRRTE knows how many ranks a mapping has room for, and it tells no process that does not join it through PMIx.
/// So it first runs a job that counts itself. Returns 0 if that fails.
int count_ranks(const std::string& prterun, Job job, const rlimit& open_files) {
    constexpr const char* mark = "cohort-counts-a-rank";
    job.report_bindings = false;
    job.programs.front().command = {"/bin/sh", "-c", fmt::format("echo {}", mark)};
    job.programs.front().environment.clear();
    const LauncherCommand launch = translate(prterun, job, open_files);
    Program counter;
    counter.command = launch.command;
    counter.environment = launch.environment;
    return static_cast<int>(std::ranges::count(split_at(output_of(counter), "\n"), mark));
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

int run_under_prterun(const std::string& prterun, Job job) {
    rlimit open_files{};
    getrlimit(RLIMIT_NOFILE, &open_files);
    if (job.size() == 0)
        job.programs.front().ranks = count_ranks(prterun, job, open_files);
    return run_remotely(job, [&](const Job& with_agents) { return translate(prterun, with_agents, open_files); });
}

} // namespace cohort::tools
