/// Starting processes. Part of <mpi.hpp>.
///
/// A spawn is collective over its communicator, and only the root's programs are used.
#pragma once

#include "hints.hpp"
#include "intercommunicator.hpp"

#include <string>
#include <vector>

namespace mpi {

/// Every member has an initializer, so that leaving one out draws no warning.
struct Program {
    std::string command = {};
    std::vector<std::string> arguments = {}; ///< Without the command.
    int processes = 1;
    Hints hints = {};
};

namespace detail {

/// A program as C takes it, which points into the original. MPI writes to none of the strings.
struct NativeProgram {
    explicit NativeProgram(const Program& program)
        : command(const_cast<char*>(program.command.c_str())), info(program.hints) {
        for (const std::string& argument : program.arguments)
            arguments.push_back(const_cast<char*>(argument.c_str()));
        arguments.push_back(nullptr);
    }

    char* command;
    std::vector<char*> arguments;
    Info info;
};

} // namespace detail

[[nodiscard]] inline Intercommunicator spawn(const Communicator& parents, const Program& program, int root = 0) {
    const Program unused;
    detail::NativeProgram native(parents.rank() == root ? program : unused);
    MPI_Comm children = MPI_COMM_NULL;
    check(MPI_Comm_spawn(native.command, native.arguments.data(), program.processes, native.info.native(), root,
                         parents.native(), &children, MPI_ERRCODES_IGNORE));
    return Intercommunicator(children);
}

/// The programs form one job, in which their ranks follow each other.
[[nodiscard]] inline Intercommunicator spawn_multiple(const Communicator& parents, const std::vector<Program>& programs,
                                                      int root = 0) {
    const std::size_t count = parents.rank() == root ? programs.size() : 0;
    std::vector<detail::NativeProgram> natives;
    natives.reserve(count);
    std::vector<char*> commands(count);
    std::vector<char**> arguments(count);
    std::vector<int> processes(count);
    std::vector<MPI_Info> infos(count);
    for (std::size_t index = 0; index < count; ++index) {
        detail::NativeProgram& native = natives.emplace_back(programs[index]);
        commands[index] = native.command;
        arguments[index] = native.arguments.data();
        processes[index] = programs[index].processes;
        infos[index] = native.info.native();
    }
    MPI_Comm children = MPI_COMM_NULL;
    check(MPI_Comm_spawn_multiple(static_cast<int>(count), commands.data(), arguments.data(), processes.data(),
                                  infos.data(), root, parents.native(), &children, MPI_ERRCODES_IGNORE));
    return Intercommunicator(children);
}

} // namespace mpi
