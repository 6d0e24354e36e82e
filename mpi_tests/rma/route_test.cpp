// Which route an operation takes, and that the routes work together. Only on several hosts are all of them in use.
#include "rma/windows.hpp"
#include "support/seccomp.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <complex>
#include <csignal>
#include <cstring>
#include <fstream>
#include <list>
#include <thread>

#include <sys/uio.h>
#include <unistd.h>

using namespace std::chrono_literals;

namespace {

enum class Shape : std::uint8_t { one_run, single_elements, reused_buffer, requests, gaps_at_target, gaps_at_origin };
constexpr std::array all_shapes{Shape::one_run,  Shape::single_elements, Shape::reused_buffer,
                                Shape::requests, Shape::gaps_at_target,  Shape::gaps_at_origin};

/// Puts `count` numbers and gets them back, under a lock. The target must have room for twice as many.
void check_round_trip(const TestWindow<int>& window, int target, Shape shape, int count) {
    CAPTURE(shape, count);
    static int serial = 0;
    const std::vector<int> numbers = numbers_from(++serial, count);
    std::vector<int> sent = shape == Shape::gaps_at_origin ? with_gaps(numbers, 0) : numbers;
    std::vector<int> fetched(sent.size());
    const OwnedType strided = every_second(count, MPI_INT);
    const MPI_Aint start = window.at(target);

    std::array<int, 40> reused{};
    const auto move = [&](auto call, auto call_with_request, std::vector<int>& data) {
        MPI_Request request = MPI_REQUEST_NULL;
        switch (shape) {
        case Shape::one_run: call(data.data(), count, MPI_INT, target, start, count, MPI_INT, window); break;
        case Shape::gaps_at_target: call(data.data(), count, MPI_INT, target, start, 1, strided, window); break;
        case Shape::gaps_at_origin: call(data.data(), 1, strided, target, start, count, MPI_INT, window); break;
        case Shape::single_elements:
            for (int index = 0; index < count; ++index) // In pairs that touch.
                call(&data[index], 1, MPI_INT, target, window.at(target, index + index / 2), 1, MPI_INT, window);
            break;
        case Shape::reused_buffer: // Its pieces are of all lengths up to 40.
            for (int first = 0, length = 1; first < count; first += length, length = length % 40 + 1) {
                const int elements = std::min(length, count - first);
                std::copy_n(&data[first], elements, reused.begin());
                call(reused.data(), elements, MPI_INT, target, window.at(target, first), elements, MPI_INT, window);
                MPI_Win_flush_local(target, window);
                std::copy_n(reused.begin(), elements, &data[first]);
            }
            break;
        case Shape::requests:
            call_with_request(data.data(), count, MPI_INT, target, start, count, MPI_INT, window, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            CHECK(data == numbers);
            break;
        }
    };
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
    move(MPI_Put, MPI_Rput, sent);
    MPI_Win_flush(target, window);
    move(MPI_Get, MPI_Rget, fetched);
    MPI_Win_unlock(target, window);
    CHECK(fetched == sent);
}

bool is_stopped(pid_t process) {
    std::string status;
    std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status);
    return status.find(") T ") != std::string::npos;
}

/// Rank 0 runs `work` while rank 1 is stopped, if they share a host and the system lets one read the other's memory.
template <typename Work>
void while_rank_1_is_stopped(const Work& work) {
    struct {
        pid_t process = getpid();
        void* address = this;
    } stopped;
    const std::vector<int> local = local_ranks();
    MPI_Bcast(&stopped, sizeof stopped, MPI_BYTE, 1, MPI_COMM_WORLD);
    char byte = 0;
    const iovec here{&byte, 1};
    const iovec there{stopped.address, 1};
    int is_possible =
        local.size() > 1 && local[1] == 1 && process_vm_readv(stopped.process, &here, 1, &there, 1, 0) > 0;
    MPI_Bcast(&is_possible, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (!is_possible) {
        WARN("ranks 0 and 1 cannot use single copy");
        return;
    }

    if (rank_in() == 1) {
        MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // Rank 0 needs nothing more from here.
        REQUIRE(raise(SIGSTOP) == 0);
    } else if (rank_in() == 0) {
        MPI_Send(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
        for (int found = 0; !is_stopped(stopped.process);)
            MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE); // For progress.
        work();
        CHECK(is_stopped(stopped.process));
        kill(stopped.process, SIGCONT);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

/// Repeats `step` until every rank has done so `least` times, so that the fast ones compete with the slow to the end.
/// Returns how often it has run on all ranks together.
template <typename Step>
int repeat_together(int least, const Step& step) {
    MPI_Request barrier = MPI_REQUEST_NULL;
    int steps = 0;
    for (int all_are_done = 0; !all_are_done;) {
        step();
        if (++steps == least)
            MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
        if (steps >= least)
            MPI_Test(&barrier, &all_are_done, MPI_STATUS_IGNORE);
    }
    MPI_Allreduce(MPI_IN_PLACE, &steps, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return steps;
}

template <typename T>
void check_competing_additions(MPI_Datatype type, int misalignment) {
    CAPTURE(sizeof(T), misalignment);
    constexpr int count = 20'000; // An update takes long enough to be interrupted, and the widest has two chunks.
    const TestWindow<T> window(MPI_WIN_FLAVOR_ALLOCATE, count + 1);
    const std::vector<T> ones(count, T(1));
    const SharedEpoch epoch(window);
    const int sum = repeat_together(30, [&] {
        MPI_Accumulate(ones.data(), count, type, 0, misalignment, count, type, MPI_SUM, window);
        MPI_Win_flush(0, window);
    });
    std::vector<T> sums(count);
    MPI_Get(sums.data(), count, type, 0, misalignment, count, type, window);
    MPI_Win_flush(0, window);
    CHECK(std::ranges::count(sums, T(sum)) == count);
}

/// Increments a number under the lock of rank 0. It reads with a get and writes with an accumulate, which take
/// different routes.
void check_locked_increments(int flavor) {
    const TestWindow<int> window(flavor, 1);
    const int sum = repeat_together(40, [&] {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        const int successor = fetch(window, 0) + 1;
        MPI_Accumulate(&successor, 1, MPI_INT, 0, window.at(0), 1, MPI_INT, MPI_REPLACE, window);
        MPI_Win_unlock(0, window);
    });
    CHECK(window.own[0] == (window.rank == 0 ? sum : 0));
}

/// A dynamic window that returns its errors, and memory that is not attached yet.
struct DynamicWindow {
    explicit DynamicWindow(int count) : memory(count), starts(size_of()) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, window.out());
        MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
        MPI_Get_address(memory.data(), &starts[rank_in()]);
        MPI_Allgather(MPI_IN_PLACE, 1, MPI_AINT, starts.data(), 1, MPI_AINT, MPI_COMM_WORLD);
    }
    operator MPI_Win() const { return window; }

    void put(const int& value, int target, int index) const {
        MPI_Put(&value, 1, MPI_INT, target, starts[target] + index * MPI_Aint{sizeof(int)}, 1, MPI_INT, window);
    }

    std::vector<int> memory;
    std::vector<MPI_Aint> starts;
    OwnedWindow window;
};

} // namespace

TEST_CASE("locks, puts and gets of any shape finish while a target on this host is stopped", "[.stopped]") {
    FOR_EACH_FLAVOR(flavor);
    constexpr int most = 70'001;
    const TestWindow<int> window(flavor, 2 * most);
    while_rank_1_is_stopped([&] {
        for (const Shape shape : all_shapes)
            for (const int count : {1, 700, most})
                check_round_trip(window, 1, shape, count);
        MPI_Win_lock_all(0, window);
        store(window, 1, -7);
        MPI_Win_unlock_all(window);
        CHECK(window.own[0] == 0);
    });
    CHECK((window.rank != 1 || window.own[0] == -7));
}

TEST_CASE("accumulates on an allocated window finish while a target on this host is stopped", "[.stopped]") {
    const TestWindow<long double> window(MPI_WIN_FLAVOR_ALLOCATE, 1);
    while_rank_1_is_stopped([&] {
        const long double one = 1;
        long double old = -1;
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
        MPI_Accumulate(&one, 1, MPI_LONG_DOUBLE, 1, 0, 1, MPI_LONG_DOUBLE, MPI_SUM, window);
        MPI_Fetch_and_op(&one, &old, MPI_LONG_DOUBLE, 1, 0, MPI_SUM, window);
        MPI_Win_unlock(1, window);
        CHECK(old == 1);
    });
}

TEST_CASE("windows fall back on messages when the system comes to forbid single copy or shared memory",
          "[.forbidden]") {
    constexpr int count = 700;
    std::list<TestWindow<int>> windows; // Each shape is the first to be refused in a window of its own.
    for (const int flavor : {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_DYNAMIC})
        for (std::size_t copy = 0; copy < 2 * all_shapes.size(); ++copy)
            windows.emplace_back(flavor, 2 * count);
    const int partner = (rank_in() + 1) % size_of();
    if (rank_in() % 3 != 0)
        forbid_system_call(SYS_process_vm_readv);
    if (rank_in() % 3 != 1)
        forbid_system_call(SYS_process_vm_writev);
    for (auto window = windows.begin(); window != windows.end();)
        for (const Shape shape : all_shapes)
            for (const int elements : {3, count})
                check_round_trip(*window++, partner, shape, elements);

    // The windows above are alive, so no segment is cached. Of several hosts, only the first goes without.
    if (rank_in() == 0)
        forbid_system_call(SYS_memfd_create);
    for (const int flavor : {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_DYNAMIC, MPI_WIN_FLAVOR_ALLOCATE}) {
        CAPTURE(flavor);
        check_locked_increments(flavor);
        const TestWindow<int> window(flavor, 2 * count);
        for (const Shape shape : all_shapes)
            check_round_trip(window, partner, shape, count);
    }
}

TEST_CASE("puts and gets of any shape arrive in a passive epoch, on another rank and on this one") {
    FOR_EACH_FLAVOR(flavor);
    constexpr int most = 700;
    const TestWindow<int> window(flavor, 2 * most);
    for (const int target : {window.next, window.rank})
        for (const Shape shape : all_shapes)
            for (const int count : {3, most})
                check_round_trip(window, target, shape, count);
}

TEST_CASE("a put arrives without a flush while its origin waits for something else") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 1);
    const SharedEpoch epoch(window);
    const int one = 1;
    if (window.rank == 0)
        MPI_Put(&one, 1, MPI_INT, window.next, window.at(window.next), 1, MPI_INT, window);
    while (window.previous == 0 && std::atomic_ref(window.own[0]) == 0)
        MPI_Win_sync(window);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(window.own[0] == (window.previous == 0 ? 1 : 0));
}

