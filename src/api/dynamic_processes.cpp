/// Spawning processes, and connecting to other jobs.
#include "api/entry.hpp"
#include "coll/collectives.hpp"
#include "comm/exchange.hpp"
#include "control/mpirun_keys.hpp"
#include "dynamic/port.hpp"
#include "dynamic/spawn.hpp"
#include "dynamic/spawn_hints.hpp"
#include "registry/settings.hpp"

namespace cohort::api {
namespace {

void check_root(const Communicator& comm, int root) {
    comm.require_one_group("this call");
    if (root < 0 || root >= comm.size())
        fail(MPI_ERR_ROOT, "root {} is not in {}, which has ranks 0-{}", root, comm.description(), comm.size() - 1);
}

const Info* resolve_info(MPI_Info info, const char* name) {
    return info == MPI_INFO_NULL ? nullptr : &resolve(info, name);
}

/// The arguments of a spawn that are significant only at its root.
struct Children {
    void add(const char* command, char** argv, int maxprocs, const Info* info) {
        Fields words{&required(command, "command")};
        if (words.front().empty())
            fail(MPI_ERR_ARG, "command is empty");
        for (; argv != MPI_ARGV_NULL && *argv; ++argv)
            words.emplace_back(*argv);
        if (not_negative(maxprocs, "maxprocs", MPI_ERR_ARG) > most_ranks - std::ssize(codes))
            fail(MPI_ERR_ARG, "maxprocs is {}, but a job can have at most {} ranks in all", maxprocs, most_ranks);
        const std::size_t first = codes.size();
        codes.resize(first + maxprocs, MPI_ERR_SPAWN);
        SpawnedProgram program = program_to_spawn(std::move(words), maxprocs, info);
        std::fill_n(codes.data() + first, program.ranks, MPI_SUCCESS);
        program.environment.push_back(fmt::format("{}={}", mpirun_keys::app_number_variable, commands++));
        timeout = timeout_from(info, timeout);
        if (program.ranks > 0)
            programs.push_back(std::move(program));
    }

    int commands = 0;
    std::vector<SpawnedProgram> programs; ///< Of those that have ranks.
    std::vector<int> codes;               ///< For array_of_errcodes, if the spawn succeeds.
    Nanoseconds timeout = settings().connect_timeout;
};

/// `describe` is called at the root.
void spawn(Communicator& comm, int root, MPI_Comm& result, int* errcodes,
           const std::function<void(Children&)>& describe) {
    check_root(comm, root);
    result = MPI_COMM_NULL;
    Children children;
    const auto report_codes = [&] {
        const Team team = comm.team(CollectiveKind::connect, CallMode::blocking);
        std::size_t count = children.codes.size();
        coll::bcast(team, bytes_at(&count, sizeof count), root).run();
        children.codes.resize(count);
        coll::bcast(team, bytes_of(children.codes), root).run();
        if (errcodes != MPI_ERRCODES_IGNORE)
            std::ranges::copy(children.codes, errcodes);
    };
    Ref<Communicator> inter;
    try {
        inter = connect(comm, root, [&] {
            describe(children);
            if (children.programs.empty())
                fail(MPI_ERR_ARG, "maxprocs and the info key soft leave no process to start");
            return bridge_to_children(std::move(children.programs), children.timeout);
        });
    } catch (const Error&) {
        std::ranges::fill(children.codes, MPI_ERR_SPAWN);
        report_codes();
        throw;
    }
    report_codes();
    store_handle(result, inter);
}

} // namespace

void Open_port(const Info* /*info*/, char* port_name) {
    required(port_name, "port_name");
    copy_string(open_port(), port_name, MPI_MAX_PORT_NAME, "port_name");
}

void Close_port(std::string_view port_name) {
    close_port(port_name);
}

void Comm_accept(const char* port_name, MPI_Info info, int root, Communicator& comm, MPI_Comm& result) {
    check_root(comm, root);
    result = MPI_COMM_NULL;
    store_handle(result, connect(comm, root, [&] {
                     return accept_at_port(&required(port_name, "port_name"),
                                           timeout_from(resolve_info(info, "info"), 0), comm);
                 }));
}

void Comm_connect(const char* port_name, MPI_Info info, int root, Communicator& comm, MPI_Comm& result) {
    check_root(comm, root);
    result = MPI_COMM_NULL;
    store_handle(result, connect(comm, root, [&] {
                     return connect_to_port(&required(port_name, "port_name"),
                                            timeout_from(resolve_info(info, "info"), settings().connect_timeout));
                 }));
}

void Comm_join(int fd, MPI_Comm& result) {
    Communicator* self = find(MPI_COMM_SELF);
    if (!self)
        fail(MPI_ERR_OTHER, "called outside MPI_Init and MPI_Finalize; with sessions alone, use MPI_Comm_connect");
    result = MPI_COMM_NULL;
    store_handle(result, join_over_socket(*self, fd));
}

void Comm_spawn(const char* command, char** argv, int maxprocs, MPI_Info info, int root, Communicator& comm,
                MPI_Comm& result, int* errcodes) {
    spawn(comm, root, result, errcodes,
          [&](Children& children) { children.add(command, argv, maxprocs, resolve_info(info, "info")); });
}

void Comm_spawn_multiple(int count, Array<char*> commands, char*** argvs, Array<const int> maxprocs,
                         Array<const MPI_Info> infos, int root, Communicator& comm, MPI_Comm& result, int* errcodes) {
    spawn(comm, root, result, errcodes, [&](Children& children) {
        if (count < 1)
            fail(MPI_ERR_ARG, "count is {}, but must be at least 1", count);
        for (int index = 0; index < count; ++index)
            children.add(commands.first(count)[index], argvs == MPI_ARGVS_NULL ? MPI_ARGV_NULL : argvs[index],
                         maxprocs.first(count)[index], resolve_info(infos.first(count)[index], infos.name()));
    });
}

} // namespace cohort::api

#include "dynamic_processes.inc"
