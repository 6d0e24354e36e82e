#include "p2p/messages.hpp"

#include <algorithm>
#include <array>

namespace {

bool is_cancelled(const MPI_Status& status) {
    int cancelled = 0;
    MPI_Test_cancelled(&status, &cancelled);
    return cancelled != 0;
}

/// Three receives from this rank itself, with tags 0 to 2, so that a case decides which are complete.
struct ThreeReceives {
    ThreeReceives() {
        for (int tag = 0; tag < 3; ++tag)
            MPI_Irecv(&values[tag], 1, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[tag]);
    }
    static void satisfy(int tag, int count = 1) {
        const std::array message{10 + tag, 0};
        MPI_Ssend(message.data(), count, MPI_INT, 0, tag, MPI_COMM_SELF);
    }

    std::array<int, 3> values{};
    std::array<MPI_Request, 3> requests{};
    std::array<MPI_Status, 3> statuses{};
};

} // namespace

TEST_CASE_METHOD(ThreeReceives,
                 "the any, some and all forms of wait and test complete just the requests that are done") {
    int flag = 1;
    int index = 0;
    int count = -1;
    std::array<int, 3> indices{};
    MPI_Testany(3, requests.data(), &index, &flag, MPI_STATUS_IGNORE);
    CHECK((flag == 0 && index == MPI_UNDEFINED));
    MPI_Testsome(3, requests.data(), &count, indices.data(), statuses.data());
    CHECK(count == 0);

    satisfy(1);
    MPI_Testall(3, requests.data(), &flag, statuses.data());
    CHECK((flag == 0 && requests[1] != MPI_REQUEST_NULL));
    MPI_Request_get_status_any(3, requests.data(), &index, &flag, statuses.data());
    CHECK((flag == 1 && index == 1 && requests[1] != MPI_REQUEST_NULL));
    MPI_Request_get_status_some(3, requests.data(), &count, indices.data(), statuses.data());
    CHECK((count == 1 && indices[0] == 1 && requests[1] != MPI_REQUEST_NULL));
    MPI_Waitany(3, requests.data(), &index, statuses.data());
    CHECK((index == 1 && statuses[0].MPI_TAG == 1 && requests[1] == MPI_REQUEST_NULL));

    satisfy(2);
    satisfy(0);
    MPI_Waitsome(3, requests.data(), &count, indices.data(), statuses.data());
    CHECK((count == 2 && indices[0] == 0 && indices[1] == 2 && statuses[1].MPI_TAG == 2));
    CHECK(values == std::array{10, 11, 12});

    MPI_Waitsome(3, requests.data(), &count, indices.data(), statuses.data());
    CHECK(count == MPI_UNDEFINED);
    MPI_Waitany(3, requests.data(), &index, statuses.data());
    CHECK((index == MPI_UNDEFINED && statuses[0].MPI_SOURCE == MPI_ANY_SOURCE && count_in(statuses[0]) == 0));
}

TEST_CASE_METHOD(ThreeReceives, "a call that succeeds leaves the error field of every status alone") {
    for (int tag = 0; tag < 3; ++tag) {
        satisfy(tag);
        statuses[tag].MPI_ERROR = -1;
    }
    MPI_Wait(&requests.back(), &statuses.back());
    MPI_Waitall(2, requests.data(), statuses.data());
    CHECK(std::ranges::count(statuses, -1, &MPI_Status::MPI_ERROR) == 3);
}