TEST_CASE("a lock is released only when the accumulates under it have taken effect") {
    FOR_EACH_FLAVOR(flavor);
    check_locked_increments(flavor);
}

TEST_CASE("a lock passes between any two origins, whichever hosts they are on") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 1);
    const PrivateWorld world;
    for (int turn = 0; turn < window.size * window.size; ++turn) {
        const int holder = turn / window.size;
        const int waiter = turn % window.size;
        if (holder != waiter && window.rank == holder) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
            store(window, 0, -1);
            MPI_Ssend(nullptr, 0, MPI_INT, waiter, 0, world);
            for (const auto end = std::chrono::steady_clock::now() + 5ms; std::chrono::steady_clock::now() < end;)
                MPI_Win_sync(window); // Gives a waiter that is wrongly let in the time to show it.
            store(window, 0, turn);
            MPI_Win_unlock(0, window);
        } else if (holder != waiter && window.rank == waiter) {
            MPI_Recv(nullptr, 0, MPI_INT, holder, 0, world, MPI_STATUS_IGNORE);
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
            CHECK(fetch(window, 0) == turn);
            MPI_Win_unlock(0, window);
        }
        MPI_Barrier(world);
    }
}

TEST_CASE("accumulates from this host and from others lose no addition") {
    check_competing_additions<long>(MPI_LONG, 0);
    check_competing_additions<long>(MPI_LONG, 3);
    check_competing_additions<std::complex<double>>(MPI_C_DOUBLE_COMPLEX, 0);
}

