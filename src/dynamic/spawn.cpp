#include "dynamic/spawn.hpp"

#include "base/lock.hpp"
#include "base/random.hpp"
#include "base/resources.hpp"
#include "comm/other_jobs.hpp"
#include "control/mpirun_keys.hpp"
#include "dynamic/port.hpp"
#include "dynamic/spawner.hpp"
#include "registry/settings.hpp"
#include "runtime/abort.hpp"

#include <filesystem>

#include <sys/socket.h>

namespace cohort {
namespace {

/// Keeps the stream to the children's mpirun open, and so the children alive.
class ChildBridge final : public Bridge {
public:
    ChildBridge(std::unique_ptr<Bridge> to_leader, Lifeline lifeline)
        : to_leader_(std::move(to_leader)), lifeline_(std::move(lifeline)) {}

    std::string swap(const std::string& ours) override { return to_leader_->swap(ours); }

    void confirm(const Communicator& inter) override {
        lifeline_.stream.send(spawn_frames::connected);
        hold_lifeline(engine().processes.name_of(inter.peers.processes[0]).job, std::move(lifeline_));
    }

private:
    std::unique_ptr<Bridge> to_leader_;
    Lifeline lifeline_;
};

void send_request(const ipc::Stream& spawner, std::vector<SpawnedProgram> programs, const Port& port) {
    int ranks = 0;
    for (const SpawnedProgram& program : programs)
        ranks += program.ranks;
    JobId id = job_id_from(random_bits());
    for (int attempts = 100; attempts > 0 && engine().processes.overlaps_known_job(id, ranks); --attempts)
        id = job_id_from(random_bits());

    std::error_code ignored;
    SpawnRequest request{engine().job.host_name, std::filesystem::current_path(ignored), {}, std::move(programs)};
    for (char** assignment = environ; assignment && *assignment; ++assignment)
        request.environment.emplace_back(*assignment);
    const auto set = [&](const char* name, const auto& value) {
        request.environment.push_back(fmt::format("{}={}", name, value));
    };
    set(mpirun_keys::parent_variable, port.name());
    set(mpirun_keys::job_id_variable, static_cast<int>(id));
    set(mpirun_keys::universe_size_variable,
        std::clamp(engine().job.size + ranks, engine().job.universe_size, most_ranks));
    const std::string text = request.text();
    if (text.size() > SpawnRequest::most_bytes)
        fail(MPI_ERR_SPAWN, "the commands and their environment have more than {} MiB", SpawnRequest::most_bytes >> 20);
    const Unlocked unlocked;
    spawner.send(text);
}

/// Has the children killed, and waits for their mpirun to exit, so that another attempt finds their slots free.
void give_up(ipc::Stream& spawner) {
    shutdown(spawner.descriptor(), SHUT_WR);
    for (const Nanoseconds deadline = now() + 10 * second; spawner.await(wait_for_input, deadline);) {
    }
}

} // namespace

std::unique_ptr<Bridge> bridge_to_children(std::vector<SpawnedProgram> programs, Nanoseconds timeout) try {
    const Nanoseconds deadline = deadline_after(timeout);
    if (constexpr int lifelines_at_a_time = 256; !has_descriptors(16))
        raise_descriptor_limit(lifelines_at_a_time);
    int slots = 0;
    for (const SpawnedProgram& program : programs)
        slots += program.names_hosts() ? 0 : program.ranks;
    Spawner spawner = Spawner::reach(slots);
    const bool may_be_remote = spawner.has_other_hosts || std::ranges::any_of(programs, &SpawnedProgram::names_hosts);
    Port port(may_be_remote ? ipc::Listener::Reach::any_host : ipc::Listener::Reach::this_host, MPI_ERR_SPAWN);
    send_request(spawner.stream, std::move(programs), port);

    if (std::unique_ptr<Bridge> bridge = port.accept(deadline, spawner.stream.descriptor()))
        return std::make_unique<ChildBridge>(std::move(bridge),
                                             Lifeline{std::move(spawner.stream), spawner.is_own_mpirun});
    const std::optional<std::string> reason = spawner.stream.await(wait_for_input, deadline);
    const bool has_lost_mpirun = spawner.stream.has_ended();
    give_up(spawner.stream);
    if (reason)
        fail(MPI_ERR_SPAWN, "{}", *reason);
    if (has_lost_mpirun)
        fail(MPI_ERR_SPAWN, "the mpirun that was to start the children has ended");
    fail(MPI_ERR_SPAWN,
         "the children have not all called MPI_Init within {} s (COHORT_CONNECT_TIMEOUT, or the info key timeout)",
         timeout / second);
} catch (Error& error) {
    error.error_class = MPI_ERR_SPAWN;
    throw;
}

Ref<Communicator> connect_to_parents(Communicator& world) try {
    const std::string& port = engine().job.parent_port;
    if (port.empty())
        return nullptr;
    Ref<Communicator> parent = connect(world, 0, [&] {
        try {
            return connect_to_port(port, settings().connect_timeout);
        } catch (const Error& error) {
            fail(MPI_ERR_SPAWN, "cannot connect to the process that has spawned this job: {}", error.message);
        }
    });
    parent->name = "MPI_COMM_PARENT";
    return parent;
} catch (const Error& error) {
    if (settings().fault_tolerance) // The parents get an error too, and may well try again.
        fail_this_process(MPI_ERR_SPAWN, "MPI_Init: " + error.message);
    throw;
}

} // namespace cohort
