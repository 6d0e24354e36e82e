#include "mpirun/slurm_binding.hpp"

#include "base/text.hpp"
#include "mpirun/executable.hpp"
#include "mpirun/mapping_text.hpp"
#include "mpirun/placement.hpp"
#include "mpirun/processes.hpp"

namespace cohort::tools {

std::vector<Host> count_slots_of_nodes(const std::string& srun, const Mapping& mapping) {
    const std::string nodes(variable("SLURM_JOB_NUM_NODES"));
    Program program;
    program.command = {srun,
                       "--nodes=" + nodes,
                       "--ntasks=" + nodes,
                       "--ntasks-per-node=1",
                       "--distribution=block",
                       "--overcommit",
                       "--cpu-bind=none",
                       "--mpi=none",
                       "--export=ALL",
                       "--",
                       own_executable(),
                       std::string(slots_option),
                       map_by_text(mapping)};
    const std::string answers = output_of(program);

    std::map<int, Host> by_position;
    for (const std::string& line : split_at(answers, "\n"))
        if (const std::vector<std::string> words = split_at(line, " "); words.size() == 4 && words[0] == slots_option)
            by_position[number_between(words[1], 0, INT_MAX).value_or(0)] = {
                words[2], number_between(words[3], 1, most_ranks).value_or(1)};
    std::vector<Host> hosts;
    if (std::to_string(by_position.size()) == nodes)
        for (const auto& [position, host] : by_position)
            hosts.push_back(host);
    return hosts;
}

void print_slots(std::string_view map_by) {
    Mapping mapping;
    parse_map_by(map_by, mapping);
    const Machine machine;
    // The option marks the line, since a site's task prolog may print too.
    fmt::print("{} {} {} {}\n", slots_option, variable("SLURM_NODEID"), variable("SLURMD_NODENAME"),
               default_job_size(machine, mapping, hwloc_bitmap_weight(machine.cpus())));
}

} // namespace cohort::tools
