// Cases that need a job of their own, since they change or measure the whole process.
#include "p2p/messages.hpp"
#include "support/seccomp.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include <sys/resource.h>
#include <unistd.h>

namespace {

constexpr int kibibyte = 1024;

/// Whether a send to rank 1, which keeps answering pings but receives nothing else, has completed after a ping.
bool completes_unreceived(const Bytes& message, MPI_Request& request) {
    MPI_Isend(message.data(), kibibyte, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
    int more = 1;
    MPI_Sendrecv_replace(&more, 1, MPI_INT, 1, 1, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
}

} // namespace

TEST_CASE("flow control stops a sender at the limit on unexpected messages, and resumes it", "[.flow]") {
    constexpr int limit_in_messages = 256; // The job sets COHORT_UNEXPECTED_LIMIT=256K.
    Bytes message = pattern(kibibyte, 0);
    for (int round = 0; round < 2; ++round) {
        if (rank_in() == 0) {
            MPI_Request request = MPI_REQUEST_NULL;
            int sent = 1;
            while (sent < 2 * limit_in_messages && completes_unreceived(message, request))
                ++sent;
            CHECK((sent > limit_in_messages / 2 && sent <= limit_in_messages));
            const int minus_sent = -sent;
            MPI_Send(&minus_sent, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            int word = 1;
            while (MPI_Recv(&word, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE), word > 0)
                MPI_Send(&word, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
            for (; word < 0; ++word) {
                MPI_Recv(message.data(), kibibyte, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                REQUIRE(holds_pattern(message, 0));
            }
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

TEST_CASE("2 GiB of blocking sends leave a rank that is not receiving yet under 256 MiB", "[.flood]") {
    std::array<int, kibibyte / sizeof(int)> message{};
    constexpr int count = 2 * kibibyte * kibibyte;
    if (rank_in() == 0) {
        for (message[0] = 0; message[0] < count; ++message[0])
            MPI_Send(message.data(), kibibyte, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        return;
    }
    int found = 0;
    for (const double start = MPI_Wtime(); MPI_Wtime() < start + 3;) // Long enough to take in all of it.
        MPI_Iprobe(0, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    int in_order = 0;
    for (int number = 0; number < count; ++number) {
        MPI_Recv(message.data(), kibibyte, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        in_order += message[0] == number;
    }
    CHECK(in_order == count);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    CHECK(usage.ru_maxrss < 256L * kibibyte);
}

TEST_CASE("a message may be longer than 4 GiB", "[.huge]") {
    constexpr MPI_Count words = (MPI_Count{1} << 29) + 12345;
    std::vector<std::uint64_t> message(words);
    const auto for_samples = [&](const auto& visit) {
        for (MPI_Count index = words - 1; index >= 0; index -= 509)
            visit(message[index], index);
    };
    if (rank_in() == 0) {
        for_samples([](std::uint64_t& word, MPI_Count index) { word = index; });
        MPI_Send_c(message.data(), 8 * words, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else if (rank_in() == 1) {
        MPI_Status status;
        MPI_Count bytes = 0;
        MPI_Recv_c(message.data(), 8 * words, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count_c(&status, MPI_BYTE, &bytes);
        CHECK(bytes == 8 * words);
        CHECK(count_in(status) == MPI_UNDEFINED);
        int wrong = 0;
        for_samples([&](std::uint64_t word, MPI_Count index) { wrong += static_cast<MPI_Count>(word) != index; });
        CHECK(wrong == 0);
    }
}

TEST_CASE("long messages are copied where reading another process is forbidden", "[.forbidden]") {
    forbid_system_call(SYS_process_vm_readv);
    check_long_messages_from_all(/*stride=*/1);
}

TEST_CASE("a rank that waits long goes to sleep, and wakes when it is needed", "[.idle]") {
    MPI_Barrier(MPI_COMM_WORLD);
    const std::clock_t before = std::clock();
    if (rank_in() == 0)
        sleep(1);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(std::clock() - before < CLOCKS_PER_SEC / 5);
}

TEST_CASE("finalizing waits for a freed receive whose payload is still on its way", "[.freed]") {
    static Bytes& memory = *new Bytes(std::size_t{32} * kibibyte * kibibyte); // In use until MPI_Finalize returns.
    // The first four senders take all the copy buffers, and are soon done. The last has gaps, so it has to send
    // packets.
    constexpr int last_sender = 5;
    if (rank_in() == 0) {
        usleep(200'000); // The senders should be finalizing already, with no payload started.
        for (int sender = 1; sender <= last_sender; ++sender)
            MPI_Probe(sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    std::uint8_t* next = memory.data();
    for (int sender = 1; sender <= last_sender; ++sender) {
        const int kibibytes = sender == last_sender ? 8 * kibibyte : 64;
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_vector(kibibytes * kibibyte, 1, 2, MPI_BYTE, &type);
        MPI_Type_commit(&type);
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank_in() == 0)
            MPI_Irecv(next, 1, type, sender, 0, MPI_COMM_WORLD, &request);
        else if (rank_in() == sender)
            MPI_Isend(next, 1, type, 0, 0, MPI_COMM_WORLD, &request);
        if (request != MPI_REQUEST_NULL)
            CHECK(MPI_Request_free(&request) == MPI_SUCCESS);
        MPI_Type_free(&type);
        next += std::ptrdiff_t{2} * kibibytes * kibibyte;
    }
    // The rest of the test is that MPI_Finalize returns on all ranks.
}

// launcher/test_hangs.py runs this, and expects mpirun to end the job.
TEST_CASE("every rank receives from its neighbour, and none sends", "[.deadlock]") {
    MPI_Recv(nullptr, 0, MPI_INT, (rank_in() + 1) % size_of(), 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    FAIL("a message arrived that nobody sent");
}
