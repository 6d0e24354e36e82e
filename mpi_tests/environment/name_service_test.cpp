#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <array>
#include <filesystem>

#include <unistd.h>

namespace {

int publish(const std::string& service, const std::string& port) {
    return class_of(MPI_Publish_name(service.c_str(), MPI_INFO_NULL, port.c_str()));
}

int unpublish(const std::string& service, const std::string& port) {
    return class_of(MPI_Unpublish_name(service.c_str(), MPI_INFO_NULL, port.c_str()));
}

/// Empty if the name is unknown.
std::string look_up(const std::string& service) {
    std::array<char, MPI_MAX_PORT_NAME> port{};
    const int error_class = class_of(MPI_Lookup_name(service.c_str(), MPI_INFO_NULL, port.data()));
    CHECK(error_class == (port[0] == '\0' ? MPI_ERR_NAME : MPI_SUCCESS));
    return port.data();
}

/// The ranks of one host, within which a race for a name has one winner.
struct Names : ReturningErrors {
    Names() {
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
        rank = rank_in(host);
    }
    ~Names() { MPI_Comm_free(&host); }

    /// Other tests may be running as the same user.
    std::string name_of_job(const std::string& stem) const {
        int process = getpid();
        MPI_Bcast(&process, 1, MPI_INT, 0, host);
        return stem + std::to_string(process);
    }

    MPI_Comm host = MPI_COMM_NULL;
    int rank = 0;
};

} // namespace

TEST_CASE_METHOD(Names, "a name gives its port, byte for byte, until its publisher withdraws it") {
    const std::string service = name_of_job("../an ocean\n{} %s \xc3\xa9");
    const std::string port = " a\n" + std::string(MPI_MAX_PORT_NAME - 4, 'p');
    if (rank == 0)
        CHECK(publish(service, port) == MPI_SUCCESS);
    MPI_Barrier(host);
    CHECK(look_up(service) == port);
    CHECK(look_up(service + "s").empty());
    CHECK(look_up(service.substr(1)).empty());
    CHECK(publish(service, "another") == MPI_ERR_SERVICE);
    CHECK(unpublish(service, rank == 0 ? "another" : port) == MPI_ERR_SERVICE);
    CHECK(look_up(service) == port);
    MPI_Barrier(host);
    if (rank == 0)
        CHECK(unpublish(service, port) == MPI_SUCCESS);
    MPI_Barrier(host);
    CHECK(look_up(service).empty());
    CHECK(unpublish(service, port) == MPI_ERR_SERVICE);
}

TEST_CASE_METHOD(Names, "of the ranks that publish a name at once, exactly one gets it, and nothing is left open") {
    const std::string service = name_of_job("leader");
    for (int round = 0; round < 20; ++round) {
        const int outcome = publish(service, std::to_string(rank));
        CHECK((outcome == MPI_SUCCESS || outcome == MPI_ERR_SERVICE));
        std::array<int, 2> winners_and_rank{outcome == MPI_SUCCESS, outcome == MPI_SUCCESS ? rank : 0};
        MPI_Allreduce(MPI_IN_PLACE, winners_and_rank.data(), 2, MPI_INT, MPI_SUM, host);
        CHECK(winners_and_rank[0] == 1);
        CHECK(look_up(service) == std::to_string(winners_and_rank[1]));
        MPI_Barrier(host);
        if (outcome == MPI_SUCCESS)
            CHECK(unpublish(service, std::to_string(rank)) == MPI_SUCCESS);
        MPI_Barrier(host);
    }
    for (const auto& descriptor : std::filesystem::directory_iterator("/proc/self/fd")) {
        std::error_code closed;
        CHECK(!std::filesystem::read_symlink(descriptor, closed).native().starts_with("/memfd:cohort-name"));
    }
}

TEST_CASE_METHOD(Names, "names that are empty, too long or missing are refused") {
    const std::string too_long(MPI_MAX_PORT_NAME, 'x');
    CHECK(publish("", "port") == MPI_ERR_SERVICE);
    CHECK(publish(too_long, "port") == MPI_ERR_SERVICE);
    CHECK(publish("service", "") == MPI_ERR_PORT);
    CHECK(publish("service", too_long) == MPI_ERR_PORT);
    CHECK(look_up(too_long).empty());
    CHECK(class_of(MPI_Publish_name(nullptr, MPI_INFO_NULL, "port")) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Lookup_name("service", MPI_INFO_NULL, nullptr)) == MPI_ERR_ARG);
}
