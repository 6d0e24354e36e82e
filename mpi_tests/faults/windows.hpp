/// Scenarios of failures for windows.
#pragma once

#include "faults/job.hpp"

#include <array>
#include <vector>

#include <sys/mman.h>

/// The victim dies with an exclusive lock on one survivor and a shared lock on another.
template <bool is_allocated>
void windows(const Job& job) {
    std::array<int, 2> own{};
    std::array<MPI_Win, 3> all{};
    for (MPI_Win& window : all) {
        int* memory = nullptr;
        if (is_allocated)
            MPI_Win_allocate(sizeof own, sizeof(int), MPI_INFO_NULL, job.comm, static_cast<void*>(&memory), &window);
        else
            MPI_Win_create(own.data(), sizeof own, sizeof(int), MPI_INFO_NULL, job.comm, &window);
        MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    }
    auto& [locked, fenced, posted] = all;
    int value = 7;
    MPI_Win_fence(0, fenced);
    if (job.rank == job.victim) {
        for (const int index : {0, 1}) {
            MPI_Win_lock(index == 0 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, job.survivor(index), 0, locked);
            MPI_Put(&value, 1, MPI_INT, job.survivor(index), 0, 1, MPI_INT, locked);
            MPI_Win_flush(job.survivor(index), locked);
        }
    }
    job.lose_victim();

    const auto read_from = [&](int target) {
        value = 0;
        if (!succeeds(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, locked)))
            return false;
        const bool has_started = succeeds(MPI_Get(&value, 1, MPI_INT, target, 0, 1, MPI_INT, locked));
        return succeeds(MPI_Win_unlock(target, locked)) && has_started;
    };
    require(!read_from(job.survivor(0)), "what the victim was writing under its lock passes for whole");
    require(!read_from(job.survivor(1)) || value == 7, "a get has a wrong result");
    job.await_failures();
    require(!read_from(job.victim), "a get from the victim has succeeded");
    require(read_from(job.survivor(2)), "a lock that the victim did not hold has failed");

    expect(MPI_Win_fence(0, fenced), MPIX_ERR_PROC_FAILED);
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Win_get_group(posted, &group);
    const bool has_posted = succeeds(MPI_Win_post(group, 0, posted));
    if (succeeds(MPI_Win_start(group, 0, posted)))
        succeeds(MPI_Win_complete(posted));
    if (has_posted)
        expect(MPI_Win_wait(posted), MPIX_ERR_PROC_FAILED);
    MPI_Group_free(&group);
    for (MPI_Win& window : all) {
        succeeds(MPI_Win_free(&window));
        require(window == MPI_WIN_NULL, "a window was not freed");
    }
    expect(MPI_Win_create(own.data(), sizeof own, 1, MPI_INFO_NULL, job.comm, &locked), MPIX_ERR_PROC_FAILED);
    job.go_on();
}

/// Each survivor leaves a lock of its own open, meets the victim's, and frees the window at once.
inline void open_epochs(const Job& job) {
    int own = 0;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create(&own, sizeof own, sizeof own, MPI_INFO_NULL, job.comm, &window);
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    const bool is_victim = job.rank == job.victim;
    const int target = job.survivor(is_victim ? 0 : 1);
    MPI_Win_lock(is_victim ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, target, 0, window);
    MPI_Accumulate(&job.rank, 1, MPI_INT, target, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_flush(target, window);
    job.lose_victim();

    expect(MPI_Win_lock(MPI_LOCK_SHARED, job.survivor(0), 0, window), MPIX_ERR_PROC_FAILED);
    succeeds(MPI_Win_free(&window));
    require(window == MPI_WIN_NULL, "a window was not freed");
    job.go_on();
}

/// The victim dies in the middle of a put to attached memory. The target can still detach it and attach other memory.
inline void dynamic_window(const Job& job) {
    constexpr int count = 10'000;
    std::vector<int> first(count, 1), second(count, 2);
    const int target = job.survivor(0);
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create_dynamic(MPI_INFO_NULL, job.comm, &window);
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    MPI_Win_attach(window, first.data(), count * sizeof(int));
    std::array<MPI_Aint, 2> addresses{};
    MPI_Get_address(first.data(), addresses.data());
    MPI_Get_address(second.data(), &addresses[1]);
    MPI_Bcast(addresses.data(), 2, MPI_AINT, target, job.comm);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    job.meet();

    if (job.rank == job.victim) {
        MPI_Datatype gapped = MPI_DATATYPE_NULL; // So the library reads the data, and not the kernel.
        MPI_Type_vector(count, 1, 2, MPI_INT, &gapped);
        MPI_Type_commit(&gapped);
        void* const missing = mmap(nullptr, 2 * sizeof(int) * count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        std::signal(SIGSEGV, [](int) { std::raise(SIGKILL); });
        MPI_Put(missing, 1, gapped, target, addresses[0], count, MPI_INT, window);
        MPI_Win_flush(target, window);
    }
    require(job.rank != job.victim, "the victim has survived");
    job.await_failures();
    expect(MPI_Win_detach(window, first.data()), MPI_SUCCESS);
    expect(MPI_Win_attach(window, second.data(), count * sizeof(int)), MPI_SUCCESS);
    job.meet();

    expect(MPI_Get(first.data(), count, MPI_INT, target, addresses[1], count, MPI_INT, window), MPI_SUCCESS);
    expect(MPI_Win_flush(target, window), MPI_SUCCESS);
    require(first == second, "a get has a wrong result");
    job.meet();
    succeeds(MPI_Win_free(&window));
    job.go_on();
}