TEST_CASE_METHOD(ThreeReceives, "a failure among several requests is reported in its own status") {
    const ReturningErrors returning;
    satisfy(0);
    satisfy(1, 2);
    satisfy(2);
    for (MPI_Status& status : statuses)
        status.MPI_ERROR = -1;
    CHECK(class_of(MPI_Waitall(3, requests.data(), statuses.data())) == MPI_ERR_IN_STATUS);
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS);
    CHECK(class_of(statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
    CHECK(statuses[2].MPI_ERROR == MPI_SUCCESS);
    CHECK(std::ranges::count(requests, MPI_REQUEST_NULL) == 3);
}

TEST_CASE_METHOD(ThreeReceives, "a receive can be cancelled until it has matched") {
    satisfy(0);
    MPI_Cancel(&requests[0]);
    MPI_Cancel(&requests[1]);
    satisfy(2);
    MPI_Waitall(3, requests.data(), statuses.data());
    CHECK_FALSE(is_cancelled(statuses[0]));
    CHECK(is_cancelled(statuses[1]));
    CHECK(values == std::array{10, 0, 12});
}

TEST_CASE("a send that waits for its receiver can be cancelled, and then never arrives") {
    const PrivateWorld world;
    const int size = GENERATE(4, long_size);
    const Bytes sent = pattern(size, 0);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    MPI_Issend(sent.data(), size, MPI_BYTE, world.next, 0, world, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    CHECK(is_cancelled(status));
    MPI_Barrier(world);
    int found = 1;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &found, MPI_STATUS_IGNORE);
    CHECK(found == 0);
}

TEST_CASE("a send can be cancelled after its receiver has freed the communicator") {
    const PrivateWorld world;
    const bool arrives_first = GENERATE(true, false);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(world, &comm);
    const bool sends = rank_in() == 1;
    MPI_Request request = MPI_REQUEST_NULL;
    for (const bool first : {true, false}) {
        if (sends && first == arrives_first)
            MPI_Issend(nullptr, 0, MPI_BYTE, 0, 0, comm, &request);
        if (!sends && first != arrives_first)
            MPI_Comm_free(&comm);
        MPI_Barrier(world);
    }
    if (sends) {
        MPI_Status status;
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        CHECK(is_cancelled(status));
        MPI_Comm_free(&comm);
    }
    MPI_Barrier(world);
}

TEST_CASE("a completed request's handle is refused, even after its slot has been reused") {
    const ReturningErrors returning;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
    MPI_Request stale = request;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Irecv(nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
    CHECK(message_of(MPI_Waitall(1, &stale, MPI_STATUSES_IGNORE)) ==
          "MPI_Waitall: array_of_requests[0] is the handle of a request that has been freed (MPI_ERR_REQUEST)");
    CHECK(MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS);
}

TEST_CASE("a send goes on after its request and its communicator have been freed") {
    const Bytes sent = pattern(long_size, 4);
    Bytes received(long_size);
    MPI_Request requests[2];
    {
        const PrivateWorld world;
        MPI_Isend(sent.data(), long_size, MPI_BYTE, world.next, 0, world, &requests[0]);
        MPI_Request_free(&requests[0]);
        MPI_Irecv(received.data(), long_size, MPI_BYTE, world.previous, 0, world, &requests[1]);
    }
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(holds_pattern(received, 4));
}

TEST_CASE("persistent requests carry what the buffer holds at each start") {
    const ReturningErrors returning;
    const PrivateWorld world;
    const auto init = GENERATE(&MPI_Send_init, &MPI_Ssend_init, &MPI_Bsend_init);
    MPI_Comm_attach_buffer(world, MPI_BUFFER_AUTOMATIC, 0);
    int sent = 0;
    int received = -1;
    MPI_Request requests[2];
    MPI_Recv_init(&received, 1, MPI_INT, world.previous, 0, world, &requests[0]);
    init(&sent, 1, MPI_INT, world.next, 0, world, &requests[1]);
    for (sent = 0; sent < 3; ++sent) {
        REQUIRE(MPI_Startall(2, requests) == MPI_SUCCESS);
        CHECK(class_of(MPI_Start(&requests[0])) == MPI_ERR_REQUEST);
        REQUIRE(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE) == MPI_SUCCESS);
        CHECK(received == sent);
    }
    for (MPI_Request& request : requests)
        CHECK(MPI_Request_free(&request) == MPI_SUCCESS);
}

TEST_CASE("MPI_Startall starts no request if it rejects one") {
    const ReturningErrors returning;
    const PrivateWorld world;
    MPI_Request requests[2];
    MPI_Recv_init(nullptr, 0, MPI_INT, world.rank, 0, world, &requests[0]);
    requests[1] = GENERATE(true, false) ? requests[0] : MPI_REQUEST_NULL;
    CHECK(class_of(MPI_Startall(2, requests)) == MPI_ERR_REQUEST);
    CHECK(MPI_Start(&requests[0]) == MPI_SUCCESS);
    MPI_Send(nullptr, 0, MPI_INT, world.rank, 0, world);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Request_free(&requests[0]);
}

TEST_CASE("a buffered send returns before its receive, within the room that was attached") {
    const ReturningErrors returning;
    const PrivateWorld world;
    Bytes bytes = pattern(long_size, world.rank);
    const auto send = [&] { return class_of(MPI_Bsend(bytes.data(), long_size, MPI_BYTE, world.next, 0, world)); };
    CHECK(send() == MPI_ERR_BUFFER);

    Bytes room(long_size + MPI_BSEND_OVERHEAD);
    MPI_Buffer_attach(room.data(), static_cast<int>(room.size()));
    CHECK(send() == MPI_SUCCESS);
    CHECK(send() == MPI_ERR_BUFFER);
    MPI_Request flush = MPI_REQUEST_NULL;
    int flushed = 1;
    MPI_Buffer_iflush(&flush);
    MPI_Test(&flush, &flushed, MPI_STATUS_IGNORE);
    CHECK(flushed == 0);

    MPI_Barrier(world);
    MPI_Recv(bytes.data(), long_size, MPI_BYTE, world.previous, 0, world, MPI_STATUS_IGNORE);
    CHECK(holds_pattern(bytes, world.previous));
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    void* address = nullptr;
    int size = 0;
    MPI_Buffer_detach(&address, &size);
    CHECK((address == room.data() && size == std::ssize(room)));
}

TEST_CASE("a buffered send takes the communicator's buffer, or else the session's, or else the process's") {
    const ReturningErrors returning;
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Group alone = MPI_GROUP_NULL;
    MPI_Group_from_session_pset(session, "mpi://SELF", &alone);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_create_from_group(alone, "buffers", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    MPI_Group_free(&alone);

    // Says which of the three buffers the message waits in.
    const auto send = [&] {
        Bytes bytes = pattern(long_size, 5);
        std::array<MPI_Request, 4> requests{};
        REQUIRE(MPI_Ibsend(bytes.data(), long_size, MPI_BYTE, 0, 0, comm, &requests[3]) == MPI_SUCCESS);
        MPI_Wait(&requests[3], MPI_STATUS_IGNORE);
        std::ranges::fill(bytes, 0);
        MPI_Comm_iflush_buffer(comm, &requests.front());
        MPI_Session_iflush_buffer(session, &requests[1]);
        MPI_Buffer_iflush(&requests[2]);
        std::array<int, 3> flushed{};
        for (int index = 0; index < 3; ++index)
            MPI_Test(&requests[index], &flushed[index], MPI_STATUS_IGNORE);

        MPI_Irecv(bytes.data(), long_size, MPI_BYTE, 0, 0, comm, &requests[3]);
        MPI_Comm_flush_buffer(comm);
        MPI_Session_flush_buffer(session);
        MPI_Buffer_flush();
        MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
        CHECK(holds_pattern(bytes, 5));
        CHECK(std::ranges::count(flushed, 0) == 1);
        return std::ranges::find(flushed, 0) - flushed.begin();
    };

    Bytes room(long_size + MPI_BSEND_OVERHEAD);
    MPI_Comm_attach_buffer(comm, MPI_BUFFER_AUTOMATIC, 0);
    MPI_Session_attach_buffer_c(session, room.data(), std::ssize(room));
    MPI_Buffer_attach_c(MPI_BUFFER_AUTOMATIC, 0);
    void* address = nullptr;
    MPI_Count size = 0;
    CHECK(send() == 0);
    MPI_Comm_detach_buffer_c(comm, &address, &size);
    CHECK(address == MPI_BUFFER_AUTOMATIC);
    CHECK(send() == 1);
    MPI_Session_detach_buffer_c(session, &address, &size);
    CHECK((address == room.data() && size == std::ssize(room)));
    CHECK(send() == 2);
    MPI_Buffer_detach_c(&address, &size);

    MPI_Comm_attach_buffer_c(comm, room.data(), 100);
    MPI_Session_attach_buffer(session, &room[100], 200);
    int small_size = 0;
    MPI_Comm_detach_buffer(comm, &address, &small_size);
    CHECK((address == room.data() && small_size == 100));
    MPI_Session_detach_buffer(session, &address, &small_size);
    CHECK((address == &room[100] && small_size == 200));

    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

TEST_CASE("nonblocking and persistent ready sends match their posted receives") {
    const PrivateWorld world;
    const int size = GENERATE(4, long_size);
    const Bytes sent = pattern(size, world.rank);
    std::array received{Bytes(size), Bytes(size)};
    std::array<MPI_Request, 4> requests{};
    for (int tag = 0; tag < 2; ++tag)
        MPI_Irecv(received[tag].data(), size, MPI_BYTE, world.previous, tag, world, &requests[tag]);
    MPI_Barrier(world);
    MPI_Irsend(sent.data(), size, MPI_BYTE, world.next, 0, world, &requests[2]);
    MPI_Rsend_init(sent.data(), size, MPI_BYTE, world.next, 1, world, &requests[3]);
    MPI_Start(&requests[3]);
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    CHECK((holds_pattern(received[0], world.previous) && holds_pattern(received[1], world.previous)));
    MPI_Request_free(&requests[3]);
}

TEST_CASE("the large-count form of each send reaches its receive") {
    const PrivateWorld world;
    MPI_Comm_attach_buffer(world, MPI_BUFFER_AUTOMATIC, 0);
    const Bytes sent = pattern(9, world.rank);
    const auto check_arrival = [&](const auto& send) {
        Bytes received(9);
        MPI_Request receive = MPI_REQUEST_NULL;
        MPI_Recv_init_c(received.data(), 9, MPI_BYTE, world.previous, 3, world, &receive);
        MPI_Start(&receive);
        MPI_Barrier(world);
        send(sent.data(), 9, MPI_BYTE, world.next, 3, world);
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
        MPI_Request_free(&receive);
        CHECK(holds_pattern(received, world.previous));
    };
    for (const auto send : {MPI_Send_c, MPI_Ssend_c, MPI_Rsend_c, MPI_Bsend_c})
        check_arrival(send);
    MPI_Request request = MPI_REQUEST_NULL;
    for (const auto start : {MPI_Isend_c, MPI_Issend_c, MPI_Irsend_c, MPI_Ibsend_c})
        check_arrival([&](const auto&... arguments) {
            start(arguments..., &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        });
    for (const auto init : {MPI_Send_init_c, MPI_Ssend_init_c, MPI_Rsend_init_c, MPI_Bsend_init_c})
        check_arrival([&](const auto&... arguments) {
            init(arguments..., &request);
            MPI_Start(&request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            MPI_Request_free(&request);
        });
}

TEST_CASE("the large-count form of each receive and exchange takes its message") {
    const PrivateWorld world;
    const int next = world.next;
    const int previous = world.previous;
    const Bytes sent = pattern(9, world.rank);
    std::vector<Bytes> received(7, sent);
    std::array<MPI_Request, 4> requests{};
    MPI_Sendrecv_c(sent.data(), 9, MPI_BYTE, next, 0, received[0].data(), 9, MPI_BYTE, previous, 0, world,
                   MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace_c(received[1].data(), 9, MPI_BYTE, next, 1, previous, 1, world, MPI_STATUS_IGNORE);
    MPI_Isendrecv_c(sent.data(), 9, MPI_BYTE, next, 2, received[2].data(), 9, MPI_BYTE, previous, 2, world,
                    &requests.front());
    MPI_Isendrecv_replace_c(received[3].data(), 9, MPI_BYTE, next, 3, previous, 3, world, &requests[1]);

    for (int tag = 4; tag < 7; ++tag)
        MPI_Send(sent.data(), 9, MPI_BYTE, next, tag, world);
    MPI_Irecv_c(received[4].data(), 9, MPI_BYTE, previous, 4, world, &requests[2]);
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Mprobe(previous, 5, world, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv_c(received[5].data(), 9, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    MPI_Mprobe(previous, 6, world, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv_c(received[6].data(), 9, MPI_BYTE, &message, &requests.back());
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    CHECK(std::ranges::count(received, pattern(9, previous)) == 7);
}

TEST_CASE("a nonblocking exchange has the status of its receive, which can be seen before the wait") {
    const PrivateWorld world;
    const Bytes sent = pattern(long_size, world.rank);
    Bytes received(long_size);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isendrecv(sent.data(), long_size, MPI_BYTE, world.next, 6, received.data(), long_size, MPI_BYTE, MPI_ANY_SOURCE,
                  MPI_ANY_TAG, world, &request);
    MPI_Status status;
    for (int done = 0; !done;)
        MPI_Request_get_status_all(1, &request, &done, &status);
    CHECK((status.MPI_SOURCE == world.previous && status.MPI_TAG == 6 && count_in(status) == long_size));
    CHECK(holds_pattern(received, world.previous));
    REQUIRE(request != MPI_REQUEST_NULL);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

TEST_CASE("the accessors of a status reach each of its fields") {
    MPI_Status status{};
    MPI_Status_set_source(&status, 3);
    MPI_Status_set_tag(&status, 4);
    MPI_Status_set_error(&status, MPI_ERR_PENDING);
    const std::array<int, 3> fields{status.MPI_SOURCE, status.MPI_TAG, status.MPI_ERROR};
    CHECK(fields == std::array<int, 3>{3, 4, MPI_ERR_PENDING});
    std::array<int, 3> read{};
    MPI_Status_get_source(&status, &read.front());
    MPI_Status_get_tag(&status, &read[1]);
    MPI_Status_get_error(&status, &read.back());
    CHECK(read == fields);
    MPI_Status_set_cancelled(&status, 1);
    MPI_Status_set_elements(&status, MPI_INT, 5);
    CHECK((is_cancelled(status) && count_in(status) == 20));
}

TEST_CASE("a generalized request calls back, whether it is waited for or freed first") {
    std::string calls;
    const auto query = [](void* state, MPI_Status* status) {
        *static_cast<std::string*>(state) += "query ";
        return MPI_Status_set_tag(status, 17);
    };
    const auto free = [](void* state) { return *static_cast<std::string*>(state) += "free ", MPI_SUCCESS; };
    const auto cancel = [](void* state, int) { return *static_cast<std::string*>(state) += "cancel ", MPI_SUCCESS; };
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    MPI_Grequest_start(query, free, cancel, &calls, &request);
    MPI_Cancel(&request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    CHECK(calls == "cancel query free ");
    CHECK(status.MPI_TAG == 17);

    calls.clear();
    MPI_Grequest_start(query, free, cancel, &calls, &request);
    MPI_Request copy = request;
    MPI_Request_free(&request);
    CHECK(calls.empty());
    MPI_Grequest_complete(copy);
    CHECK(calls == "free ");
}

TEST_CASE("sends that are cancelled while they wait for room leave the others to be matched in order") {
    constexpr int count = 300;
    const int kept_every = GENERATE(3, 1000);
    const std::vector<char> message(20'000);
    std::vector<MPI_Request> requests(count);
    for (int tag = 0; tag < count; ++tag)
        MPI_Issend(message.data(), static_cast<int>(message.size()), MPI_CHAR, 0, tag, MPI_COMM_SELF, &requests[tag]);
    for (int tag = count - 1; tag >= 0; --tag)
        if (tag % kept_every != 1)
            MPI_Cancel(&requests[tag]);
    for (int tag = 0; tag < count; ++tag) {
        MPI_Status status{};
        if (tag % kept_every == 1) {
            std::vector<char> arrived(message.size());
            MPI_Recv(arrived.data(), static_cast<int>(arrived.size()), MPI_CHAR, 0, tag, MPI_COMM_SELF, &status);
        }
        MPI_Wait(&requests[tag], &status);
        CHECK(is_cancelled(status) == (tag % kept_every != 1));
    }
    int is_left = 0;
    MPI_Iprobe(0, MPI_ANY_TAG, MPI_COMM_SELF, &is_left, MPI_STATUS_IGNORE);
    CHECK_FALSE(is_left);
}

namespace {

/// Receives from this rank itself, whose messages have all been sent but wait for progress.
struct ManyReceives {
    explicit ManyReceives(int count) : requests(count), indices(count) {
        for (MPI_Request& request : requests)
            MPI_Irecv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        for (int sent = 0; sent < count; ++sent) {
            MPI_Request send = MPI_REQUEST_NULL;
            MPI_Isend(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &send);
            MPI_Request_free(&send);
        }
    }

    int size() const { return static_cast<int>(requests.size()); }

    std::vector<MPI_Request> requests;
    std::vector<int> indices;
};

} // namespace

TEST_CASE("the calls that it takes to complete an array do not grow with its length") {
    ManyReceives many(GENERATE(5'000, 50'000));
    int calls = 0;
    SECTION("some") {
        auto* const complete_some = GENERATE(MPI_Waitsome, MPI_Testsome);
        for (int left = many.size(), done = 0; left > 0; left -= done, ++calls)
            complete_some(many.size(), many.requests.data(), &done, many.indices.data(), MPI_STATUSES_IGNORE);
    }
    SECTION("all") {
        for (int done = 0; !done; ++calls)
            MPI_Testall(many.size(), many.requests.data(), &done, MPI_STATUSES_IGNORE);
    }
    CHECK(calls <= 16);
}

TEST_CASE("a loop over MPI_Waitany completes each of very many requests once, within the time limit",
          "[.][long arrays]") {
    ManyReceives many(400'000);
    ManyReceives others(400'000);
    for (int& index : many.indices) {
        MPI_Waitany(others.size(), others.requests.data(), &index, MPI_STATUS_IGNORE);
        MPI_Waitany(many.size(), many.requests.data(), &index, MPI_STATUS_IGNORE);
    }
    std::ranges::sort(many.indices);
    CHECK(std::ranges::adjacent_find(many.indices) == many.indices.end());
    CHECK((many.indices.front() == 0 && many.indices.back() == many.size() - 1));

    int index = 0;
    MPI_Waitany(many.size(), many.requests.data(), &index, MPI_STATUS_IGNORE);
    CHECK(index == MPI_UNDEFINED);
}
