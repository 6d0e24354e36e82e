#include "mpirun/slurm.hpp"

#include "base/text.hpp"
#include "common/command.hpp"
#include "mpirun/output.hpp"
#include "mpirun/translation.hpp"

#include <fmt/core.h>

namespace cohort::tools {
namespace {

bool is_round_robin(const Mapping& mapping) {
    return mapping.map_by && mapping.map_by->name == std::string_view("node");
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

} // namespace

std::optional<std::string_view> beyond_srun(const Job& job) {
    if (job.programs.size() > 1)
        return "':'";
    if (!job.programs.front().process_sets.empty())
        return "--pset";
    // srun cannot work out the number of ranks from such a count, and has one only for cores and sockets.
    if (const Mapping& mapping = job.mapping;
        mapping.ranks_per_part != 0 && (job.programs.front().ranks == 0 || (mapping.map_by->type != HWLOC_OBJ_CORE &&
                                                                            mapping.map_by->type != HWLOC_OBJ_PACKAGE)))
        return "--map-by ppr:N:LEVEL without -n, or with a level other than core or package";
    return std::nullopt;
}

void become_srun(const std::string& srun, const Job& job) {
    for (const auto& [name, value] : job.programs.front().environment)
        setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
    become(srun_command(srun, job));
}

} // namespace cohort::tools
