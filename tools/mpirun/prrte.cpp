#include "mpirun/prrte.hpp"

#include "base/quotes.hpp"
#include "base/text.hpp"
#include "common/command.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/prrte_signs.hpp"
#include "mpirun/prrte_watch.hpp"
#include "mpirun/system.hpp"
#include "mpirun/translation.hpp"

#include <array>
#include <filesystem>

#include <fcntl.h>

namespace cohort::tools {
namespace {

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
    Words command{prterun, "--allow-run-as-root"};
    command.insert(command.end(), prterun_log_options.begin(), prterun_log_options.end());
    // A daemon that is told to end the job while its other threads start ranks can lose track of one for good.
    add(command, {"--prtemca", "odls_base_max_threads", "0"});
    add(command, {"--map-by", prrte_mapping(job)});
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

int run_under_prterun(const std::string& prterun, Job job) {
    wrap_for_output_files(job);
    return watch_prterun(prterun_command(prterun, job));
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
