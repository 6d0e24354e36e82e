/// Ports and MPI_Comm_join, within one job. The launcher's tests have separate jobs meet.
#include "dynamic/ordinary_peers.hpp"
#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <thread>

#include <sys/socket.h>
#include <unistd.h>

namespace {

/// Opened by rank 0, and known to all.
struct Port {
    Port() {
        if (rank_in() == 0)
            MPI_Open_port(MPI_INFO_NULL, name.data());
        MPI_Bcast(name.data(), MPI_MAX_PORT_NAME, MPI_CHAR, 0, MPI_COMM_WORLD);
        name.resize(name.find('\0'));
    }

    void close() const {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank_in() == 0)
            MPI_Close_port(name.c_str());
        MPI_Barrier(MPI_COMM_WORLD);
    }

    std::string name = std::string(MPI_MAX_PORT_NAME, '\0');
};

int try_to_connect(const std::string& name, MPI_Comm comm, MPI_Info info = MPI_INFO_NULL) {
    MPI_Comm inter = MPI_COMM_WORLD;
    const int code = MPI_Comm_connect(name.c_str(), info, 0, comm, &inter);
    CHECK(inter == MPI_COMM_NULL);
    return code;
}

} // namespace

TEST_CASE("a port serves one client after another, and its name may have come through a file") {
    const Port port;
    CHECK(port.name.size() < 256);
    Ranks served;
    for (int clients = rank_in() == 0 ? size_of() - 1 : 1; clients > 0; --clients) {
        MPI_Comm inter = MPI_COMM_NULL;
        if (rank_in() == 0)
            MPI_Comm_accept(port.name.c_str(), MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
        else
            MPI_Comm_connect(("\xef\xbb\xbf " + port.name + "\r\n").c_str(), MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
        served.push_back(gathered(rank_in(), inter).at(0));
        MPI_Comm_disconnect(&inter);
    }
    served.push_back(rank_in());
    std::ranges::sort(served);
    CHECK(served == (rank_in() == 0 ? ranks_below(size_of()) : Ranks{0, rank_in()}));
    port.close();
}

TEST_CASE_METHOD(ReturningErrors, "a garbled or stale port is an error on every rank, and shows no secret") {
    const Port port;
    std::string changed = port.name;
    changed[20] ^= 1;
    for (const std::string& name : {std::string(), std::string("tag#0$port#1234$"), std::string("cohort:"), changed,
                                    port.name.substr(0, port.name.size() - 1), port.name + " more"})
        CHECK(class_of(try_to_connect(name, MPI_COMM_WORLD)) == MPI_ERR_PORT);
    port.close();

    const int code = try_to_connect(port.name, MPI_COMM_WORLD);
    CHECK(class_of(code) == MPI_ERR_PORT);
    CHECK(message_of(code).find("has been closed") != std::string::npos);
    CHECK(message_of(code).find(port.name.substr(50, 20)) == std::string::npos);
    MPI_Comm inter = MPI_COMM_NULL;
    CHECK(class_of(MPI_Comm_accept(port.name.c_str(), MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter)) == MPI_ERR_PORT);
    CHECK(class_of(MPI_Close_port(port.name.c_str())) == MPI_ERR_PORT);
}

TEST_CASE_METHOD(ReturningErrors, "a client that has given up is not accepted later") {
    const Port port;
    const OwnedInfo briefly = info_with({{"timeout", "1"}});
    const int code = try_to_connect(port.name, MPI_COMM_WORLD, briefly);
    CHECK(class_of(code) == MPI_ERR_PORT);
    CHECK(message_of(code).find("within 1 s") != std::string::npos);
    MPI_Comm inter = MPI_COMM_NULL;
    CHECK(message_of(MPI_Comm_accept(port.name.c_str(), briefly, 0, MPI_COMM_WORLD, &inter))
              .find("nobody has connected") != std::string::npos);
    CHECK(class_of(try_to_connect(port.name, MPI_COMM_WORLD, info_with({{"timeout", "soon"}}))) == MPI_ERR_INFO_VALUE);
    port.close();
}

TEST_CASE_METHOD(ReturningErrors, "joining needs a stream socket with MPI at its other end") {
    MPI_Comm inter = MPI_COMM_NULL;
    CHECK(class_of(MPI_Comm_join(-1, &inter)) == MPI_ERR_ARG);
    for (const std::string greeting : {"", "GET / HTTP/1.0\r\n"}) {
        std::array<int, 2> ends{};
        REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
        REQUIRE(write(ends[1], greeting.data(), greeting.size()) == std::ssize(greeting));
        close(ends[1]);
        CHECK(class_of(MPI_Comm_join(ends[0], &inter)) == MPI_ERR_OTHER);
        CHECK(close(ends[0]) == 0);
    }
}

TEST_CASE_METHOD(ReturningErrors, "closing a port ends another thread's accept", "[.threads]") {
    std::array<char, MPI_MAX_PORT_NAME> name{};
    MPI_Open_port(MPI_INFO_NULL, name.data());
    int code = MPI_SUCCESS;
    std::jthread server([&] {
        MPI_Comm inter = MPI_COMM_NULL;
        code = MPI_Comm_accept(name.data(), MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
    });
    peers::check_all(MPI_COMM_WORLD);
    MPI_Close_port(name.data());
    server.join();
    CHECK(class_of(code) == MPI_ERR_PORT);
}
