#include "rma/windows.hpp"

#include <array>
#include <complex>
#include <cstring>
#include <thread>

namespace {

/// One element, either side of the limit for data inside an operation's header message, a long message, several chunks.
#define FOR_EACH_COUNT(count)                                                                                          \
    const int count = GENERATE(1, 122, 123, 5'000, 70'001);                                                            \
    CAPTURE(count)

/// All ranks add one to the elements of rank 0, `misalignment` bytes in: by turns to all at once, and to a single one.
template <typename T>
void check_that_no_addition_is_lost(int flavor, MPI_Datatype type, int misalignment) {
    CAPTURE(sizeof(T), misalignment);
    constexpr int count = 67;
    constexpr int rounds = 3 * count;
    const TestWindow<T> window(flavor, count + 1);
    const std::vector<T> ones(count, T(1));
    {
        const SharedEpoch epoch(window);
        for (int round = 0; round < rounds; ++round) {
            T old{};
            MPI_Accumulate(ones.data(), count, type, 0, window.at(0) + misalignment, count, type, MPI_SUM, window);
            MPI_Fetch_and_op(ones.data(), &old, type, 0, window.at(0, round % count) + misalignment, MPI_SUM, window);
            MPI_Win_flush_local(0, window);
        }
    }
    if (window.rank == 0) {
        std::vector<T> sums(count);
        std::memcpy(sums.data(), reinterpret_cast<char*>(window.own.data()) + misalignment, count * sizeof(T));
        const int sum = window.size * (rounds + rounds / count);
        CHECK(sums == std::vector<T>(count, static_cast<T>(sum)));
    }
}

/// Each rank applies every operation to elements of its own at the next rank, singly and together.
template <typename T>
void check_every_operation(int flavor, MPI_Datatype type) {
    CAPTURE(sizeof(T), std::is_signed_v<T>);
    const std::vector<T> start{5, 0, static_cast<T>(-3), 12};
    const std::vector<T> operands{static_cast<T>(-2), 7, 6, 0};
    const TestWindow<T> window(flavor, 4);
    const SharedEpoch epoch(window);
    const int to = window.next;
    for (MPI_Op op : {MPI_MIN, MPI_MAX, MPI_SUM, MPI_PROD, MPI_LOR, MPI_LAND, MPI_LXOR, MPI_BOR, MPI_BAND, MPI_BXOR}) {
        std::vector<T> expected = start;
        MPI_Reduce_local(operands.data(), expected.data(), 4, type, op);
        std::vector<T> old(4), singly(4), together(4);
        MPI_Accumulate(start.data(), 4, type, to, window.at(to), 4, type, MPI_REPLACE, window);
        for (int index = 0; index < 4; ++index)
            MPI_Fetch_and_op(&operands[index], &old[index], type, to, window.at(to, index), op, window);
        MPI_Get_accumulate(start.data(), 4, type, singly.data(), 4, type, to, window.at(to), 4, type, MPI_REPLACE,
                           window);
        MPI_Accumulate(operands.data(), 4, type, to, window.at(to), 4, type, op, window);
        MPI_Get_accumulate(nullptr, 0, type, together.data(), 4, type, to, window.at(to), 4, type, MPI_NO_OP, window);
        MPI_Win_flush(to, window);
        CHECK((old == start && singly == expected && together == expected));
    }
}

} // namespace

TEST_CASE("every operation on integers gives what a local reduction does") {
    FOR_EACH_FLAVOR(flavor);
    check_every_operation<int>(flavor, MPI_INT);
    check_every_operation<unsigned>(flavor, MPI_UNSIGNED);
    check_every_operation<long>(flavor, MPI_LONG);
    check_every_operation<unsigned long>(flavor, MPI_UNSIGNED_LONG);
}

