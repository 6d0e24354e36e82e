/// Usage: progress_tests [OPTION] [CATCH2'S ARGUMENTS]
///
///     --thread-multiple    Asks for that level, in place of calling plain MPI_Init
///     --sessions           Leaves the world model uninitialized
///     --forbid=CALL        Forbids a system call before MPI_Init
///     --forbid-later=CALL  Forbids it after MPI_Init
#include "progress/absence.hpp"
#include "support/handles.hpp"
#include "support/runner.hpp"
#include "support/seccomp.hpp"

#include <map>
#include <string_view>

namespace {

const std::map<std::string_view, unsigned> system_calls{
    {"process_vm_readv", SYS_process_vm_readv},
    {"process_vm_writev", SYS_process_vm_writev},
    {"membarrier", SYS_membarrier},
};

void forbid_if_asked(std::string_view option, std::string_view prefix) {
    if (option.starts_with(prefix))
        forbid_system_call(system_calls.at(option.substr(prefix.size())));
}

int run_in_session(int argc, char** argv) {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    {
        OwnedGroup world;
        MPI_Group_from_session_pset(session, "mpi://WORLD", world.out());
        int size = 0;
        MPI_Group_size(world, &size);
        join_job(size);
    }
    if (run_test_cases(argc, argv) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    return MPI_Session_finalize(&session);
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view option = argc > 1 ? argv[1] : "";
    if (option == "--thread-multiple" || option == "--sessions" || option.starts_with("--forbid")) {
        argv[1] = argv[0];
        --argc;
        ++argv;
    }
    if (option == "--sessions")
        return run_in_session(argc, argv);

    forbid_if_asked(option, "--forbid=");
    if (int provided = 0; option == "--thread-multiple")
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(&argc, &argv);
    forbid_if_asked(option, "--forbid-later=");

    join_job(size_of());
    if (run_test_cases(argc, argv) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    return MPI_Finalize();
}
