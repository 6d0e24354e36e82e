// Catch2's assertions are not thread safe, so the threads count their failures and the main thread checks the count.
#include "support/mpi_test.hpp"

#include <array>
#include <atomic>
#include <thread>
#include <vector>

namespace {

constexpr int thread_count = 4;

/// Runs `work(thread)` on several threads at once, and returns how many of them say that it went wrong.
template <typename Work>
int failures_of(const Work& work) {
    std::atomic<int> failures = 0;
    std::array<std::thread, thread_count> threads;
    for (int index = 0; index < thread_count; ++index)
        threads[index] = std::thread([&, index] { failures += work(index) ? 0 : 1; });
    for (std::thread& thread : threads)
        thread.join();
    return failures;
}

} // namespace

TEST_CASE("a second thread may make its first call while the main thread is inside MPI") {
    std::atomic<bool> arrived = false;
    const auto echo = [](int tag) {
        int value = tag;
        MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, tag, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        return value == tag;
    };
    bool other_was_right = false;
    std::thread other([&] {
        other_was_right = echo(1);
        arrived = true;
    });
    int wrong = 0;
    while (!arrived)
        wrong += echo(2) ? 0 : 1;
    other.join();
    CHECK(wrong == 0);
    CHECK(other_was_right);
}

TEST_CASE("only the thread that initialized is the main one") {
    int level = 0;
    int is_main = 0;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    CHECK(level == MPI_THREAD_MULTIPLE);
    CHECK(is_main == 1);
    std::thread([&] { MPI_Is_thread_main(&is_main); }).join();
    CHECK(is_main == 0);
}

TEST_CASE("threads exchange short and long messages on one communicator") {
    const PrivateWorld world;
    CHECK(failures_of([&](int thread) {
              bool right = true;
              for (int round = 0; round < 200; ++round) {
                  const int count = round % 20 == 0 ? 30'000 : 1 + round;
                  const std::vector<int> sent(count, round + thread);
                  std::vector<int> received(count);
                  MPI_Sendrecv(sent.data(), count, MPI_INT, world.next, thread, received.data(), count, MPI_INT,
                               world.previous, thread, world, MPI_STATUS_IGNORE);
                  right &= received == sent;
              }
              return right;
          }) == 0);
}

TEST_CASE("threads make communicators and run collectives on different parents at once") {
    const std::array<PrivateWorld, thread_count> parents;
    CHECK(failures_of([&](int thread) {
              const PrivateWorld& parent = parents[thread];
              bool right = true;
              for (int round = 0; round < 30; ++round) {
                  MPI_Comm reversed = MPI_COMM_NULL;
                  MPI_Comm_split(parent, 0, -parent.rank, &reversed);
                  int value = parent.rank + 100 * thread;
                  MPI_Bcast(&value, 1, MPI_INT, 0, reversed);
                  right &= value == parent.size - 1 + 100 * thread;
                  MPI_Comm_free(&reversed);
              }
              return right;
          }) == 0);
}

TEST_CASE("each thread fills and awaits its own partition of one pair of requests") {
    const PrivateWorld world;
    constexpr int length = 20'000;
    std::array<std::array<int, length>, thread_count> sent{};
    std::array<std::array<int, length>, thread_count> received{};
    std::array<MPI_Request, 2> requests{};
    MPI_Psend_init(sent.data(), thread_count, length, MPI_INT, world.next, 0, world, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(received.data(), thread_count, length, MPI_INT, world.previous, 0, world, MPI_INFO_NULL,
                   &requests[1]);
    for (int round = 1; round <= 5; ++round) {
        MPI_Startall(2, requests.data());
        CHECK(failures_of([&](int thread) {
                  sent[thread].fill(10 * round + thread);
                  MPI_Pready(thread, requests[0]);
                  for (int arrived = 0; !arrived;)
                      MPI_Parrived(requests[1], thread, &arrived);
                  return received[thread] == sent[thread];
              }) == 0);
        MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    }
    for (MPI_Request& request : requests)
        MPI_Request_free(&request);
}

TEST_CASE("threads make and free datatypes and operations while their reductions are pending") {
    const std::array<PrivateWorld, thread_count> worlds;
    const auto add_ends = [](void* in, void* in_out, int* /*one*/, MPI_Datatype* type) {
        MPI_Aint lower_bound = 0;
        MPI_Aint extent = 0;
        MPI_Type_get_extent(*type, &lower_bound, &extent);
        for (const std::size_t index : {std::size_t{0}, extent / sizeof(int) - 1})
            static_cast<int*>(in_out)[index] += static_cast<int*>(in)[index];
    };
    CHECK(failures_of([&](int thread) {
              const PrivateWorld& world = worlds[thread];
              bool right = true;
              for (int stride = 2; stride < 50; ++stride) {
                  MPI_Datatype ends = MPI_DATATYPE_NULL;
                  MPI_Type_vector(2, 1, stride, MPI_INT, &ends);
                  MPI_Type_commit(&ends);
                  MPI_Op op = MPI_OP_NULL;
                  MPI_Op_create(add_ends, 1, &op);
                  std::vector<int> values(stride + 1, thread + 1);
                  std::vector<int> expected = values;
                  expected.front() = expected.back() = (thread + 1) * world.size;
                  MPI_Request request = MPI_REQUEST_NULL;
                  MPI_Iallreduce(MPI_IN_PLACE, values.data(), 1, ends, op, world, &request);
                  MPI_Type_free(&ends);
                  MPI_Op_free(&op);
                  MPI_Wait(&request, MPI_STATUS_IGNORE);
                  right &= values == expected;
              }
              return right;
          }) == 0);
}

TEST_CASE("a thread that sleeps in a wait is woken by what another thread does") {
    enum class Action { send, cancel, complete };
    const Action action = GENERATE(Action::send, Action::cancel, Action::complete);
    MPI_Request request = MPI_REQUEST_NULL;
    if (action == Action::complete)
        MPI_Grequest_start(nullptr, nullptr, nullptr, nullptr, &request);
    else
        MPI_Irecv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);

    std::thread other([action, copy = request]() mutable {
        std::this_thread::sleep_for(std::chrono::milliseconds(50)); // For the main thread to stop yielding.
        if (action == Action::send)
            MPI_Ssend(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
        else if (action == Action::cancel)
            MPI_Cancel(&copy);
        else
            MPI_Grequest_complete(copy);
    });
    MPI_Status status;
    MPI_Wait(&request, &status);
    other.join();
    int cancelled = 0;
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled == (action == Action::cancel));
}

TEST_CASE("threads that block do not starve one that works, and each gets one message") {
    const PrivateWorld world;
    std::array<int, thread_count> received{};
    std::vector<std::thread> blocked;
    blocked.reserve(thread_count);
    for (int& value : received)
        blocked.emplace_back([&] {
            MPI_Message message = MPI_MESSAGE_NULL;
            MPI_Mprobe(MPI_ANY_SOURCE, 0, world, &message, MPI_STATUS_IGNORE);
            MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
        });
    for (int round = 0; round < 200; ++round)
        MPI_Barrier(world);
    for (int bit = 1; bit < 1 << thread_count; bit *= 2)
        MPI_Send(&bit, 1, MPI_INT, world.next, 0, world);
    int all = 0;
    for (int index = 0; index < thread_count; ++index) {
        blocked[index].join();
        all |= received[index];
    }
    CHECK(all == (1 << thread_count) - 1);
}
