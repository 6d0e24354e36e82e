#include "mpirun/spawner.hpp"

#include "base/text.hpp"
#include "control/mpirun_keys.hpp"
#include "mpirun/executable.hpp"
#include "mpirun/external_launcher.hpp"
#include "mpirun/layout.hpp"
#include "mpirun/signal_relay.hpp"
#include "mpirun/spawned_job.hpp"

#include <sys/wait.h>

namespace cohort::tools {
namespace {

/// Puts the number of a spawned job before each rank in a pattern of file names.
std::string with_job_number(const std::string& pattern, int number) {
    const std::string percent(1, '\0');
    return replace_all(replace_all(replace_all(absolute_pattern_for_ranks(pattern), "%%", percent), "%r",
                                   fmt::format("{}.%r", number)),
                       percent, "%%");
}

} // namespace

Spawner::Spawner(const Job& job, const InheritedState& inherited, Output& output, Outcome& outcome)
    : job_(job), inherited_(inherited), output_(output), outcome_(outcome) {
    using enum ipc::Listener::Reach;
    try {
        setenv(mpirun_keys::spawner_variable,
               listener_.emplace(spans_hosts(job) ? any_host : this_host).contact().text().c_str(),
               /*overwrite=*/1);
    } catch (const Error&) { // PMIx needs the same, and its error says more.
        unsetenv(mpirun_keys::spawner_variable);
    }
}

void Spawner::record_events() {
    if (!listener_)
        return;
    for (const ipc::Listener::Client& client : listener_->take_clients()) {
        try {
            if (outcome_.must_end())
                fail(MPI_ERR_SPAWN, "the job is ending");
            start(client.stream, number_between(client.hello, 0, most_ranks).value_or(0));
        } catch (const Error& error) {
            client.stream.send(error.message);
        }
    }
    static_cast<void>(listener_->greet_new()); // A root that is turned away starts an mpirun of its own.
}

void Spawner::start(const ipc::Stream& root, int slots) {
    if (!slots_)
        slots_.emplace(job_);
    const int number = ++started_ + (job_.parent ? 0 : 1);
    const Descriptor output = output_.connect_spawned_job(STDOUT_FILENO);
    const Descriptor errors = output_.connect_spawned_job(STDERR_FILENO);
    SpawnedJob& spawned = jobs_.emplace_back(slots_->take(slots));
    try {
        spawned.root = duplicate(root.descriptor());
        const SpawnContext context{.label = (job_.parent ? job_.label + "." : "") + std::to_string(number),
                                   .hosts = spawned.slots,
                                   .spare_hosts = slots_->spare(),
                                   .style = job_.style,
                                   .output_pattern = with_job_number(job_.output_pattern, number),
                                   .error_pattern = with_job_number(job_.error_pattern, number),
                                   .keeps_own_mpi = job_.keeps_own_mpi};
        Program program;
        program.command = context.command(own_executable());
        spawned.mpirun.emplace(Launch{program.command.front(),
                                      program,
                                      inherited_environment(),
                                      {root.descriptor(), output.get(), errors.get()},
                                      /*cpus=*/nullptr},
                               inherited_);
    } catch (const Error&) {
        slots_->give_back(spawned.slots);
        jobs_.pop_back();
        throw;
    }
}

void Spawner::note_vacancy(const Ranks::Vacancy& vacancy) {
    if (!slots_)
        slots_.emplace(job_);
    // The user may have given the host another name than its own, such as an address.
    std::optional<std::string> host = slots_->find(vacancy.host);
    if (!host && job_.programs.size() == 1 && !job_.programs.front().hosts.empty())
        if (const std::vector<Seat> seats =
                job_.seats.empty() ? seats_by_mapping(job_.programs.front(), job_.mapping) : job_.seats;
            vacancy.rank < std::ssize(seats))
            host = slots_->find(seats[vacancy.rank].host);
    if (host && vacancy.is_lost)
        slots_->give_up(*host);
    else if (host && !job_.parent)
        slots_->give_back(std::array{Host{*host, 1}});
}

void Spawner::reap() {
    jobs_.remove_if([&](const SpawnedJob& spawned) {
        const std::optional<int> status = spawned.mpirun->wait_status();
        if (!status)
            return false;
        // One that has exited has printed its own message.
        outcome_.record_spawned_job(
            shell_status(*status),
            WIFEXITED(*status) ? "" : "the mpirun of a spawned job was killed by " + signal_name(WTERMSIG(*status)));
        slots_->give_back(spawned.slots);
        return true;
    });
}

void Spawner::signal(int number) const {
    for (const SpawnedJob& spawned : jobs_)
        spawned.mpirun->signal(number);
}

} // namespace cohort::tools
