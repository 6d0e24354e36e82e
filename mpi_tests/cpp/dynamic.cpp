/// Usage: mpirun -n 2 dynamic SCENARIO. The children that it spawns are this program, with a scenario of their own.
#include <mpi.hpp>

#include <cstdio>
#include <source_location>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace {

static_assert(std::is_nothrow_move_constructible_v<mpi::Port> && !std::is_copy_constructible_v<mpi::Port>);
static_assert(!std::is_copy_constructible_v<mpi::PublishedName> && !std::is_copy_constructible_v<mpi::WorldModel>);
static_assert(!std::is_convertible_v<mpi::Intercommunicator&, mpi::Communicator&>);

void expect(bool holds, std::source_location where = std::source_location::current()) {
    if (!holds)
        throw std::logic_error("the check in line " + std::to_string(where.line()) + " has failed");
}

template <typename Call>
bool throws(int error_class, Call call) {
    try {
        call();
    } catch (const mpi::Error& error) {
        return error.error_class() == error_class;
    }
    return false;
}

/// Sends parent 0 its arguments, and then merges with the parents.
void child(mpi::Intercommunicator& parents, std::span<char*> arguments) {
    std::string report;
    for (const char* argument : arguments)
        report += std::string("<") + argument + ">";
    parents.send(report, 0);
    expect(parents.merge(true).rank() == parents.remote_size() + parents.rank());
    parents.disconnect();
}

void expect_reports(mpi::Intercommunicator children, const std::vector<std::string>& reports) {
    expect(children.size() == 2 && children.remote_size() == std::ssize(reports));
    expect(children.remote_group().size() == children.remote_size() && !children.remote_group().rank());
    for (int index = 0; children.rank() == 0 && index < children.remote_size(); ++index)
        expect(children.receive<std::string>(index) == reports[index]);
    expect(children.merge(false).rank() == children.rank());
    children.disconnect();
    expect(children.native() == MPI_COMM_NULL);
}

void spawn(const mpi::Communicator& world, const std::string& self) {
    const mpi::Program program{.command = self, .arguments = {"child", " a b ", ""}, .processes = 2};
    const mpi::Program unused{.hints = {{"", "an invalid key"}}};
    expect_reports(mpi::spawn(world, world.rank() == 1 ? program : unused, 1), {"< a b ><>", "< a b ><>"});
}

void spawn_multiple(const mpi::Communicator& world, const std::string& self) {
    std::vector<mpi::Program> programs;
    if (world.rank() == 0)
        programs = {{.command = self, .arguments = {"child", "one"}, .processes = 5, .hints = {{"soft", "2"}}},
                    {.command = self, .arguments = {"child"}}};
    expect_reports(mpi::spawn_multiple(world, programs), {"<one>", "<one>", ""});
}

void failures(const mpi::Communicator& world) {
    expect(throws(MPI_ERR_SPAWN, [&] { return mpi::spawn(world, {.command = "/missing"}); }));
    expect(throws(MPI_ERR_ARG, [&] { return mpi::spawn_multiple(world, {}); }));
    expect(throws(MPI_ERR_PORT, [&] { return mpi::connect(world, "no port"); }));
    const mpi::Port port;
    expect(throws(MPI_ERR_PORT, [&] { return mpi::accept(world, port.name(), 1, {{"timeout", "1"}}); }));
    const std::string closed = mpi::Port().name();
    expect(throws(MPI_ERR_PORT, [&] { return mpi::accept(world, closed); }));
    const std::string withdrawn = mpi::PublishedName("test " + std::to_string(getpid()), port.name()).service();
    expect(throws(MPI_ERR_NAME, [&] { return mpi::lookup_name(withdrawn); }));
    expect(throws(MPI_ERR_SERVICE, [&] { return mpi::PublishedName("", port.name()); }));
    expect(throws(MPI_ERR_COMM, [&] { return mpi::Intercommunicator(world.duplicate().release()); }));
}

/// Leaves the intercommunicator to its destructor.
void expect_other_rank(const mpi::Intercommunicator& other, int rank) {
    int theirs = -1;
    mpi::Request request = other.ireceive(theirs, 0);
    other.send(rank, 0);
    request.wait();
    other.barrier();
    expect(theirs == 1 - rank);
}

void ports(const mpi::Communicator& world, const mpi::Communicator& self) {
    if (world.rank() == 1)
        return expect_other_rank(mpi::connect(self, mpi::lookup_name(world.receive<std::string>(0))), 1);
    mpi::Port port;
    port = mpi::Port();
    const mpi::PublishedName published("test " + std::to_string(getpid()), port.name());
    world.send(published.service(), 1);
    expect_other_rank(mpi::accept(self, port.name()), 0);
}

void join(const mpi::Communicator& world) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t length = sizeof address;
    const int own = socket(AF_INET, SOCK_STREAM, 0);
    if (world.rank() == 0)
        expect(bind(own, generic, length) == 0 && listen(own, 1) == 0 && getsockname(own, generic, &length) == 0);
    world.broadcast(address.sin_port, 0);
    expect(world.rank() == 0 || connect(own, generic, length) == 0);
    const int connected = world.rank() == 0 ? accept(own, nullptr, nullptr) : own;
    expect_other_rank(mpi::join(connected), world.rank());
    expect(close(connected) == 0);
}

void run(const std::string& self, const std::string& scenario, std::span<char*> arguments) {
    if (scenario == "sessions") {
        const mpi::Session session;
        ports(session.communicator(), session.communicator("mpi://SELF"));
        return spawn(session.communicator(), self);
    }
    mpi::WorldModel model;
    std::optional<mpi::Intercommunicator>& parent = model.parent();
    expect(parent.has_value() == scenario.ends_with("child"));
    if (parent && scenario == "child")
        child(*parent, arguments);
    else if (scenario == "throwing child")
        throw std::runtime_error("the child gives up");
    else if (scenario == "spawn")
        spawn(model.world(), self);
    else if (scenario == "spawn_multiple")
        spawn_multiple(model.world(), self);
    else if (scenario == "failures")
        failures(model.world());
    else if (scenario == "ports")
        ports(model.world(), model.self());
    else if (scenario == "join")
        join(model.world());
    else if (scenario == "unwinding")
        mpi::spawn(model.world(), {.command = self, .arguments = {"throwing child"}}).barrier();
    else
        expect(false);
}

} // namespace

int main(int argc, char** argv) try {
    run(argv[0], argv[1], std::span(argv, argc).subspan(2));
} catch (const std::runtime_error& error) {
    std::puts(error.what());
    return 3;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
