#include "p2p/messages.hpp"

#include <algorithm>
#include <array>

namespace {

/// A partitioned send to the next rank, and its counterpart from the previous one.
struct Ring {
    ~Ring() {
        MPI_Request_free(&send);
        MPI_Request_free(&receive);
    }
    void start() {
        MPI_Start(&receive);
        MPI_Start(&send);
    }
    void wait() {
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        MPI_Wait(&receive, &status);
    }

    MPI_Request send = MPI_REQUEST_NULL;
    MPI_Request receive = MPI_REQUEST_NULL;
    MPI_Status status{};
};

TEST_CASE("partitioned requests match in the order of their initialization, not of their starts") {
    const PrivateWorld world;
    std::array<std::array<int, 6>, 2> sent{{{1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}}};
    std::array<std::array<int, 6>, 2> received{};
    std::array<MPI_Request, 4> requests{};
    for (int pair = 0; pair < 2; ++pair) {
        const auto receive_init = pair == 0 ? MPI_Precv_init : MPI_Precv_init_c;
        const auto send_init = pair == 0 ? MPI_Psend_init_c : MPI_Psend_init;
        receive_init(received[pair].data(), 2, 3, MPI_INT, world.previous, 4, world, MPI_INFO_NULL, &requests[pair]);
        send_init(sent[pair].data(), 3, 2, MPI_INT, world.next, 4, world, MPI_INFO_NULL, &requests[3 - pair]);
    }
    for (int round = 0; round < 2; ++round) {
        MPI_Startall(4, requests.data());
        sent[0][5] += 100;
        MPI_Pready_range(0, 2, requests[2]);
        for (int arrived = 0; !arrived;)
            MPI_Parrived(requests[1], 1, &arrived);
        const std::array rest{2, 0};
        MPI_Pready_list(2, rest.data(), requests[3]);
        MPI_Pready(1, requests[3]);
        std::array<MPI_Status, 4> statuses{};
        MPI_Waitall(4, requests.data(), statuses.data());
        CHECK(received == sent);
        CHECK((statuses[0].MPI_SOURCE == world.previous && statuses[0].MPI_TAG == 4));
    }
    for (MPI_Request& request : requests)
        MPI_Request_free(&request);
}

TEST_CASE("a partition is read when it is ready and not before, and arrives in another layout") {
    const PrivateWorld world;
    constexpr int partitions = 4;
    const int length = GENERATE(0, 3, long_size);
    const int total = partitions * length;
    const Bytes data = pattern(total, 1);
    Bytes sent(total);
    Bytes received(2 * sent.size());
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &spaced);
    MPI_Type_commit(&spaced);
    Ring ring;
    MPI_Psend_init(sent.data(), partitions, length, MPI_BYTE, world.next, 0, world, MPI_INFO_NULL, &ring.send);
    MPI_Precv_init(received.data(), 2, total / 2, spaced, world.previous, 0, world, MPI_INFO_NULL, &ring.receive);
    MPI_Type_free(&spaced);

    ring.start();
    MPI_Barrier(world);
    int arrived = 1;
    MPI_Parrived(ring.receive, 0, &arrived);
    CHECK(arrived == 0);
    MPI_Barrier(world);
    for (const int partition : {2, 0, 3, 1}) {
        const int first = partition * length;
        std::copy_n(data.begin() + first, length, sent.begin() + first);
        MPI_Pready(partition, ring.send);
    }
    ring.wait();

    Bytes expected(received.size());
    for (std::size_t index = 0; index < data.size(); ++index)
        expected[2 * index] = data[index];
    CHECK((received == expected));
    CHECK(count_in(ring.status) == total);
}

TEST_CASE("partitioned and ordinary messages with the same tag never match") {
    const PrivateWorld world;
    const std::array sent{1, 2};
    std::array received{0, 0};
    MPI_Request wildcard = MPI_REQUEST_NULL;
    MPI_Irecv(&received[1], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &wildcard);
    Ring ring;
    MPI_Psend_init(&sent[0], 1, 1, MPI_INT, world.next, 0, world, MPI_INFO_NULL, &ring.send);
    MPI_Precv_init(&received[0], 1, 1, MPI_INT, world.previous, 0, world, MPI_INFO_NULL, &ring.receive);
    ring.start();
    MPI_Pready(0, ring.send);
    MPI_Send(&sent[1], 1, MPI_INT, world.next, 0, world);
    ring.wait();
    MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
    CHECK(received == sent);
}

TEST_CASE("a misused partitioned request says what is wrong, and still completes") {
    const PrivateWorld world;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    const std::array sent{1, 2, 3};
    std::array<int, 3> received{};
    Ring ring;
    CHECK(class_of(MPI_Precv_init(received.data(), 3, 1, MPI_INT, MPI_ANY_SOURCE, 0, world, MPI_INFO_NULL,
                                  &ring.receive)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Precv_init(received.data(), 3, 1, MPI_INT, 0, MPI_ANY_TAG, world, MPI_INFO_NULL,
                                  &ring.receive)) == MPI_ERR_TAG);
    MPI_Psend_init(sent.data(), 3, 1, MPI_INT, world.next, 0, world, MPI_INFO_NULL, &ring.send);
    MPI_Precv_init(received.data(), 3, 1, MPI_INT, world.previous, 0, world, MPI_INFO_NULL, &ring.receive);
    CHECK(class_of(MPI_Pready(0, ring.send)) == MPI_ERR_REQUEST);

    ring.start();
    int arrived = 0;
    CHECK(MPI_Pready(0, ring.send) == MPI_SUCCESS);
    CHECK(class_of(MPI_Pready(0, ring.send)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Pready(-1, ring.send)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Pready_range(1, 3, ring.send)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Pready(1, ring.receive)) == MPI_ERR_REQUEST);
    CHECK(class_of(MPI_Parrived(ring.send, 0, &arrived)) == MPI_ERR_REQUEST);
    CHECK(class_of(MPI_Parrived(ring.receive, 3, &arrived)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Cancel(&ring.send)) == MPI_ERR_REQUEST);
    CHECK(class_of(MPI_Request_free(&ring.send)) == MPI_ERR_REQUEST);
    REQUIRE(MPI_Pready_range(1, 2, ring.send) == MPI_SUCCESS);
    ring.wait();
    CHECK(received == sent);
}

TEST_CASE("partitioned requests for MPI_PROC_NULL complete with no data") {
    std::array data{1, 2};
    Ring ring;
    MPI_Psend_init(data.data(), 2, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF, MPI_INFO_NULL, &ring.send);
    MPI_Precv_init(data.data(), 2, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF, MPI_INFO_NULL, &ring.receive);
    ring.start();
    int arrived = 0;
    MPI_Parrived(ring.receive, 1, &arrived);
    MPI_Pready_range(0, 1, ring.send);
    ring.wait();
    CHECK((arrived == 1 && ring.status.MPI_SOURCE == MPI_PROC_NULL && count_in(ring.status) == 0));
}

} // namespace
