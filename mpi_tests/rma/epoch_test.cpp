#include "rma/windows.hpp"

#include <atomic>
#include <chrono>
#include <thread>

using namespace std::chrono_literals;

TEST_CASE("an access epoch waits for the target's post, and the target's wait for its data") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 1);
    const OwnedGroup world = group_of(MPI_COMM_WORLD);
    for (int round = 1; round <= 20; ++round) {
        window.own[0] = -1; // A put that came too early would be lost here.
        MPI_Win_post(subgroup(world, {window.previous}), 0, window);
        MPI_Win_start(subgroup(world, {window.next}), 0, window);
        MPI_Put(&round, 1, MPI_INT, window.next, window.at(window.next), 1, MPI_INT, window);
        MPI_Win_complete(window);
        if (round % 2 == 0)
            MPI_Win_wait(window);
        else
            for (int done = 0; !done;)
                MPI_Win_test(window, &done);
        CHECK(window.own[0] == round);
    }
}

TEST_CASE("an exposure epoch stays open until its origins have completed") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 1);
    const OwnedGroup world = group_of(MPI_COMM_WORLD);
    int done = 1;
    MPI_Win_post(world, 0, window);
    MPI_Win_start(world, 0, window);
    MPI_Win_test(window, &done);
    CHECK_FALSE(done);
    MPI_Win_complete(window);
    MPI_Win_wait(window);

    MPI_Win_post(MPI_GROUP_EMPTY, 0, window);
    MPI_Win_test(window, &done);
    CHECK(done);
}

TEST_CASE("an exclusive lock keeps out both writers and readers") {
    FOR_EACH_FLAVOR(flavor);
    constexpr int rounds = 40;
    const TestWindow<int> window(flavor, 1);
    for (int round = 0; round < rounds; ++round) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        const int count = fetch(window, 0);
        store(window, 0, -1);
        std::this_thread::yield();
        store(window, 0, count + 1);
        MPI_Win_unlock(0, window);

        MPI_Win_lock_all(0, window);
        CHECK(fetch(window, 0) > count);
        MPI_Win_unlock_all(window);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(window.own[0] == (window.rank == 0 ? rounds * window.size : 0));
}

TEST_CASE("lock_all keeps writers out of a rank that it has not touched yet") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 1);
    const int writer = window.size - 1;
    if (writer == 0)
        return;
    if (window.rank == 0)
        MPI_Win_lock_all(0, window);
    MPI_Barrier(MPI_COMM_WORLD);
    if (window.rank == 0) {
        std::this_thread::sleep_for(50ms);
        CHECK(fetch(window, writer) == 0);
        MPI_Win_unlock_all(window);
    } else if (window.rank == writer) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, writer, 0, window);
        store(window, writer, 1);
        MPI_Win_unlock(writer, window);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

TEST_CASE("lock_all does not deadlock with writers that lock ranks in ascending order") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 1);
    const int last = window.size - 1;
    for (int round = 0; round < 60 && last > 0; ++round) {
        if ((window.rank + round) % 2 == 0) {
            MPI_Win_lock_all(0, window);
            const int at_last = fetch(window, last);
            CHECK(fetch(window, 0) == at_last);
            MPI_Win_unlock_all(window);
            continue;
        }
        for (const int target : {0, last}) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
            store(window, target, round * window.size + window.rank);
        }
        MPI_Win_unlock(0, window);
        MPI_Win_unlock(last, window);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

TEST_CASE("all ranks can hold a shared lock at once") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 1);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    CHECK(fetch(window, 0) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_unlock(0, window);
}

TEST_CASE("ranks that poll under a lock do not starve the writer") {
    FOR_EACH_FLAVOR(flavor);
    const int poll_lock = GENERATE(MPI_LOCK_SHARED, MPI_LOCK_EXCLUSIVE);
    const TestWindow<int> window(flavor, 1);
    int seen = 0;
    for (int round = 0; seen == 0; ++round) {
        const bool writes = window.rank == window.size - 1 && round == 10;
        MPI_Win_lock(writes ? MPI_LOCK_EXCLUSIVE : poll_lock, 0, 0, window);
        if (writes)
            store(window, 0, 42);
        seen = fetch(window, 0);
        MPI_Win_unlock(0, window);
    }
    CHECK(seen == 42);
}

