#include "tool/tool.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <thread>

#include <unistd.h>

TEST_CASE("messages and bytes are counted by protocol and transport") {
    const PrivateWorld world;
    const std::string out = is_over_network(world.next) ? "ofi_" : "shm_";
    const std::string in = is_over_network(world.previous) ? "ofi_" : "shm_";
    std::vector<char> sent(100'000);
    std::vector<char> received(sent.size());
    const auto check = [&](const std::string& protocol, auto send, int bytes, unsigned messages) {
        const Meter messages_sent(out + protocol + "_messages_sent");
        const Meter bytes_sent(out + protocol + "_bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
        const Meter messages_received(in + protocol + "_messages_received");
        const Meter bytes_received(in + protocol + "_bytes_received", MPI_T_PVAR_CLASS_AGGREGATE);
        for (unsigned message = 0; message < messages; ++message) {
            std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
            if (message % 2 == 1)
                MPI_Irecv(received.data(), bytes, MPI_CHAR, world.previous, 0, world, &requests[1]);
            send(sent.data(), bytes, MPI_CHAR, world.next, 0, world, requests.data());
            if (message % 2 == 0)
                MPI_Recv(received.data(), bytes, MPI_CHAR, world.previous, 0, world, MPI_STATUS_IGNORE);
            MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
        }
        INFO(protocol << " " << bytes);
        CHECK(messages_sent.read() == messages);
        CHECK(messages_received.read() == messages);
        CHECK(bytes_sent.read() == 1ULL * messages * bytes);
        CHECK(bytes_received.read() == 1ULL * messages * bytes);
    };
    check("eager", MPI_Isend, 8, 100);
    check("eager", MPI_Isend, 1000, 10);
    check("synchronous", MPI_Issend, 8, 10);
    check("rendezvous", MPI_Issend, 100'000, 4); // A synchronous send never speculates.
}

TEST_CASE("handles start, stop, reset and are written independently") {
    send_to_self(8); // Opens the fast path.
    const Meter first("shm_eager_messages_sent");
    send_to_self(8);
    const Meter second("shm_eager_messages_sent");
    send_to_self(8);
    OK(MPI_T_pvar_stop(first.session, first.handle));
    send_to_self(8);
    CHECK(first.read() == 2);
    CHECK(second.read() == 2);
    OK(MPI_T_pvar_start(first.session, first.handle));
    unsigned long long value = 40;
    OK(MPI_T_pvar_write(second.session, second.handle, &value));
    send_to_self(8);
    OK(MPI_T_pvar_readreset(first.session, first.handle, &value));
    CHECK(value == 3);
    CHECK(first.read() == 0);
    CHECK(second.read() == 41);
    OK(MPI_T_pvar_reset(second.session, MPI_T_PVAR_ALL_HANDLES));
    send_to_self(8);
    CHECK(second.read() == 1);
}

TEST_CASE("the levels show what is in the queues") {
    const PrivateWorld world;
    if (world.rank > 0) { // Silent until rank 0 has finished.
        MPI_Sendrecv(nullptr, 0, MPI_INT, 0, 0, nullptr, 0, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
        return;
    }
    for (int rank = 1; rank < world.size; ++rank)
        MPI_Recv(nullptr, 0, MPI_INT, rank, 0, world, MPI_STATUS_IGNORE);
    const Meter posted("posted_queue_length", MPI_T_PVAR_CLASS_LEVEL);
    const Meter unexpected("unexpected_queue_length", MPI_T_PVAR_CLASS_LEVEL);
    const Meter memory("unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(nullptr, 0, MPI_INT, 0, 9, world, &request);
    CHECK(posted.read() == 1);
    std::array<char, 1000> data{};
    for (int tag = 0; tag < 3; ++tag)
        MPI_Send(data.data(), data.size(), MPI_CHAR, 0, tag, world);
    MPI_Probe(0, 2, world, MPI_STATUS_IGNORE);
    CHECK(unexpected.read() == 3);
    CHECK(memory.read() / data.size() == 3);
    for (int tag = 0; tag < 3; ++tag)
        MPI_Recv(data.data(), data.size(), MPI_CHAR, 0, tag, world, MPI_STATUS_IGNORE);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(posted.read() + unexpected.read() + memory.read() == 0);
    for (int rank = 1; rank < world.size; ++rank)
        MPI_Send(nullptr, 0, MPI_INT, rank, 0, world);
}

TEST_CASE("waiting for a late rank is timed, and its sleeps are events") {
    const PrivateWorld world;
    const Meter waiting("wait_time", MPI_T_PVAR_CLASS_TIMER);
    const Meter sleeping("sleep_time", MPI_T_PVAR_CLASS_TIMER);
    const Meter sleeps("sleeps");
    Listener begins("sleep_begin");
    Listener ends("sleep_end");
    const double start = MPI_Wtime();
    MPI_Barrier(world);
    if (world.rank == 0)
        usleep(500'000);
    MPI_Barrier(world);
    CHECK(waiting.read<double>() <= MPI_Wtime() - start);
    CHECK(sleeping.read<double>() <= waiting.read<double>());
    CHECK((world.rank == 0 || sleeping.read<double>() > 0.1));
    CHECK(begins.finish().size() == sleeps.read());
    MPI_Count slept = 0;
    for (const Listener::Elements& event : ends.finish())
        slept += event[0];
    CHECK(static_cast<double>(slept) / 1e9 == sleeping.read<double>());
}

TEST_CASE("reads and writes of files are counted") {
    const std::string path = std::filesystem::temp_directory_path() /
                             ("cohort-tool-" + std::to_string(getpid()) + "-" + std::to_string(rank_in()));
    MPI_File file = MPI_FILE_NULL;
    OK(MPI_File_open(MPI_COMM_SELF, path.c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                     MPI_INFO_NULL, &file));
    const Meter writes("file_writes");
    const Meter written("file_bytes_written", MPI_T_PVAR_CLASS_AGGREGATE);
    const Meter read("file_bytes_read", MPI_T_PVAR_CLASS_AGGREGATE);
    const Meter time("file_write_time", MPI_T_PVAR_CLASS_TIMER);
    std::array<char, 1000> data{};
    MPI_Request request = MPI_REQUEST_NULL;
    OK(MPI_File_write_at(file, 0, data.data(), 1000, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_iwrite_at(file, 1000, data.data(), 500, MPI_CHAR, &request));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    OK(MPI_File_read_at(file, 1200, data.data(), 1000, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(writes.read() == 2);
    CHECK(written.read() == 1500);
    CHECK(read.read() == 300);
    CHECK(time.read<double>() > 0);
}

TEST_CASE("bad arguments for performance variables return their codes") {
    Meter level("unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL);
    const Meter timer("sleep_time", MPI_T_PVAR_CLASS_TIMER);
    unsigned long long value = 0;
    const double negative = -1;
    int index = 0;
    CHECK(MPI_T_pvar_get_index("sleeps", MPI_T_PVAR_CLASS_TIMER, &index) == MPI_T_ERR_INVALID_NAME);
    CHECK(MPI_T_pvar_start(level.session, level.handle) == MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK(MPI_T_pvar_stop(level.session, level.handle) == MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK(MPI_T_pvar_reset(level.session, level.handle) == MPI_T_ERR_PVAR_NO_WRITE);
    CHECK(MPI_T_pvar_write(level.session, level.handle, &value) == MPI_T_ERR_PVAR_NO_WRITE);
    CHECK(MPI_T_pvar_readreset(level.session, level.handle, &value) == MPI_T_ERR_PVAR_NO_WRITE);
    CHECK(MPI_T_pvar_write(timer.session, timer.handle, &negative) == MPI_T_ERR_INVALID);
    CHECK(MPI_T_pvar_read(level.session, level.handle, nullptr) == MPI_T_ERR_INVALID);
    CHECK(MPI_T_pvar_read(level.session, timer.handle, &value) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_pvar_read(level.session, MPI_T_PVAR_ALL_HANDLES, &value) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_pvar_read(MPI_T_PVAR_SESSION_NULL, level.handle, &value) == MPI_T_ERR_INVALID_SESSION);
    CHECK(MPI_T_pvar_handle_alloc(level.session, -1, nullptr, &level.handle, &index) == MPI_T_ERR_INVALID_INDEX);
    OK(MPI_T_pvar_handle_free(level.session, &level.handle));
    CHECK(level.handle == MPI_T_PVAR_HANDLE_NULL);
}

TEST_CASE("threads send while others use the tool interface", "[.threads]") {
    constexpr int threads = 4;
    constexpr int messages = 500;
    const Meter sent("shm_eager_messages_sent");
    Listener listener("message_sent");
    std::atomic<int> failures = 0;
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (int tag = 0; tag < threads; ++tag) {
        running.emplace_back([&, tag] {
            for (int message = 0; message < messages; ++message) {
                int number = 0;
                MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
                MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
                unsigned long long value = 0;
                failures += MPI_T_init_thread(MPI_THREAD_MULTIPLE, &number);
                failures += MPI_T_pvar_session_create(&session);
                failures += MPI_T_pvar_handle_alloc(session, sent.index, nullptr, &handle, &number);
                failures += MPI_T_pvar_start(session, handle);
                send_to_self(8, tag);
                failures += MPI_T_pvar_read(session, handle, &value) + (value == 0 ? 1 : 0);
                failures += MPI_T_pvar_session_free(&session) + MPI_T_finalize();
            }
        });
    }
    running.clear();
    CHECK(failures == 0);
    CHECK(sent.read() == 1ULL * threads * messages);
    CHECK(listener.finish().size() == 1ULL * threads * messages);
    CHECK(std::ranges::is_sorted(listener.times));
}
