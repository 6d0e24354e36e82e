#include "dynamic/spawner.hpp"

#include "base/lock.hpp"
#include "control/mpirun_keys.hpp"
#include "control/spawn.hpp"
#include "dynamic/installation.hpp"
#include "dynamic/socket_bridge.hpp"
#include "ipc/contact.hpp"

#include <cstring>
#include <filesystem>

#include <dlfcn.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace cohort {
namespace {

namespace fs = std::filesystem;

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

/// The one that belongs to this library, since that in PATH may be another MPI's.
std::string path_of_mpirun() {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&path_of_mpirun), &library);
    std::error_code ignored;
    const fs::path folder = fs::weakly_canonical(library.dli_fname, ignored).parent_path();
    const bool is_build_tree = fs::exists(folder / "../tools/cohort-build-tree", ignored);
    return (folder / (is_build_tree ? "../tools" : COHORT_LIBDIR_TO_BINDIR) / "mpirun").lexically_normal();
}

/// Returns an errno. The child detaches itself and exits, so the program's own calls of wait(2) never see the job.
int run_mpirun(std::string path, const Descriptor& input) {
    static int jobs = 1;
    std::string option(spawned_option);
    std::string label = std::to_string(++jobs);
    const std::array<char*, 4> arguments{path.data(), option.data(), label.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
    pid_t child = 0;
    const int result = posix_spawn(&child, path.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (const Unlocked unlocked; result == 0)
        TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    return result;
}

} // namespace

Spawner Spawner::reach(int slots) {
    if (std::optional<Spawner> spawner = ask_own_mpirun(slots))
        return std::move(*spawner);
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        fail_system("open a pair of sockets");
    Spawner spawner{ipc::Stream(Descriptor(ends[0])), /*is_own_mpirun=*/false, /*has_other_hosts=*/false};
    const std::string path = path_of_mpirun();
    if (const int error = run_mpirun(path, Descriptor(ends[1])); error != 0)
        fail(MPI_ERR_SPAWN,
             "cannot run {}, which starts the children: {}; install it there, or start this job with "
             "Cohort's mpirun",
             path, std::strerror(error));
    return spawner;
}

} // namespace cohort
