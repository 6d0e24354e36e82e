#include "runtime/launcher.hpp"

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "registry/registry.hpp"
#include "registry/settings.hpp"
#include "runtime/debugging.hpp"
#include "runtime/nesting.hpp"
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
        struct Complete final : Fence {
            bool poll() override { return true; }
        };
        return std::make_unique<Complete>();
    }
};

/// Running alone under a launcher that started several copies would make each of them rank 0 of a job of its own.
void refuse_foreign_launcher() {
    for (const char* variable : {"SLURM_STEP_NUM_TASKS", "PMI_SIZE"}) {
        const char* value = std::getenv(variable);
        if (value && std::strtol(value, nullptr, 10) > 1)
            fail(MPI_ERR_OTHER,
                 "this program was started as one of {} ranks ({} is set) by a launcher that offers no PMIx; start it "
                 "with Cohort's mpirun, with prterun or with 'srun --mpi=pmix'",
                 value, variable);
    }
}

std::unique_ptr<Launcher> choose_launcher() {
    Job job;
    job.host_name = own_host_name();
    job.initial_error_handler = settings().initial_error_handler;
    job.oversubscribed = settings().oversubscribed.value_or(false);
    if (!std::getenv("PMIX_NAMESPACE"))
        refuse_foreign_launcher();
    else if (!is_nested_in_rank())
        return join_pmix_server(std::move(job));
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
