// Passive-target epochs at rank 0, which stays out of MPI while all other ranks are origins.
#include "progress/absence.hpp"
#include "rma/windows.hpp"

#include <numeric>

namespace {

constexpr int target = 0;

using Numbers = std::vector<int>;

Numbers counting_from(int first, int count) {
    Numbers numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

/// Returns what the target's part of the window holds afterwards, and elsewhere nothing.
template <typename Access>
Numbers access_without_target(const TestWindow<int>& window, const Access& access) {
    finish_without(window.rank == target, [&] {
        if (window.rank != target)
            access();
    });
    MPI_Barrier(MPI_COMM_WORLD);
    if (window.rank != target)
        return {};
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
    Numbers contents = window.contents();
    MPI_Win_unlock(target, window);
    return contents;
}

} // namespace

TEST_CASE("locks, puts and gets finish while the target is away", "[windows][restricted]") {
    FOR_EACH_FLAVOR(flavor);
    const int count = GENERATE(1, 100'000);
    const int stride = GENERATE(1, 2);
    CAPTURE(count, stride);
    const TestWindow<int> window(flavor, size_of() * count * stride);
    const OwnedType gapped = every_second(count, MPI_INT);
    const auto move = [&](auto function, int lock_type, Numbers& numbers) {
        MPI_Win_lock(lock_type, target, 0, window);
        function(numbers.data(), count, MPI_INT, target, window.at(target, MPI_Aint{window.rank} * count * stride),
                 stride == 1 ? count : 1, stride == 1 ? MPI_INT : MPI_Datatype{gapped}, window);
        MPI_Win_unlock(target, window);
    };
    const Numbers contents = access_without_target(window, [&] {
        Numbers written = counting_from(window.rank * count, count), read(count);
        move(MPI_Put, MPI_LOCK_EXCLUSIVE, written);
        move(MPI_Get, MPI_LOCK_SHARED, read);
        CHECK((read == written));
    });

    Numbers expected(contents.size());
    for (std::size_t index = count; index * stride < expected.size(); ++index)
        expected[index * stride] = static_cast<int>(index);
    CHECK((contents == expected));
}

TEST_CASE("an operation that the target takes in during a send of its own finishes while it is away", "[windows]") {
    constexpr int origin = 1;
    constexpr int sends = 40; // A rank that only sends polls now and then, but runs nothing that follows.
    const TestWindow<int> window(MPI_WIN_FLAVOR_CREATE, 1);
    const OwnedType gapped = every_second(2, MPI_INT);
    Numbers message(4);
    const int one = 1;
    int before = -1;

    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    for (int round = 0; round < 3; ++round) {
        meet();
        if (window.rank == origin)
            MPI_Fetch_and_op(&one, &before, MPI_INT, target, 0, MPI_SUM, window);
        meet();
        for (int send = 0; window.rank == target && send < sends; ++send)
            MPI_Send(message.data(), 1, gapped, origin, 0, MPI_COMM_WORLD);
        meet();
        if (window.rank == origin) {
            MPI_Win_flush(target, window);
            CHECK(before == round);
            for (int send = 0; send < sends; ++send)
                MPI_Recv(message.data(), 1, gapped, target, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
    meet();
    MPI_Win_unlock_all(window);
}

TEST_CASE("accumulates and their flushes finish while the target is away, and lose nothing", "[windows][restricted]") {
    FOR_EACH_FLAVOR(flavor);
    const int count = GENERATE(1, 20'000);
    CAPTURE(count);
    const TestWindow<int> window(flavor, count);
    const Numbers contents = access_without_target(window, [&] {
        const Numbers ones(count, 1);
        Numbers before(count);
        const MPI_Aint start = window.at(target);
        MPI_Win_lock_all(0, window);
        MPI_Accumulate(ones.data(), count, MPI_INT, target, start, count, MPI_INT, MPI_SUM, window);
        MPI_Win_flush(target, window);
        MPI_Get_accumulate(ones.data(), count, MPI_INT, before.data(), count, MPI_INT, target, start, count, MPI_INT,
                           MPI_SUM, window);
        MPI_Win_flush_local(target, window);
        CHECK(std::ranges::min(before) >= 1);
        MPI_Accumulate(ones.data(), count, MPI_INT, target, start, count, MPI_INT, MPI_SUM, window);
        MPI_Win_flush_all(window);
        MPI_Win_unlock_all(window);
    });
    CHECK((contents == Numbers(contents.size(), 3 * (window.size - 1))));
}

TEST_CASE("fetch-and-add and compare-and-swap finish while the target is away", "[windows][restricted]") {
    FOR_EACH_FLAVOR(flavor);
    constexpr int increments = 10;
    const TestWindow<int> window(flavor, 2);
    const Numbers contents = access_without_target(window, [&] {
        MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window);
        for (int swapped = 0, guess = 0; swapped < increments;) {
            const int next = guess + 1;
            int found = -1;
            MPI_Compare_and_swap(&next, &guess, &found, MPI_INT, target, window.at(target, 0), window);
            MPI_Win_flush(target, window);
            swapped += found == guess;
            guess = found == guess ? next : found;
        }
        for (int added = 0; added < increments; ++added) {
            const int one = 1;
            int found = -1;
            MPI_Fetch_and_op(&one, &found, MPI_INT, target, window.at(target, 1), MPI_SUM, window);
            MPI_Win_flush(target, window);
            CHECK(found >= added);
        }
        MPI_Win_unlock(target, window);
    });
    CHECK(contents == Numbers(contents.size(), increments * (window.size - 1)));
}

TEST_CASE("an exclusive lock passes from origin to origin while the target is away", "[windows][restricted]") {
    FOR_EACH_FLAVOR(flavor);
    constexpr int increments = 10;
    const TestWindow<int> window(flavor, 1);
    const Numbers contents = access_without_target(window, [&] {
        for (int round = 0; round < increments; ++round) {
            int value = -1;
            MPI_Request request = MPI_REQUEST_NULL;
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
            MPI_Rget(&value, 1, MPI_INT, target, window.at(target), 1, MPI_INT, window, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            MPI_Rput(&++value, 1, MPI_INT, target, window.at(target), 1, MPI_INT, window, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            MPI_Win_unlock(target, window);
        }
    });
    CHECK(contents == Numbers(contents.size(), increments * (window.size - 1)));
}