TEST_CASE("puts and gets move data of any length between any layouts") {
    FOR_EACH_FLAVOR(flavor);
    FOR_EACH_COUNT(count);
    const TestWindow<int> window(flavor, 2 * count);
    const OwnedType strided = every_second(count, MPI_INT);
    const std::vector<int> sent = numbers_from(window.rank + 1, count);
    std::vector<int> fetched(std::size_t{2} * count, -1);

    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    MPI_Put(sent.data(), count, MPI_INT, window.next, window.at(window.next), 1, strided, window);
    MPI_Win_fence(0, window);
    CHECK(window.contents() == with_gaps(numbers_from(window.previous + 1, count), 0));
    MPI_Get(fetched.data(), 1, strided, window.next, window.at(window.next), 1, strided, window);
    MPI_Win_fence(0, window);
    CHECK(fetched == with_gaps(sent, -1));
    MPI_Put(fetched.data(), 1, strided, window.next, window.at(window.next, count), count, MPI_INT, window);
    MPI_Win_fence(0, window);
    fetched.assign(count, -1);
    MPI_Get(fetched.data(), count, MPI_INT, window.next, window.at(window.next, count), count, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    CHECK(fetched == sent);
}

TEST_CASE("the accumulates of one origin take effect in order, whatever their lengths and layouts") {
    FOR_EACH_FLAVOR(flavor);
    FOR_EACH_COUNT(count);
    const TestWindow<int> window(flavor, 2 * count);
    const OwnedType strided = every_second(count, MPI_INT);
    const std::vector<int> first = numbers_from(1, count);
    const std::vector<int> threes = with_gaps(std::vector(count, 3), -1);
    const int seven = 7;
    std::vector<int> before(std::size_t{2} * count, -1);
    std::vector<int> after(count);
    {
        const SharedEpoch epoch(window);
        const int to = window.next;
        MPI_Accumulate(first.data(), count, MPI_INT, to, window.at(to), 1, strided, MPI_REPLACE, window);
        MPI_Accumulate(&seven, 1, MPI_INT, to, window.at(to), 1, MPI_INT, MPI_SUM, window);
        MPI_Get_accumulate(threes.data(), 1, strided, before.data(), 1, strided, to, window.at(to), 1, strided,
                           MPI_PROD, window);
        MPI_Get_accumulate(nullptr, 0, MPI_DATATYPE_NULL, after.data(), count, MPI_INT, to, window.at(to), 1, strided,
                           MPI_NO_OP, window);
    }
    std::vector<int> expected = first;
    expected[0] += seven;
    CHECK(before == with_gaps(expected, -1));
    for (int& value : expected)
        value *= 3;
    CHECK(after == expected);
    CHECK(window.contents() == with_gaps(expected, 0));
}

TEST_CASE("long and short accumulates from all ranks are atomic with respect to each other") {
    FOR_EACH_FLAVOR(flavor);
    check_that_no_addition_is_lost<unsigned char>(flavor, MPI_UNSIGNED_CHAR, 1);
    check_that_no_addition_is_lost<int>(flavor, MPI_INT, 4);
    check_that_no_addition_is_lost<long>(flavor, MPI_LONG, 3);
    check_that_no_addition_is_lost<double>(flavor, MPI_DOUBLE, 0);
    check_that_no_addition_is_lost<std::complex<double>>(flavor, MPI_C_DOUBLE_COMPLEX, 0);
}

TEST_CASE("fetch-and-add and compare-and-swap hand out each number once") {
    FOR_EACH_FLAVOR(flavor);
    constexpr int draws = 50;
    const TestWindow<int> window(flavor, 2);
    std::vector<int> added(std::size_t{draws} * window.size);
    std::vector<int> swapped(std::size_t{draws} * window.size);
    {
        const SharedEpoch epoch(window);
        const int one = 1;
        for (int draw = window.rank * draws; draw < (window.rank + 1) * draws; ++draw) {
            MPI_Fetch_and_op(&one, &added[draw], MPI_INT, 0, window.at(0, 0), MPI_SUM, window);
            for (int expected = -1; expected != swapped[draw]; MPI_Win_flush(0, window)) {
                expected = swapped[draw];
                const int successor = expected + 1;
                swapped[draw] = -1;
                MPI_Compare_and_swap(&successor, &expected, &swapped[draw], MPI_INT, 0, window.at(0, 1), window);
                MPI_Win_flush_local(0, window);
            }
        }
    }
    for (std::vector<int>* drawn : {&added, &swapped}) {
        MPI_Allgather(MPI_IN_PLACE, draws, MPI_INT, drawn->data(), draws, MPI_INT, MPI_COMM_WORLD);
        std::ranges::sort(*drawn);
        CHECK(*drawn == numbers_from(0, draws * window.size));
    }
}

TEST_CASE("pairs with padding are accumulated whole") {
    FOR_EACH_FLAVOR(flavor);
    struct Pair {
        double value;
        int index;
        bool operator==(const Pair&) const = default;
    };
    constexpr int count = 25'000; // Neither a batch nor a chunk is a multiple of a pair's size.
    const TestWindow<Pair> window(flavor, count);
    const std::vector<Pair> offers(count, {window.rank + 0.5, window.rank});
    {
        const SharedEpoch epoch(window);
        MPI_Accumulate(offers.data(), count, MPI_DOUBLE_INT, 0, window.at(0), count, MPI_DOUBLE_INT, MPI_MAXLOC,
                       window);
    }
    const Pair expected = window.rank == 0 ? Pair{window.size - 0.5, window.size - 1} : Pair{};
    CHECK(std::ranges::count(window.own, expected) == count);
}

TEST_CASE("a request completes its operation at the origin, even after its datatype has been freed") {
    FOR_EACH_FLAVOR(flavor);
    constexpr int count = 20'000;
    const TestWindow<int> window(flavor, 2 * count);
    const SharedEpoch epoch(window);
    const int to = window.next;
    std::vector<int> data = numbers_from(1, count);
    MPI_Request request = MPI_REQUEST_NULL;

    MPI_Rput(data.data(), count, MPI_INT, to, window.at(to), 1, every_second(count, MPI_INT), window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    data.assign(count, 10);
    MPI_Win_flush(to, window);
    MPI_Raccumulate(data.data(), count, MPI_INT, to, window.at(to), 1, every_second(count, MPI_INT), MPI_SUM, window,
                    &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    data.assign(count, 0);
    std::vector<int> old(std::size_t{2} * count, -1);
    MPI_Rget_accumulate(data.data(), count, MPI_INT, old.data(), 1, every_second(count, MPI_INT), to, window.at(to), 1,
                        every_second(count, MPI_INT), MPI_MAX, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(old == with_gaps(numbers_from(11, count), -1));
    MPI_Rget(data.data(), count, MPI_INT, to, window.at(to), 1, every_second(count, MPI_INT), window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(data == numbers_from(11, count));
}

TEST_CASE("a burst of thousands of operations completes with one flush") {
    FOR_EACH_FLAVOR(flavor);
    constexpr int count = 3000;
    const TestWindow<int> window(flavor, 1);
    std::vector<int> fetched(count, -1);
    const int one = 1;
    const SharedEpoch epoch(window);
    for (int& old : fetched)
        MPI_Fetch_and_op(&one, &old, MPI_INT, window.next, window.at(window.next), MPI_SUM, window);
    MPI_Win_flush_all(window);
    CHECK(fetched == numbers_from(0, count));
}

TEST_CASE("an origin buffer may be shorter than the target's, or empty, and the target may be MPI_PROC_NULL") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 4);
    const std::vector<int> data{1, 2};
    int untouched = 9;
    {
        const SharedEpoch epoch(window);
        const int to = window.next;
        MPI_Put(data.data(), 1, MPI_INT, to, window.at(to, 0), 2, MPI_INT, window);
        MPI_Accumulate(&data[1], 1, MPI_INT, to, window.at(to, 2), 2, MPI_INT, MPI_SUM, window);
        MPI_Put(nullptr, 0, MPI_INT, to, window.at(to, 99), 0, MPI_INT, window);
        MPI_Get(&untouched, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    }
    CHECK(window.contents() == std::vector{1, 0, 2, 0});
    CHECK(untouched == 9);
}

TEST_CASE("the large-count forms put, get and accumulate as the others do") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 2);
    const int to = window.next;
    const std::array data{1, 20};
    std::array<int, 4> seen{};
    {
        const SharedEpoch epoch(window);
        std::array<MPI_Request, 4> requests{};
        MPI_Put_c(&data.front(), 1, MPI_INT, to, window.at(to, 0), 1, MPI_INT, window);
        MPI_Rput_c(&data.back(), 1, MPI_INT, to, window.at(to, 1), 1, MPI_INT, window, &requests.front());
        MPI_Win_flush(to, window);
        MPI_Get_c(&seen.front(), 1, MPI_INT, to, window.at(to, 0), 1, MPI_INT, window);
        MPI_Rget_c(&seen[1], 1, MPI_INT, to, window.at(to, 1), 1, MPI_INT, window, &requests[1]);
        MPI_Win_flush(to, window);
        const MPI_Aint start = window.at(to);
        MPI_Accumulate_c(data.data(), 2, MPI_INT, to, start, 2, MPI_INT, MPI_SUM, window);
        MPI_Raccumulate_c(data.data(), 2, MPI_INT, to, start, 2, MPI_INT, MPI_SUM, window, &requests[2]);
        MPI_Get_accumulate_c(data.data(), 1, MPI_INT, &seen[2], 1, MPI_INT, to, start, 1, MPI_INT, MPI_SUM, window);
        MPI_Rget_accumulate_c(data.data(), 1, MPI_INT, &seen[3], 1, MPI_INT, to, start, 1, MPI_INT, MPI_SUM, window,
                              &requests[3]);
        MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    }
    CHECK(seen == std::array{1, 20, 3, 4});
    CHECK(window.contents() == std::vector{5, 60});
}

TEST_CASE("threads share an epoch", "[.threads]") {
    FOR_EACH_FLAVOR(flavor);
    constexpr int thread_count = 3;
    constexpr int rounds = 100;
    const TestWindow<long double> window(flavor, 1);
    {
        const SharedEpoch epoch(window);
        std::vector<std::jthread> threads;
        threads.reserve(thread_count);
        for (int thread = 0; thread < thread_count; ++thread)
            threads.emplace_back([&] {
                const long double one = 1;
                for (int round = 0; round < rounds * window.size; ++round) {
                    const int to = round % window.size;
                    long double old = 0;
                    MPI_Fetch_and_op(&one, &old, MPI_LONG_DOUBLE, to, window.at(to), MPI_SUM, window);
                    MPI_Win_flush(to, window);
                }
            });
    }
    CHECK(window.own[0] == thread_count * rounds * window.size);
}

TEST_CASE("an accumulate of nothing takes any predefined operation with any datatype") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<char> window(flavor, 1);
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    const SharedEpoch epoch(window);
    const int next = window.next;
    const MPI_Aint place = window.at(next);
    std::array<MPI_Request, 2> requests{};
    CHECK(MPI_Accumulate(nullptr, 0, MPI_BYTE, next, place, 0, MPI_BYTE, MPI_SUM, window) == MPI_SUCCESS);
    CHECK(MPI_Accumulate(nullptr, 0, MPI_BYTE, next, place, 1, MPI_BYTE, MPI_MAXLOC, window) == MPI_SUCCESS);
    CHECK(MPI_Get_accumulate(nullptr, 0, MPI_BYTE, nullptr, 0, MPI_BYTE, next, place, 0, MPI_BYTE, MPI_SUM, window) ==
          MPI_SUCCESS);
    MPI_Raccumulate(nullptr, 0, MPI_FLOAT, next, place, 0, MPI_FLOAT, MPI_BOR, window, requests.data());
    MPI_Rget_accumulate(nullptr, 0, MPI_BYTE, nullptr, 0, MPI_BYTE, next, place, 0, MPI_BYTE, MPI_SUM, window,
                        &requests[1]);
    CHECK(MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE) == MPI_SUCCESS);
    CHECK(class_of(MPI_Accumulate("x", 1, MPI_BYTE, next, place, 1, MPI_BYTE, MPI_SUM, window)) == MPI_ERR_OP);
}
