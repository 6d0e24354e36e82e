// Messages from rank 0 to rank 1. The tag [restricted] selects what is repeated where the system forbids something.
#include "progress/transfer.hpp"

#include <array>

namespace {

struct Mode {
    const char* name;
    StartSend start;
    bool is_persistent = false;
    bool is_ready = false;
};

const std::array<Mode, 8> modes{{
    {"MPI_Isend", MPI_Isend},
    {"MPI_Issend", MPI_Issend},
    {"MPI_Ibsend", MPI_Ibsend},
    {"MPI_Irsend", MPI_Irsend, false, true},
    {"MPI_Send_init", MPI_Send_init, true},
    {"MPI_Ssend_init", MPI_Ssend_init, true},
    {"MPI_Bsend_init", MPI_Bsend_init, true},
    {"MPI_Rsend_init", MPI_Rsend_init, true, true},
}};

struct AttachedBuffer {
    AttachedBuffer() { MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0); }
    AttachedBuffer(const AttachedBuffer&) = delete;
    ~AttachedBuffer() {
        void* buffer = nullptr;
        int bytes = 0;
        MPI_Buffer_detach(&buffer, &bytes);
    }
};

/// `count` messages that are started with nothing between the calls, after their receives. If both ends are away, the
/// first `watched` of them must arrive meanwhile.
void run_burst(Away away, int count, int bytes, int watched) {
    CAPTURE(away, count, bytes);
    const bool is_sender = rank_in() == 0;
    const Bytes sent = pattern(count * bytes, count);
    Bytes memory = is_sender ? sent : Bytes(sent.size());
    std::vector<MPI_Request> requests(count);
    const auto start_all = [&](auto start) {
        for (std::ptrdiff_t index = 0; index < count; ++index)
            start(&memory[index * bytes], bytes, MPI_BYTE, is_sender ? 1 : 0, 0, MPI_COMM_WORLD, &requests[index]);
    };
    MPI_Barrier(MPI_COMM_WORLD); // Sends that wait for a connection are not bundled.
    if (!is_sender)
        start_all(MPI_Irecv);
    meet();
    if (is_sender)
        start_all(MPI_Isend);
    else if (away == Away::both)
        REQUIRE(arrives_unattended(memory.data(), sent.data(), std::size_t(watched) * bytes));
    finish_without(is_own_end(away, is_sender), [&] { MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE); });
    CHECK((memory == sent));
}

/// Starts one pair of requests once for each of the absences. The first transfer may also have to match the two
/// requests, so all that is repeated until each absence has come first.
void run_partitioned(int partition_bytes, std::vector<Away> absences) {
    constexpr int partitions = 4;
    const bool is_sender = rank_in() == 0;
    for (std::size_t round = 0; round < absences.size(); ++round) {
        Bytes memory(std::size_t{partitions} * partition_bytes);
        MPI_Request request = MPI_REQUEST_NULL;
        const auto initialize = [&](auto function) {
            function(memory.data(), partitions, partition_bytes, MPI_BYTE, 1 - rank_in(), 0, MPI_COMM_WORLD,
                     MPI_INFO_NULL, &request);
        };
        is_sender ? initialize(MPI_Psend_init) : initialize(MPI_Precv_init);
        for (const Away away : absences) {
            CAPTURE(partition_bytes, round, away);
            const Bytes sent = pattern(partitions * partition_bytes, 1 + static_cast<int>(away));
            if (is_sender)
                std::ranges::copy(sent, memory.begin());
            MPI_Start(&request);
            if (is_sender)
                MPI_Pready_range(0, partitions - 1, request);
            else if (away == Away::both)
                REQUIRE(arrives_unattended(memory.data(), sent.data(), sent.size()));
            finish_without(is_own_end(away, is_sender), [&] { MPI_Wait(&request, MPI_STATUS_IGNORE); });
            CHECK((memory == sent));
        }
        MPI_Request_free(&request);
        std::ranges::rotate(absences, absences.begin() + 1);
    }
}

