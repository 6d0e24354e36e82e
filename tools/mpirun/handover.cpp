#include "mpirun/handover.hpp"

#include "base/error.hpp"
#include "common/command.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/output.hpp"
#include "mpirun/processes.hpp"

#include <cstdlib>
#include <filesystem>

#include <fcntl.h>

namespace cohort::tools {
namespace {

using Words = std::vector<std::string>;

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

/// An mpirun that a rank starts stays on that rank's node: the allocation's other nodes are taken.
bool is_in_slurm_allocation() {
    return number_between(variable("SLURM_JOB_NUM_NODES"), 2, INT_MAX) && variable("PMIX_RANK").empty();
}

void add(Words& command, std::initializer_list<std::string> words) {
    command.insert(command.end(), words);
}

bool maps_within_host(const Mapping& mapping) {
    return mapping.map_by && mapping.map_by->type != HWLOC_OBJ_MACHINE;
}

bool is_round_robin(const Mapping& mapping) {
    return mapping.map_by && mapping.map_by->name == std::string_view("node");
}

// Slurm

/// The option that srun has no words for, if there is one.
std::optional<std::string_view> beyond_srun(const Job& job) {
    if (job.programs.size() > 1)
        return "':'";
    if (!job.programs.front().process_sets.empty())
        return "--pset";
    return std::nullopt;
}

std::string slurm_name(hwloc_obj_type_t type) {
    switch (type) {
    case HWLOC_OBJ_MACHINE: return "none";
    case HWLOC_OBJ_PACKAGE: return "sockets";
    case HWLOC_OBJ_NUMANODE:
    case HWLOC_OBJ_L3CACHE: return "ldoms";
    case HWLOC_OBJ_PU: return "threads";
    default: return "cores";
    }
}

/// One name for each rank: the hosts' slots in order, or one of each in turn, and round again if need be.
std::string slurm_node_list(const Program& program, const Mapping& mapping) {
    Words names;
    while (std::ssize(names) < program.ranks)
        for (const Host& host : program.hosts)
            names.insert(names.end(), is_round_robin(mapping) ? 1 : host.slots, host.name);
    names.resize(program.ranks);
    return join(names, ",");
}

void add_slurm_placement(Words& command, const Job& job) {
    const Program& program = job.programs.front();
    const Mapping& mapping = job.mapping;
    if (program.ranks != 0)
        add(command, {fmt::format("--ntasks={}", program.ranks)});
    if (!program.hosts.empty())
        add(command, {"--distribution=arbitrary", "--nodelist=" + slurm_node_list(program, mapping)});
    else if (is_round_robin(mapping))
        add(command, {"--distribution=cyclic"});
    if (program.hosts.empty() && mapping.ranks_per_host != 0)
        add(command, {fmt::format("--ntasks-per-node={}", mapping.ranks_per_host)});
    if (mapping.ranks_per_part != 0)
        add(command, {fmt::format("--ntasks-per-{}={}", mapping.map_by->type == HWLOC_OBJ_CORE ? "core" : "socket",
                                  mapping.ranks_per_part)});
    if (mapping.cpus_per_rank != 0)
        add(command, {fmt::format("--cpus-per-task={}", mapping.cpus_per_rank)});

    Words binding;
    if (job.report_bindings)
        add(binding, {"verbose"});
    if (mapping.bind_to || (maps_within_host(mapping) && mapping.cpus_per_rank == 0))
        add(binding, {slurm_name(mapping.bind_to ? mapping.bind_to->type : mapping.map_by->type)});
    if (!binding.empty())
        add(command, {"--cpu-bind=" + join(binding, ",")});
}

Words srun_command(const std::string& srun, const Job& job) {
    const Program& program = job.programs.front();
    Words command{srun, "--mpi=pmix", "--kill-on-bad-exit=1", "--overcommit", "--export=ALL", "--input=0"};
    add_slurm_placement(command, job);
    if (!program.directory.empty())
        add(command, {"--chdir=" + program.directory});
    if (job.tagging != Tagging::None)
        add(command, {"--label"});
    if (!job.output_pattern.empty())
        add(command, {"--output=" + expand_pattern(job.output_pattern, "%t", "%%")});
    if (!job.error_pattern.empty())
        add(command, {"--error=" + expand_pattern(job.error_pattern, "%t", "%%")});
    if (job.timeout_seconds != 0)
        add(command, {fmt::format("--time={}:{:02}", job.timeout_seconds / 60, job.timeout_seconds % 60)});
    add(command, {"--"});
    command.insert(command.end(), program.command.begin(), program.command.end());
    return command;
}

// PRRTE

/// Ranks get the whole environment, as they do on one machine, but for what describes this host or this launch.
bool travels(const std::string& name) {
    const auto starts_so = [&](const char* prefix) { return name.starts_with(prefix); };
    return std::ranges::none_of(std::array{"PMIX_", "PRTE_", "SLURM_", "SSH_", "XDG_", "BASH_FUNC_"}, starts_so) &&
           std::ranges::count(std::array{"HOST", "HOSTNAME", "DISPLAY", "PWD", "OLDPWD", "SHLVL", "_"}, name) == 0;
}

std::string prrte_mapping(const Job& job) {
    const Mapping& mapping = job.mapping;
    std::string text = mapping.map_by ? mapping.map_by->name : "slot";
    if (mapping.ranks_per_part != 0)
        text = fmt::format("ppr:{}:{}", mapping.ranks_per_part, text);
    else if (mapping.ranks_per_host != 0 && job.programs.front().hosts.empty()) // Otherwise their slots say it.
        text = fmt::format("ppr:{}:node", mapping.ranks_per_host);
    if (mapping.cpus_per_rank != 0)
        text += fmt::format(":PE={}", mapping.cpus_per_rank);
    return text + ":OVERSUBSCRIBE";
}

/// The files that PRRTE writes itself lose lines now and then, so each rank opens its own.
void wrap_for_output_files(Job& job) {
    if (job.output_directory.empty() && !(job.output_pattern.empty() && job.error_pattern.empty()))
        fail(MPI_ERR_ARG, "PRRTE, which runs jobs on other hosts, has no file patterns; use --output-filename DIR");
    if (job.output_directory.empty())
        return;
    const Words wrapper{std::filesystem::read_symlink("/proc/self/exe"), std::string(wrapper_option),
                        std::filesystem::absolute(job.output_directory)};
    for (Program& program : job.programs)
        program.command.insert(program.command.begin(), wrapper.begin(), wrapper.end());
}

void add_prrte_program(Words& command, const Program& program) {
    if (program.ranks != 0)
        add(command, {"-n", std::to_string(program.ranks)});
    if (!program.hosts.empty())
        add(command, {"--host", to_host_list(program.hosts)});
    if (!program.directory.empty())
        add(command, {"--wdir", program.directory});
    if (!program.process_sets.empty())
        add(command, {"--pset", join(program.process_sets, ",")});
    // Otherwise ranks on other hosts inherit the one that PRRTE sets for its daemon, and with it other libraries.
    if (!std::getenv("LD_LIBRARY_PATH") && !program.environment.contains("LD_LIBRARY_PATH"))
        add(command, {"-x", "LD_LIBRARY_PATH="});
    // Names alone, where that will do: every user can read a command line.
    for (const auto& [name, value] : to_environment(environ))
        if (travels(name) && !program.environment.contains(name))
            add(command, {"-x", name});
    for (const auto& [name, value] : program.environment)
        add(command,
            {"-x",
             std::getenv(name.c_str()) && variable(name.c_str()) == value ? name : fmt::format("{}={}", name, value)});
    command.insert(command.end(), program.command.begin(), program.command.end());
}

Words prterun_command(const std::string& prterun, const Job& job) {
    const Mapping& mapping = job.mapping;
    Words command{prterun, "--allow-run-as-root", "--map-by", prrte_mapping(job)};
    // By itself PRRTE would confine a rank, and all its threads, to one core.
    const bool is_implied = mapping.cpus_per_rank != 0 || maps_within_host(mapping);
    if (mapping.bind_to && mapping.bind_to->type != HWLOC_OBJ_MACHINE)
        add(command, {"--bind-to", fmt::format("{}:overload-allowed", mapping.bind_to->name)});
    else if (mapping.bind_to || !is_implied)
        add(command, {"--bind-to", "none"});
    if (job.report_bindings)
        add(command, {"--display", "bind"});
    if (job.timeout_seconds != 0)
        add(command, {"--timeout", std::to_string(job.timeout_seconds)});
    if (job.tagging != Tagging::None)
        add(command, {"--output", "tag"});

    for (const Program& program : job.programs) {
        if (&program != job.programs.data())
            add(command, {":"});
        add_prrte_program(command, program);
    }
    return command;
}

} // namespace

bool spans_hosts(const Job& job) {
    return std::ranges::any_of(job.programs, [](const Program& program) {
        return program.hosts.empty() ? is_in_slurm_allocation() : !std::ranges::all_of(program.hosts, is_this_machine);
    });
}

void hand_over(Job job) {
    for (Program& program : job.programs) {
        if (job.mapping.ranks_per_host != 0)
            for (Host& host : program.hosts)
                host.slots = job.mapping.ranks_per_host;
        if (program.ranks == 0 && job.mapping.ranks_per_part == 0)
            program.ranks = total_slots(program.hosts);
    }

    const std::optional<std::string> srun =
        is_in_slurm_allocation() ? search_path("srun", variable("PATH")) : std::nullopt;
    if (srun && !beyond_srun(job)) {
        for (const auto& [name, value] : job.programs.front().environment)
            setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
        become(srun_command(*srun, job));
    }
    if (const std::optional<std::string> prterun = search_path("prterun", variable("PATH"))) {
        wrap_for_output_files(job);
        become(prterun_command(*prterun, job));
    }

    constexpr std::string_view advice = "install PRRTE on every host (tools/setup prrte) and put prterun in PATH";
    if (srun)
        fail(MPI_ERR_NO_SUCH_FILE, "Slurm's srun cannot run a job with {}; {}", *beyond_srun(job), advice);
    fail(MPI_ERR_NO_SUCH_FILE, "a job on several hosts needs PRRTE, or srun in a Slurm allocation; {}", advice);
}

void become_rank_with_files(const std::string& directory, std::span<const std::string> command) {
    std::error_code reported_by_open;
    std::filesystem::create_directories(directory, reported_by_open);
    for (const auto& [channel, suffix] : {std::pair(STDOUT_FILENO, "out"), std::pair(STDERR_FILENO, "err")}) {
        const std::string name = fmt::format("{}/rank.{}.{}", directory, variable("PMIX_RANK"), suffix);
        const Descriptor file(open(name.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_TRUNC, 0666));
        if (!file || dup2(file.get(), channel) < 0)
            fail_system("write to " + in_quotes(name));
    }
    become(command);
}

} // namespace cohort::tools
