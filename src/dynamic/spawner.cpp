#include "dynamic/spawner.hpp"

#include "base/error.hpp"
#include "control/mpirun_keys.hpp"
#include "control/spawn.hpp"
#include "dynamic/own_mpirun.hpp"
#include "dynamic/socket_bridge.hpp"
#include "ipc/contact.hpp"

namespace cohort {
namespace {

std::optional<Spawner> ask_own_mpirun(int slots) {
    const char* text = std::getenv(mpirun_keys::spawner_variable);
    const std::optional<ipc::Contact> contact = text ? ipc::Contact::parse(text) : std::nullopt;
    if (!contact)
        return std::nullopt;
    auto greeted = contact->connect(contact->candidates(), wait_for_input, now() + 20 * second);
    if (!greeted) // This process may have outlived it.
        return std::nullopt;
    contact->send_hello(greeted->stream, std::to_string(slots));
    return Spawner{std::move(greeted->stream), /*is_own_mpirun=*/true, !contact->addresses.empty()};
}

} // namespace

Spawner Spawner::reach(int slots) {
    if (std::optional<Spawner> spawner = ask_own_mpirun(slots))
        return std::move(*spawner);
    static int jobs = 1;
    OwnMpirun mpirun({std::string(spawned_option), std::to_string(++jobs)}, MPI_ERR_SPAWN, "starts the children");
    mpirun.await_exit(); // It detaches itself, so the program's own calls of wait(2) never see the job.
    return {ipc::Stream(std::move(mpirun.socket)), /*is_own_mpirun=*/false, /*has_other_hosts=*/false};
}

} // namespace cohort
