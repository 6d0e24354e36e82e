#include "mpirun/external_launcher.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "mpirun/allocation.hpp"
#include "mpirun/executable.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/input.hpp"
#include "mpirun/layout.hpp"
#include "mpirun/prrte.hpp"
#include "mpirun/slurm.hpp"
#include "mpirun/translation.hpp"

#include <algorithm>

namespace cohort::tools {
namespace {

/// salloc leaves the user on the login node. Slurm's name for a node need not be its host name.
bool allocation_has_other_nodes() {
    if (variable("SLURM_JOB_NUM_NODES") != "1")
        return true;
    const std::string node(variable("SLURM_JOB_NODELIST"));
    return !node.empty() && node != variable("SLURMD_NODENAME") && !is_this_machine({node});
}

/// With more ranks than -ppn has room for, MPICH deals so many to each host round again, where PRRTE would not.
void deal_ranks_per_host(Job& job) {
    const Program& program = job.programs.front();
    if (job.seats.empty() && job.programs.size() == 1 && job.mapping.ranks_per_host != 0 &&
        job.mapping.ranks_per_resource == 0 && program.hosts.size() > 1 && program.ranks > total_slots(program.hosts))
        job.seats = seats_by_mapping(program, job.mapping);
}

std::optional<std::string> find_srun(const Job& job) {
    if (!is_in_slurm_allocation() || job.launcher == Job::Launcher::RemoteShell)
        return std::nullopt;
    const auto chosen = job.prrte_settings.find(remote_shell_variable);
    if (job.launcher != Job::Launcher::Slurm || chosen == job.prrte_settings.end())
        return search_path("srun", variable("PATH"));
    Program srun;
    srun.command = {chosen->second};
    return find_executable(srun);
}

} // namespace

bool spans_hosts(const Job& job) {
    return job.launcher != Job::Launcher::ThisHost && std::ranges::any_of(job.programs, [](const Program& program) {
               return program.hosts.empty() ? is_in_slurm_allocation() && allocation_has_other_nodes()
                                            : !std::ranges::all_of(program.hosts, is_this_machine);
           });
}

void take_size_from_allocation(Job& job) {
    Program& program = job.programs.front();
    if (is_in_slurm_allocation() && program.ranks == 0 && program.hosts.empty() && job.mapping.ranks_per_host == 0 &&
        job.mapping.ranks_per_resource == 0 && job.mapping.cpu_set.empty() && !job.mapping.is_cpu_set_ordered)
        program.ranks = number_between(variable("SLURM_NTASKS"), 1, most_ranks).value_or(0);
}

int run_with_external_launcher(Job job) {
    for (Program& program : job.programs) {
        if (job.mapping.ranks_per_host != 0)
            for (Host& host : program.hosts)
                host.slots = job.mapping.ranks_per_host;
        if (program.ranks == 0 && job.mapping.ranks_per_resource == 0)
            program.ranks = total_slots(program.hosts);
    }
    check_input_ranks(job);
    deal_ranks_per_host(job);

    const std::optional<std::string> srun = find_srun(job);
    if (srun && !unsupported_by_srun(job))
        return run_under_srun(*srun, std::move(job));
    if (const std::optional<std::string> prterun = search_path("prterun", variable("PATH")))
        return run_under_prterun(*prterun, std::move(job));

    constexpr std::string_view advice = "install PRRTE on every host (tools/setup prrte) and put prterun in PATH";
    if (srun)
        fail(MPI_ERR_NO_SUCH_FILE, "Slurm's srun cannot run a job with {}; {}", *unsupported_by_srun(job), advice);
    fail(MPI_ERR_NO_SUCH_FILE, "a job on several hosts needs PRRTE, or srun in a Slurm allocation; {}", advice);
}

} // namespace cohort::tools
