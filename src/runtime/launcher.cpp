#include "runtime/launcher.hpp"

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "base/quotes.hpp"
#include "base/random.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "control/mpirun_keys.hpp"
#include "registry/registry.hpp"
#include "registry/settings.hpp"
#include "runtime/debugging.hpp"
#include "runtime/nesting.hpp"
#include "runtime/pmi_launcher.hpp"
#include "runtime/pmix_launcher.hpp"

#include <cstdlib>

namespace cohort {
namespace {

/// For a process that no launcher has started: a job of one.
class Singleton final : public Launcher {
public:
    using Launcher::Launcher;

    std::optional<std::string> host_name_of(ProcessName /*process*/) const override { return job.host_name; }
    void publish_address(std::string_view /*address*/) override {}

    std::unique_ptr<AddressLookup> look_up_address(ProcessName process, ipc::Doorbell& /*doorbell*/) override {
        fail(MPI_ERR_INTERN, "a job of one has no rank {} to look up", process.rank);
    }

    std::unique_ptr<Fence> start_fence(ipc::Doorbell& /*doorbell*/) override {
        return std::make_unique<CompletedFence>();
    }
};

/// Running alone under a launcher that started several copies would make each of them rank 0 of a job of its own.
void refuse_foreign_launcher() {
    for (const char* variable : {"SLURM_STEP_NUM_TASKS", "PMI_SIZE"}) {
        const char* value = std::getenv(variable);
        if (value && std::strtol(value, nullptr, 10) > 1)
            fail(MPI_ERR_OTHER,
                 "this program was started as one of {} ranks ({} is set) by a launcher that offers neither PMIx nor "
                 "PMI_FD; start it with mpirun, or give srun --mpi=pmix or --mpi=pmi2",
                 value, variable);
    }
}

/// 0 if it is left to the launcher.
int requested_universe_size() {
    const char* text = std::getenv(mpirun_keys::universe_size_variable);
    const std::optional<int> size = text && *text ? number_between(text, 1, most_ranks) : 0;
    if (!size)
        fail(MPI_ERR_ARG, "{} is {}, but must be a number from 1 to {}", mpirun_keys::universe_size_variable,
             in_quotes(text), most_ranks);
    return *size;
}

std::unique_ptr<Launcher> choose_launcher() {
    Job job;
    job.host_name = own_host_name();
    job.initial_error_handler = settings().initial_error_handler;
    job.oversubscribed = settings().oversubscribed.value_or(false);
    job.universe_size = requested_universe_size();
    if (has_pmi_server()) // Cohort's mpirun passes on no PMI_FD, so of the two this launcher is the nearer.
        return join_pmi_server(std::move(job));
    if (std::getenv("PMIX_NAMESPACE") && !is_nested_in_rank())
        return join_pmix_server(std::move(job));
    if (!std::getenv("PMIX_NAMESPACE") && !is_nested_in_pmi_rank())
        refuse_foreign_launcher();
    job.id = job_id_from(random_bits());
    job.processors = processors_of(getpid());
    if (job.universe_size == 0)
        job.universe_size = job.processors;
    return std::make_unique<Singleton>(std::move(job));
}

} // namespace

Launcher& Launcher::join() {
    joined_ = choose_launcher().release();
    watch_fatal_signals();
    if (joined_->job.rank == 0 && !joined_->job.under_mpirun)
        for (const std::string& warning : misspelt_settings())
            warn("{}", warning);
    return *joined_;
}

} // namespace cohort