/// Each of the six pairs among four ranks has its first message.
void run_first_messages(MPI_Comm comm) {
    const auto run = [&](int sender, int receiver, Away away, int bytes, StartSend start) {
        Transfer{
            .away = away, .bytes = bytes, .start_send = start, .comm = comm, .sender = sender, .receiver = receiver}
            .run();
    };
    run(0, 3, Away::sender, 8, MPI_Isend);
    run(1, 2, Away::receiver, 8, MPI_Issend);
    run(2, 0, Away::sender, mebibyte, MPI_Isend);
    run(3, 1, Away::receiver, mebibyte, MPI_Isend);
    run(2, 3, Away::both, mebibyte, MPI_Isend);
    run(0, 1, Away::sender, mebibyte, MPI_Issend);
}

} // namespace

TEST_CASE("a message on either side of each protocol's limit finishes while one end is away", "[messages]") {
    const Away away = GENERATE(Away::sender, Away::receiver);
    const bool receives_first = GENERATE(true, false);
    // A ring's slot, a bundle, the eager limit, a TCP frame, single copy, a staged copy and a speculative send.
    for (const int limit : {0, 32, 1024, 32 * kibibyte, 63 * kibibyte, 128 * kibibyte, 256 * kibibyte, 512 * kibibyte})
        for (const int bytes : {limit, limit + 1})
            for (const StartSend start : {MPI_Isend, MPI_Issend})
                Transfer{.away = away, .bytes = bytes, .start_send = start, .receives_first = receives_first}.run();
}

TEST_CASE("a message longer than any buffer on its way finishes unattended", "[messages][restricted]") {
    Transfer{.away = GENERATE(Away::sender, Away::receiver, Away::both), .bytes = 8 * mebibyte + 1}.run();
}

