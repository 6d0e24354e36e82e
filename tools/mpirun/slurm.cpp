#include "mpirun/slurm.hpp"

#include "base/text.hpp"
#include "base/write_all.hpp"
#include "mpirun/placement.hpp"
#include "mpirun/slurm_binding.hpp"
#include "mpirun/system.hpp"
#include "mpirun/translation.hpp"

#include <sys/mman.h>

namespace cohort::tools {
namespace {

bool is_round_robin(const Mapping& mapping) {
    return mapping.map_by && mapping.map_by->name == std::string_view("node");
}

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

bool is_bound_by_agents(const Mapping& mapping) {
    if (mapping.bind_to && mapping.bind_to->type == HWLOC_OBJ_MACHINE)
        return false;
    return mapping.ranks_per_resource != 0 || (mapping.bind_to && !slurm_name(mapping.bind_to->type)) ||
           (mapping.map_by && !slurm_name(mapping.map_by->type));
}

/// The host of each rank, one a line: mapped by slot or by node, and wrapping around if oversubscribed.
std::string slurm_node_list(const Program& program, const Mapping& mapping) {
    Words names;
    while (std::ssize(names) < program.ranks)
        for (const Host& host : program.hosts)
            names.insert(names.end(), is_round_robin(mapping) ? 1 : host.slots, host.name);
    names.resize(program.ranks);
    return join(names, "\n") + '\n';
}

/// The kernel takes no argument above 128 KiB, so the list is a file. It lasts as long as this process.
std::string path_of_node_list(const std::string& list) {
    Descriptor file = opened(memfd_create("nodes", MFD_CLOEXEC), "create the list of nodes");
    if ((errno = write_all(file.get(), list)) != 0)
        fail_system("write the list of nodes");
    return fmt::format("/proc/{}/fd/{}", getpid(), file.release());
}

void add_slurm_placement(Words& command, const Job& job) {
    const Program& program = job.programs.front();
    const Mapping& mapping = job.mapping;
    if (program.ranks != 0)
        add(command, {fmt::format("--ntasks={}", program.ranks)});
    if (!program.hosts.empty())
        add(command,
            {"--distribution=arbitrary", "--nodelist=" + path_of_node_list(slurm_node_list(program, mapping))});
    else if (is_round_robin(mapping))
        add(command, {"--distribution=cyclic"});
    if (program.hosts.empty() && mapping.ranks_per_host != 0)
        add(command, {fmt::format("--ntasks-per-node={}", mapping.ranks_per_host)});
    if (mapping.cpus_per_rank != 0)
        add(command, {fmt::format("--cpus-per-task={}", mapping.cpus_per_rank)});
}

void add_slurm_binding(LauncherCommand& launch, const Job& job) {
    const Mapping& mapping = job.mapping;
    Words binding;
    if (is_bound_by_agents(mapping)) {
        add(binding, {"none"});
        launch.settings.map_by = map_by_text(mapping);
        launch.settings.bind_to = mapping.bind_to ? mapping.bind_to->name : "";
        launch.settings.report_bindings = job.report_bindings;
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

/// From a list such as "4(x2),8". 0 if Slurm does not say.
std::int64_t allocated_cpus() {
    std::int64_t cpus = 0;
    for (const std::string& entry : split_at(variable("SLURM_JOB_CPUS_PER_NODE"), ","))
        if (const Words numbers = split_at(entry, "(x)"); !numbers.empty())
            cpus += std::int64_t{number_between(numbers.front(), 0, INT_MAX).value_or(0)} *
                    (numbers.size() == 1 ? 1 : number_between(numbers.back(), 0, INT_MAX).value_or(0));
    return cpus;
}

} // namespace

std::optional<std::string_view> unsupported_by_srun(const Job& job) {
    if (job.programs.size() > 1)
        return "':'";
    if (!job.programs.front().process_sets.empty())
        return "--pset";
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
