#include "mpirun/slurm.hpp"

#include "base/text.hpp"
#include "mpirun/agent_binding.hpp"
#include "mpirun/allocation.hpp"
#include "mpirun/layout.hpp"
#include "mpirun/slurm_binding.hpp"
#include "mpirun/system.hpp"
#include "mpirun/translation.hpp"

#include <numeric>

namespace cohort::tools {
namespace {

/// The value of srun's --cpu-bind for a level. There is none for a cache.
std::optional<std::string> slurm_name(hwloc_obj_type_t type) {
    switch (type) {
    case HWLOC_OBJ_MACHINE: return "none";
    case HWLOC_OBJ_PACKAGE: return "sockets";
    case HWLOC_OBJ_NUMANODE: return "ldoms";
    case HWLOC_OBJ_CORE: return "cores";
    case HWLOC_OBJ_PU: return "threads";
    default: return std::nullopt;
    }
}

bool is_bound_by_agents(const Job& job) {
    const Mapping& mapping = job.mapping;
    if (needs_agents_to_bind(job))
        return true;
    if (mapping.bind_to && mapping.bind_to->type == HWLOC_OBJ_MACHINE)
        return false;
    return mapping.ranks_per_resource != 0 || (mapping.bind_to && !slurm_name(mapping.bind_to->type)) ||
           (mapping.map_by && !slurm_name(mapping.map_by->type));
}

/// The host of each rank, one a line.
std::string slurm_node_list(const Job& job) {
    std::string lines;
    for (const Seat& seat : job.seats.empty() ? seats_by_mapping(job.programs.front(), job.mapping) : job.seats)
        lines += seat.host + '\n';
    return lines;
}

void add_slurm_placement(Words& command, const Job& job) {
    const Program& program = job.programs.front();
    const Mapping& mapping = job.mapping;
    if (program.ranks != 0)
        add(command, {fmt::format("--ntasks={}", program.ranks)});
    if (!program.hosts.empty())
        add(command, {"--distribution=arbitrary", "--nodelist=" + path_of_file_with(slurm_node_list(job))});
    else if (mapping.alternates_hosts())
        add(command, {"--distribution=cyclic"});
    if (program.hosts.empty() && mapping.ranks_per_host != 0)
        add(command, {fmt::format("--ntasks-per-node={}", mapping.ranks_per_host)});
    if (mapping.cpus_per_rank != 0)
        add(command, {fmt::format("--cpus-per-task={}", mapping.cpus_per_rank)});
}

void add_slurm_binding(LauncherCommand& launch, const Job& job) {
    const Mapping& mapping = job.mapping;
    Words binding;
    if (is_bound_by_agents(job)) {
        add(binding, {"none"});
        launch.agents_bind = true;
    } else {
        if (job.report_bindings)
            add(binding, {"verbose"});
        if (mapping.bind_to || (maps_within_host(mapping) && mapping.cpus_per_rank == 0))
            add(binding, {*slurm_name(mapping.bind_to ? mapping.bind_to->type : mapping.map_by->type)});
    }
    if (!binding.empty())
        add(launch.command, {"--cpu-bind=" + join(binding, ",")});
}

LauncherCommand translate(const std::string& srun, const Job& job) {
    const Program& program = job.programs.front();
    LauncherCommand launch{
        {srun, "--mpi=pmix", "--kill-on-bad-exit=1", "--overcommit", "--export=ALL", "--input=0"},
        program.environment,
        {},
    };
    if (job.mapping.forbids_oversubscription)
        std::erase(launch.command, "--overcommit");
    if (job.parent) // Its step may hold all of the allocation.
        add(launch.command, {"--overlap"});
    add_slurm_placement(launch.command, job);
    add_slurm_binding(launch, job);
    if (!program.directory.empty())
        add(launch.command, {"--chdir=" + program.directory});
    add(launch.command, {"--"});
    launch.command.insert(launch.command.end(), program.command.begin(), program.command.end());
    return launch;
}

/// Gives each host the slots that a ppr mapping has there.
void set_slots_from_ppr(const std::string& srun, Job& job) {
    const std::vector<Host> nodes = count_slots_of_nodes(srun, job.mapping);
    std::vector<Host>& hosts = job.programs.front().hosts;
    if (nodes.empty())
        warn("the nodes have not reported their topology, so Slurm chooses how many ranks each gets");
    if (hosts.empty())
        hosts = nodes;
    std::map<std::string, int> slots;
    for (const Host& node : nodes)
        slots[node.name] = node.slots;
    for (Host& host : hosts)
        host.slots = slots.contains(host.name) ? slots.at(host.name) : host.slots;
}

/// 0 if Slurm does not say.
std::int64_t allocated_cpus() {
    const std::vector<int> counts = expand_slurm_counts(variable("SLURM_JOB_CPUS_PER_NODE"));
    return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

} // namespace

std::optional<std::string_view> unsupported_by_srun(const Job& job) {
    if (job.tolerates_faults) // Slurm's PMIx plug-in cancels the step a second after it has lost a client.
        return "--with-ft";
    if (job.programs.size() > 1)
        return "':'";
    if (!job.programs.front().process_sets.empty())
        return "--pset";
    if (is_named(job.mapping.rank_by, "span") && maps_within_host(job.mapping))
        return "--rank-by span";
    // PRRTE maps these by itself, with no step beforehand to ask the nodes.
    if (const Mapping& mapping = job.mapping;
        mapping.ranks_per_resource != 0 &&
        (job.programs.front().ranks == 0 ||
         (mapping.map_by->type != HWLOC_OBJ_CORE && mapping.map_by->type != HWLOC_OBJ_PACKAGE)))
        return "--map-by ppr:N:LEVEL without -n, or with a level other than core or package";
    return std::nullopt;
}

int run_under_srun(const std::string& srun, Job job) {
    if (job.mapping.ranks_per_resource != 0)
        set_slots_from_ppr(srun, job);
    if (const std::int64_t cpus = allocated_cpus();
        cpus != 0 && std::int64_t{job.size()} * job.mapping.cpus_per_rank > cpus)
        warn("there are too few cores for {} ranks with PE={} on the allocation's {} CPUs, so ranks share them",
             job.size(), job.mapping.cpus_per_rank, cpus);
    return run_remotely(job, [&](const Job& with_agents) { return translate(srun, with_agents); });
}

} // namespace cohort::tools