TEST_CASE("a rank that waits for a lock keeps its messages moving, and sleeps") {
    FOR_EACH_FLAVOR(flavor);
    if (size_of() < 2)
        return;
    const TestWindow<int> window(flavor, 1);
    const PrivateWorld world;
    std::vector<int> message(300'000, window.rank);
    if (window.rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Barrier(world);
    if (window.rank == 0) {
        MPI_Ssend(message.data(), static_cast<int>(message.size()), MPI_INT, 1, 0, world);
        std::this_thread::sleep_for(300ms);
        window.own[0] = 42;
        MPI_Win_unlock(0, window);
    } else if (window.rank == 1) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv(message.data(), static_cast<int>(message.size()), MPI_INT, 0, 0, world, &request);
        const std::clock_t before = std::clock();
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
        CHECK(std::clock() - before < CLOCKS_PER_SEC / 5);
        CHECK(fetch(window, 0) == 42);
        MPI_Win_unlock(0, window);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

TEST_CASE("a rank that polls its own memory with MPI_Win_sync sees a put arrive") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 1);
    const SharedEpoch epoch(window);
    if (window.rank == 0)
        store(window, window.next, 1);
    while (std::atomic_ref(window.own[0]) == 0)
        MPI_Win_sync(window);
    if (window.rank != 0)
        store(window, window.next, window.own[0] + 1);
    CHECK(window.own[0] == (window.rank == 0 ? window.size : window.rank));
}

TEST_CASE("on one host an allocated window needs no help from the target") {
    if (!is_on_one_host())
        return;
    const TestWindow<int> window(MPI_WIN_FLAVOR_ALLOCATE, 1);
    if (window.rank == 0) {
        while (std::atomic_ref(window.own[0]) != window.size - 1) // With no MPI call.
            std::this_thread::sleep_for(1ms);
        return;
    }
    const int one = 1;
    int old = -1;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Fetch_and_op(&one, &old, MPI_INT, 0, 0, MPI_SUM, window);
    MPI_Win_unlock(0, window);
    CHECK((old >= 0 && old < window.size - 1));
}

TEST_CASE("threads lock different targets of one window at the same time", "[.threads]") {
    FOR_EACH_FLAVOR(flavor);
    constexpr int rounds = 30;
    const TestWindow<int> window(flavor, 1);
    std::vector<std::jthread> threads;
    threads.reserve(window.size);
    for (int target = 0; target < window.size; ++target)
        threads.emplace_back([&, target] {
            for (int round = 0; round < rounds; ++round) {
                MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
                store(window, target, fetch(window, target) + 1);
                MPI_Win_unlock(target, window);
            }
        });
    threads.clear();
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(window.own[0] == rounds * window.size);
}

TEST_CASE("a thread that waits for a lock holds up no other thread's operations", "[.threads]") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 1);
    if (window.size < 3)
        return;
    // Rank 0 holds lock 2 and its other thread wants lock 1, while rank 1 holds lock 1 and wants lock 2.
    if (window.rank < 2)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2 - window.rank, 0, window);
    MPI_Barrier(MPI_COMM_WORLD);
    const auto pass_through = [&](int target) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
        MPI_Win_unlock(target, window);
    };
    if (window.rank == 0) {
        const std::jthread waiter(pass_through, 1);
        for (int round = 0; round < 200; ++round)
            store(window, 2, fetch(window, 2) + 1);
        MPI_Win_unlock(2, window);
    } else if (window.rank == 1) {
        pass_through(2);
        MPI_Win_unlock(1, window);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(window.own[0] == (window.rank == 2 ? 200 : 0));
}