TEST_CASE("a message of each mode finishes while one end is away", "[messages]") {
    const AttachedBuffer buffer;
    Transfer transfer{.away = GENERATE(Away::sender, Away::receiver), .bytes = GENERATE(8, 40'000, long_size)};
    for (const Mode& mode : modes) {
        CAPTURE(mode.name);
        transfer.start_send = mode.start;
        transfer.is_persistent = mode.is_persistent;
        for (const bool receives_first : {true, false}) {
            transfer.receives_first = receives_first;
            if (receives_first || !mode.is_ready)
                transfer.run();
        }
    }
}

TEST_CASE("a message of each mode arrives while both ends are away", "[messages]") {
    const AttachedBuffer buffer;
    for (const Mode& mode : modes) {
        CAPTURE(mode.name);
        Transfer{.away = Away::both, .bytes = long_size, .start_send = mode.start, .is_persistent = mode.is_persistent}
            .run();
    }
}

TEST_CASE("a long message arrives while both ends are away, whichever started first", "[messages]") {
    Transfer{.away = Away::both,
             .bytes = GENERATE(32 * kibibyte + 1, 256 * kibibyte + 1),
             .receives_first = GENERATE(true, false)}
        .run();
}

TEST_CASE("a message with gaps at either end finishes while one end is away", "[messages][restricted]") {
    Transfer{.away = GENERATE(Away::sender, Away::receiver),
             .bytes = GENERATE(1000, 40'000, long_size),
             .send_stride = GENERATE(1, 2),
             .receive_stride = GENERATE(1, 2),
             .receives_first = GENERATE(true, false)}
        .run();
}

TEST_CASE("a message with gaps at either end arrives while both ends are away", "[messages]") {
    for (const auto& [send_stride, receive_stride] : {std::pair{1, 2}, {2, 1}, {2, 2}})
        Transfer{.away = Away::both, .bytes = long_size, .send_stride = send_stride, .receive_stride = receive_stride}
            .run();
}

TEST_CASE("a receive from any source finishes unattended", "[messages]") {
    Transfer{.away = GENERATE(Away::sender, Away::receiver, Away::both),
             .bytes = GENERATE(8, long_size),
             .start_send = MPI_Issend,
             .receives_first = GENERATE(true, false),
             .from_any_source = true}
        .run();
}

TEST_CASE("a rank that only tests finishes a message whose other end is away", "[messages][restricted]") {
    Transfer{.away = GENERATE(Away::sender, Away::receiver),
             .bytes = GENERATE(8, long_size),
             .start_send = MPI_Issend,
             .send_stride = GENERATE(1, 2),
             .polls = true}
        .run();
}

TEST_CASE("a blocking send finishes while its receiver is away", "[messages]") {
    const int bytes = GENERATE(8, 40'000, long_size);
    const auto send = GENERATE(&MPI_Send, &MPI_Ssend, &MPI_Rsend);
    CAPTURE(bytes);
    Bytes message = pattern(bytes, rank_in());
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank_in() == 1)
        MPI_Irecv(message.data(), bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
    finish_without(rank_in() == 1, [&] {
        if (rank_in() == 0)
            send(message.data(), bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    });
    CHECK(holds_pattern(message, 0));
}

TEST_CASE("a blocking receive finishes while its sender is away with no request", "[messages]") {
    const AttachedBuffer buffer;
    const bool is_buffered = GENERATE(true, false);
    CAPTURE(is_buffered);
    Bytes message = pattern(long_size, rank_in());
    if (rank_in() == 0 && is_buffered) {
        MPI_Bsend(message.data(), long_size, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else if (rank_in() == 0) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Isend(message.data(), long_size, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
        MPI_Request_free(&request);
    }
    finish_without(rank_in() == 0, [&] {
        if (rank_in() == 1)
            MPI_Recv(message.data(), long_size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
    MPI_Barrier(MPI_COMM_WORLD); // Tells the sender, through MPI, that its buffer is free.
    CHECK(holds_pattern(message, 0));
}

TEST_CASE("a burst that overflows the ring finishes unattended", "[messages][restricted]") {
    const Away away = GENERATE(Away::sender, Away::receiver, Away::both);
    // The sends have finished when the ring holds the rest.
    run_burst(away, 5000, 8, 3500);           // More messages than it has slots.
    run_burst(away, 400, 16 * kibibyte, 350); // More bytes than it holds, or a socket.
}

TEST_CASE("the end of a burst, which TCP holds back to bundle it, leaves while the sender is away", "[messages]") {
    run_burst(Away::sender, GENERATE(40, 100), 8, 0);
}

TEST_CASE("a partitioned transfer finishes unattended, each time that it is started", "[messages][restricted]") {
    run_partitioned(8, {Away::sender, Away::receiver});
    run_partitioned(200'000, {Away::sender, Away::receiver, Away::both});
}

TEST_CASE("an unmatched synchronous send is cancelled while its receiver is away with nothing pending",
          "[messages][restricted]") {
    const PrivateWorld world;
    const Bytes message = pattern(GENERATE(0, 8, long_size), 0);
    CAPTURE(message.size());
    MPI_Barrier(world);
    finish_without(world.rank == 1, [&] {
        if (world.rank == 1)
            return;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Issend(message.data(), static_cast<int>(message.size()), MPI_BYTE, 1, 0, world, &request);
        int flag = 0;
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE); // A message that has not left is cancelled without the receiver.
        MPI_Cancel(&request);
        MPI_Status status;
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &flag);
        CHECK(flag);
    });
    MPI_Barrier(world);
    int is_pending = 1;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &is_pending, MPI_STATUS_IGNORE);
    CHECK(!is_pending);
}

TEST_CASE("32 MiB that both ends test every 10 ms take under ten tests", "[messages][polling]") {
#ifdef COHORT_SANITIZED
    constexpr int bytes = 4 * mebibyte; // A test works for a limited time, in which such a build copies far less.
#else
    constexpr int bytes = 32 * mebibyte;
#endif
    Bytes message = pattern(bytes, rank_in());
    MPI_Request request = MPI_REQUEST_NULL;
    meet();
    if (rank_in() == 0)
        MPI_Isend(message.data(), bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
    else
        MPI_Irecv(message.data(), bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
    int is_done = 0;
    for (int tests = 0; tests < 9; ++tests) {
        meet(); // On a busy machine, one end could use up its tests while the other does not run.
        usleep(10'000);
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    }
    CHECK(is_done);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(holds_pattern(message, 0));
}

TEST_CASE("the first message to a peer finishes unattended", "[.first]") {
    run_first_messages(MPI_COMM_WORLD);
}

TEST_CASE("the first message to a peer finishes unattended in a program with only sessions", "[.first in session]") {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    {
        OwnedGroup group;
        MPI_Group_from_session_pset(session, "mpi://WORLD", group.out());
        OwnedComm comm;
        MPI_Comm_create_from_group(group, "first", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, comm.out());
        run_first_messages(comm);
    }
    MPI_Session_finalize(&session);
}
