#include "p2p/messages.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

TEST_CASE("a message of any size arrives intact, whether or not its receive came first") {
    const PrivateWorld world;
    const bool receive_first = GENERATE(true, false);
    for (const int size :
         {0, 1, 3, 4, 7, 8, 16, 17, 32, 33, 64, 1000, 4097, 16385, 32768, 32769, 65536, 262145, 3'000'001}) {
        CAPTURE(size, receive_first);
        const Bytes sent = pattern(size, world.rank);
        Bytes received(size);
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Status status;
        if (receive_first) {
            MPI_Irecv(received.data(), size, MPI_BYTE, world.previous, 5, world, &request);
            MPI_Barrier(world);
            MPI_Send(sent.data(), size, MPI_BYTE, world.next, 5, world);
            MPI_Wait(&request, &status);
        } else {
            MPI_Isend(sent.data(), size, MPI_BYTE, world.next, 5, world, &request);
            MPI_Probe(world.previous, 5, world, &status);
            CHECK(count_in(status) == size);
            MPI_Recv(received.data(), size, MPI_BYTE, world.previous, 5, world, &status);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        CHECK(request == MPI_REQUEST_NULL);
        CHECK(holds_pattern(received, world.previous));
        CHECK(status.MPI_SOURCE == world.previous);
        CHECK(status.MPI_TAG == 5);
        CHECK(count_in(status) == size);
    }
}

TEST_CASE("messages of mixed sizes and modes do not overtake each other, even past a full inbox") {
    const PrivateWorld world;
    constexpr int count = 3000;
    const auto size_of_message = [](int number) { return number % 97 == 0 ? 40'000 : number * 13 % 700; };
    std::vector<Bytes> sent;
    std::vector<MPI_Request> requests(count);
    for (int number = 0; number < count; ++number) {
        sent.push_back(pattern(size_of_message(number), number));
        const auto send = number % 5 == 0 ? MPI_Issend : MPI_Isend;
        send(sent.back().data(), size_of_message(number), MPI_BYTE, world.next, number, world, &requests[number]);
    }
    for (int number = 0; number < count; ++number) {
        Bytes received(size_of_message(number));
        MPI_Status status;
        MPI_Recv(received.data(), size_of_message(number), MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &status);
        REQUIRE(status.MPI_TAG == number);
        REQUIRE(holds_pattern(received, number));
    }
    MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
}

TEST_CASE("a burst of short messages arrives in order while its sender waits for something else") {
    const PrivateWorld world;
    const int count = GENERATE(17, 80, 500);
    const auto size_of_message = [](int number) { return number % 50 == 49 ? 2000 : number * 37 % 1000; };
    std::vector<Bytes> sent(count);
    for (int number = 0; number < count; ++number)
        sent[number] = pattern(size_of_message(number), number);
    std::vector<MPI_Request> requests(count);
    MPI_Barrier(world);
    for (int number = 0; number < count; ++number)
        MPI_Isend(sent[number].data(), size_of_message(number), MPI_BYTE, world.next, number, world, &requests[number]);
    for (int number = 0; number < count; ++number) {
        Bytes received(size_of_message(number));
        MPI_Status status;
        MPI_Recv(received.data(), size_of_message(number), MPI_BYTE, world.previous, MPI_ANY_TAG, world, &status);
        REQUIRE(status.MPI_TAG == number);
        REQUIRE(holds_pattern(received, number));
    }
    MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
}

TEST_CASE("a long send makes progress while its sender makes only receives that complete at once") {
    const PrivateWorld world;
    const PrivateWorld short_traffic;
    constexpr int size = 3'000'000;
    Bytes bytes = pattern(size, world.rank);
    if (world.rank == 0 && world.size > 1) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Isend(bytes.data(), size, MPI_BYTE, 1, 0, world, &request);
        int word = 0;
        for (MPI_Status status{}; status.MPI_SOURCE != 1;) {
            MPI_Send(&word, 1, MPI_INT, 0, 0, short_traffic);
            MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, short_traffic, &status);
        }
        MPI_Recv(&word, 1, MPI_INT, 0, 0, short_traffic, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (world.rank == 1) {
        MPI_Recv(bytes.data(), size, MPI_BYTE, 0, 0, world, MPI_STATUS_IGNORE);
        CHECK(holds_pattern(bytes, 0));
        MPI_Send(&size, 1, MPI_INT, 0, 0, short_traffic);
    }
}

TEST_CASE("a long message arrives in any receive, after many whose receives were posted in advance") {
    constexpr int size = 100'000;
    enum class Posted { first, after_probe, after_barrier };
    const Posted posted = GENERATE(Posted::first, Posted::after_probe, Posted::after_barrier);
    const int room = GENERATE(0, 100, 4096, 4098, size - 2, +size, size + 2);
    const bool scattered = GENERATE(false, true);
    CAPTURE(posted, room, scattered);
    const PrivateWorld world;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);

    const auto exchange = [&](const Bytes& sent, Bytes& into, int count, MPI_Datatype type, Posted when) {
        MPI_Request send = MPI_REQUEST_NULL;
        MPI_Request receive = MPI_REQUEST_NULL;
        if (when == Posted::first) {
            MPI_Irecv(into.data(), count, type, world.previous, 0, world, &receive);
            MPI_Barrier(world);
        }
        MPI_Isend(sent.data(), size, MPI_BYTE, world.next, 0, world, &send);
        if (when != Posted::first) {
            MPI_Status status;
            MPI_Probe(world.previous, 0, world, &status);
            CHECK(count_in(status) == size);
            if (when == Posted::after_barrier)
                MPI_Barrier(world);
            MPI_Irecv(into.data(), count, type, world.previous, 0, world, &receive);
        }
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        return class_of(MPI_Wait(&receive, MPI_STATUS_IGNORE));
    };
    const Bytes earlier = pattern(size, 1);
    Bytes received(size);
    for (int round = 0; round < 10; ++round)
        REQUIRE(exchange(earlier, received, size, MPI_BYTE, Posted::first) == MPI_SUCCESS);
    REQUIRE((received == earlier));

    const Bytes sent = pattern(size, 2);
    received.assign(size + 4, 0);
    Bytes expected = received;
    std::copy_n(sent.begin(), std::min(room, size), expected.begin());
    const std::array places{scattered ? room / 2 : 0, scattered ? 0 : room / 2};
    if (scattered)
        std::rotate(expected.begin(), expected.begin() + room / 2, expected.begin() + room);
    MPI_Datatype halves = MPI_DATATYPE_NULL;
    MPI_Type_create_indexed_block(2, room / 2, places.data(), MPI_BYTE, &halves);
    MPI_Type_commit(&halves);
    CHECK(exchange(sent, received, 1, halves, posted) == (room < size ? MPI_ERR_TRUNCATE : MPI_SUCCESS));
    MPI_Type_free(&halves);
    CHECK((received == expected));
}

TEST_CASE("long messages of uneven sizes from one sender follow each other, each into its own receive") {
    const PrivateWorld world;
    constexpr int count = 24;
    std::vector<Bytes> sent;
    std::vector<Bytes> received;
    for (int number = 0; number < count; ++number) {
        sent.push_back(pattern(32'769 + number * number * 7919 % 600'000, number));
        received.emplace_back(sent.back().size());
    }
    std::vector<MPI_Request> requests(2 * count);
    for (int number = 0; number < count; ++number) {
        const int size = static_cast<int>(sent[number].size());
        MPI_Irecv(received[number].data(), size, MPI_BYTE, world.previous, number, world, &requests[number]);
        MPI_Isend(sent[number].data(), size, MPI_BYTE, world.next, number, world, &requests[count + number]);
    }
    MPI_Waitall(2 * count, requests.data(), MPI_STATUSES_IGNORE);
    CHECK((received == sent));
}

TEST_CASE("more senders than there are copy buffers move long messages at once, with or without gaps") {
    check_long_messages_from_all(/*stride=*/GENERATE(1, 2));
}

TEST_CASE("thousands of pending receives each get the message with their tag") {
    const PrivateWorld world;
    constexpr int count = 5000;
    std::vector<int> tags(count);
    std::iota(tags.begin(), tags.end(), 0);
    std::vector<int> received(count, -1);
    std::vector<MPI_Request> requests(count);
    for (const int tag : tags)
        MPI_Irecv(&received[tag], 1, MPI_INT, tag % 3 == 0 ? MPI_ANY_SOURCE : world.previous, tag, world,
                  &requests[tag]);
    MPI_Barrier(world);
    std::vector<int> shuffled = tags;
    std::ranges::shuffle(shuffled, std::mt19937(world.rank));
    for (const int tag : shuffled)
        MPI_Send(&tag, 1, MPI_INT, world.next, tag, world);
    MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
    CHECK((received == tags));
}

TEST_CASE("a wildcard receive matches every sender's messages, each sender's in order") {
    const PrivateWorld world;
    constexpr int rounds = 2000;
    if (world.rank != 0) {
        for (int round = 0; round < rounds; ++round)
            MPI_Send(&round, 1, MPI_INT, 0, world.rank, world);
        return;
    }
    std::vector<int> heard(world.size);
    for (int message = 0; message < rounds * (world.size - 1); ++message) {
        int round = -1;
        MPI_Status status;
        MPI_Recv(&round, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &status);
        REQUIRE(status.MPI_TAG == status.MPI_SOURCE);
        REQUIRE(round == heard[status.MPI_SOURCE]++);
    }
}

TEST_CASE("a synchronous send is not complete before its receive has started") {
    const PrivateWorld world;
    const int size = GENERATE(0, 8, long_size);
    const Bytes sent = pattern(size, 1);
    Bytes received(size);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Issend(sent.data(), size, MPI_BYTE, world.next, 0, world, &request);
    MPI_Probe(world.previous, 0, world, MPI_STATUS_IGNORE);
    MPI_Barrier(world);
    int done = 1;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    CHECK(done == 0);
    MPI_Barrier(world);
    MPI_Recv(received.data(), size, MPI_BYTE, world.previous, 0, world, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(holds_pattern(received, 1));
}

TEST_CASE("a message that is too long is an error, and writes nothing past the buffer") {
    const ReturningErrors returning;
    const PrivateWorld world;
    const auto [size, room] = GENERATE(std::pair(8, 4), std::pair(8, 0), std::pair(5000, 4999), std::pair(long_size, 0),
                                       std::pair(long_size, 100), std::pair(long_size, 200'000));
    const Bytes sent = pattern(size, 3);
    Bytes received(size, 0xee);
    MPI_Status status;
    const int code = MPI_Sendrecv(sent.data(), size, MPI_BYTE, world.next, 9, received.data(), room, MPI_BYTE,
                                  world.previous, 9, world, &status);
    CHECK(message_of(code) == "MPI_Sendrecv: the message from rank " + std::to_string(world.previous) +
                                  " with tag 9 has " + std::to_string(size) + " bytes, but the buffer holds " +
                                  std::to_string(room) + " (MPI_ERR_TRUNCATE)");
    CHECK(class_of(code) == MPI_ERR_TRUNCATE);
    CHECK(status.MPI_SOURCE == world.previous);
    CHECK(std::count(received.begin() + room, received.end(), 0xee) == size - room);
    received.resize(room);
    CHECK(holds_pattern(received, 3));
}

TEST_CASE("sends to and receives from MPI_PROC_NULL complete with no data") {
    int value = 7;
    MPI_Status status;
    MPI_Sendrecv_replace(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &status);
    CHECK(value == 7);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL);
    CHECK(status.MPI_TAG == MPI_ANY_TAG);
    CHECK(count_in(status) == 0);

    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    status.MPI_SOURCE = 0;
    MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
    CHECK(message == MPI_MESSAGE_NULL);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL);
}

TEST_CASE("an empty message needs no datatype") {
    const PrivateWorld world;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    MPI_Irecv(nullptr, 0, MPI_DATATYPE_NULL, MPI_ANY_SOURCE, 3, world, &request);
    MPI_Send(nullptr, 0, MPI_DATATYPE_NULL, world.next, 3, world);
    MPI_Wait(&request, &status);
    CHECK(status.MPI_SOURCE == world.previous);
}

TEST_CASE("MPI_Sendrecv_replace and its nonblocking form shift a buffer around the ring") {
    const PrivateWorld world;
    const int size = GENERATE(8, long_size);
    Bytes bytes = pattern(size, world.rank);
    MPI_Sendrecv_replace(bytes.data(), size, MPI_BYTE, world.next, 0, world.previous, 0, world, MPI_STATUS_IGNORE);
    CHECK(holds_pattern(bytes, world.previous));

    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    MPI_Isendrecv_replace(bytes.data(), size, MPI_BYTE, world.previous, 1, world.next, 1, world, &request);
    MPI_Wait(&request, &status);
    CHECK(holds_pattern(bytes, world.rank));
    CHECK(status.MPI_SOURCE == world.next);
}

TEST_CASE("a matched probe takes its message away from later receives") {
    const PrivateWorld world;
    const int size = GENERATE(4, long_size);
    const Bytes first = pattern(size, 1);
    const Bytes second = pattern(size, 2);
    MPI_Request requests[3];
    MPI_Isend(first.data(), size, MPI_BYTE, world.next, 0, world, &requests[0]);
    MPI_Isend(second.data(), size, MPI_BYTE, world.next, 0, world, &requests[1]);

    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    for (int found = 0; !found;)
        MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &found, &message, &status);
    CHECK(count_in(status) == size);
    Bytes received(size);
    MPI_Recv(received.data(), size, MPI_BYTE, world.previous, 0, world, MPI_STATUS_IGNORE);
    CHECK(holds_pattern(received, 2));
    MPI_Imrecv(received.data(), size, MPI_BYTE, &message, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    CHECK(holds_pattern(received, 1));
    int more = 1;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &more, MPI_STATUS_IGNORE);
    CHECK(more == 0);
}

TEST_CASE("a bad argument is named with its valid range") {
    const ReturningErrors returning;
    int value = 0;
    const std::string ranks = size_of() == 1 ? "only rank 0" : "ranks 0-" + std::to_string(size_of() - 1);
    CHECK(message_of(MPI_Send(&value, 1, MPI_INT, 99, 0, MPI_COMM_WORLD)) ==
          "MPI_Send: destination 99 is not in MPI_COMM_WORLD, which has " + ranks + " (MPI_ERR_RANK)");
    CHECK(class_of(MPI_Send(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Send(&value, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD)) == MPI_ERR_TAG);
    CHECK(class_of(MPI_Send(&value, -1, MPI_INT, 0, 0, MPI_COMM_WORLD)) == MPI_ERR_COUNT);
    CHECK(class_of(MPI_Send(nullptr, 1, MPI_INT, 0, 0, MPI_COMM_WORLD)) == MPI_ERR_BUFFER);
    CHECK(class_of(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD)) == MPI_ERR_TYPE);
    CHECK(class_of(MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_NULL, MPI_STATUS_IGNORE)) == MPI_ERR_COMM);
    CHECK(message_of(MPI_Irecv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, nullptr)) ==
          "MPI_Irecv: request is a null pointer (MPI_ERR_ARG)");
}