TEST_CASE("a dynamic window reaches each of very many regions, and nothing between them") {
    constexpr int regions = 500; // More than the others on the host are told of.
    DynamicWindow window(2 * regions);
    for (int index = 0; index < 2 * regions; index += 2)
        MPI_Win_attach(window, &window.memory[index], sizeof(int));
    const int next = (rank_in() + 1) % size_of();
    const std::vector<int> values = with_gaps(numbers_from(1, regions), -1);
    {
        const SharedEpoch epoch(window);
        for (int index = 0; index < 2 * regions; ++index)
            window.put(values[index], next, index);
        CHECK(class_of(MPI_Win_flush(next, window)) == MPI_ERR_RMA_RANGE);
    }
    CHECK(window.memory == with_gaps(numbers_from(1, regions), 0));

    MPI_Win_detach(window, window.memory.data());
    const SharedEpoch epoch(window);
    window.put(values[2], next, 0);
    CHECK(class_of(MPI_Win_flush(next, window)) == MPI_ERR_RMA_RANGE);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(window.memory[0] == 1);
}

TEST_CASE("short puts that race with a detach either arrive before it returns, or fail") {
    if (size_of() < 2)
        return;
    constexpr int count = 400;
    DynamicWindow window(count);
    const PrivateWorld world;
    const SharedEpoch epoch(window);
    if (world.rank == 0) {
        const int one = 1;
        for (int is_over = 0; !is_over; MPI_Iprobe(1, 0, world, &is_over, MPI_STATUS_IGNORE)) {
            for (int index = 0; index < count; index += 2)
                window.put(one, 1, index);
            const int outcome = class_of(MPI_Win_flush(1, window));
            CHECK((outcome == MPI_SUCCESS || outcome == MPI_ERR_RMA_RANGE));
        }
        MPI_Recv(nullptr, 0, MPI_INT, 1, 0, world, MPI_STATUS_IGNORE);
    } else if (world.rank == 1) {
        for (int round = 0; round < 30; ++round) {
            MPI_Win_attach(window, window.memory.data(), count * sizeof(int));
            for (int burst = 0; burst < 2; ++burst) { // The second starts with the memory attached.
                std::atomic_ref(window.memory[0]) = 0;
                while (std::atomic_ref(window.memory[0]) == 0)
                    MPI_Win_sync(window);
            }
            MPI_Win_detach(window, window.memory.data());
            std::memset(window.memory.data(), 0, count * sizeof(int));
            for (int poll = 0; poll < 500; ++poll)
                MPI_Win_sync(window);
            CHECK(std::ranges::count(window.memory, 0) == count);
        }
        MPI_Send(nullptr, 0, MPI_INT, 0, 0, world);
    }
}

TEST_CASE("a created window finds its locks free in a segment that held another window's data") {
    for (const int flavor : {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_DYNAMIC}) {
        {
            const TestWindow<int> earlier(MPI_WIN_FLAVOR_ALLOCATE, 4096);
            std::iota(earlier.own.begin(), earlier.own.end(), 1);
        }
        check_locked_increments(flavor);
    }
}
