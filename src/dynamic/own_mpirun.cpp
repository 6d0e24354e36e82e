#include "dynamic/own_mpirun.hpp"

#include "base/error.hpp"
#include "base/lock.hpp"
#include "dynamic/installation.hpp"

#include <cstring>
#include <filesystem>

#include <dlfcn.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace cohort {
namespace {

namespace fs = std::filesystem;

std::string path_of_mpirun() {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&path_of_mpirun), &library);
    std::error_code ignored;
    const fs::path folder = fs::weakly_canonical(library.dli_fname, ignored).parent_path();
    const bool is_build_tree = fs::exists(folder / "../tools/cohort-build-tree", ignored);
    return (folder / (is_build_tree ? "../tools" : COHORT_LIBDIR_TO_BINDIR) / "mpirun").lexically_normal();
}

} // namespace

OwnMpirun::OwnMpirun(std::vector<std::string> arguments, int error_class, std::string_view purpose) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        fail_system("open a pair of sockets");
    socket = Descriptor(ends[0]);
    const Descriptor input(ends[1]);
    std::string path = path_of_mpirun();
    std::vector<char*> words{path.data()};
    for (std::string& argument : arguments)
        words.push_back(argument.data());
    words.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
    const int error = posix_spawn(&process_, path.c_str(), &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        fail(error_class, "cannot run {}, which {}: {}; install it there, or start this job with Cohort's mpirun", path,
             purpose, std::strerror(error));
}

void OwnMpirun::await_exit() const {
    const Unlocked unlocked;
    TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
}

} // namespace cohort
