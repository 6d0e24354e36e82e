/// Times the group algebra on a job of 2^24 simulated processes and on a tenth of that, and counts the memory that
/// each result keeps. Every result is checked.
///
/// Usage: group_benchmark [PROCESSES]
#include "group/algebra.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string_view>
#include <vector>

using namespace cohort;

namespace {

struct Measurement {
    std::string_view name;
    double microseconds;
    std::size_t bytes;
};

std::size_t bytes_in_use() {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/// Repeats a quick operation until the clock can resolve it. `is_right` judges its result.
template <typename Operation, typename Check>
Measurement measure(std::string_view name, Operation operation, Check is_right) {
    using Clock = std::chrono::steady_clock;
    const std::size_t before = bytes_in_use();
    const Clock::time_point start = Clock::now();
    const auto result = operation();
    std::chrono::duration<double, std::micro> time = Clock::now() - start;
    const std::size_t bytes = std::max(bytes_in_use(), before) - before;
    if (!is_right(result)) {
        fmt::print(stderr, "group_benchmark: wrong result of: {}\n", name);
        std::exit(EXIT_FAILURE);
    }

    if (time.count() < 100) {
        constexpr int repeats = 1000;
        const Clock::time_point restart = Clock::now();
        for (int repeat = 0; repeat < repeats; ++repeat)
            operation();
        time = (Clock::now() - restart) / double{repeats};
    }
    return {name, time.count(), bytes};
}

auto has_size(std::int64_t size) {
    return [size](const Group& group) { return group.size() == size; };
}

auto equals(int expected) {
    return [expected](int value) { return value == expected; };
}

std::vector<Measurement> measure_all(int size) {
    const Group world = Group::range(ProcessId{0}, size);
    const std::array even_ranks{RankRange{0, size - 1, 2}};
    const Group even = include(world, even_ranks);
    const Group thirds = include(world, std::array{RankRange{0, size - 1, 3}});
    const Group lower = Group::range(ProcessId{0}, size / 2);
    const Group reversed = include(world, std::array{RankRange{size - 1, 0, -1}});
    const int odd = size - even.size();
    const int sixths = (size + 5) / 6;

    std::vector<int> permutation(static_cast<std::size_t>(size));
    std::iota(permutation.begin(), permutation.end(), 0);
    std::shuffle(permutation.begin(), permutation.end(), std::mt19937(1));
    const std::span<const int> some = std::span(permutation).first(permutation.size() / 2);
    const Group shuffled = include(world, permutation);
    const Group half = include(world, some);
    const auto translate_all = [&] {
        int right = 0;
        for (int rank = 0; rank < size; ++rank)
            right += translate(world, permutation[static_cast<std::size_t>(rank)], shuffled) == rank;
        return right;
    };

    // clang-format off
    return {
        measure("regular: range_incl", [&] { return include(world, even_ranks); }, has_size(size - odd)),
        measure("regular: range_excl", [&] { return exclude(world, even_ranks); }, has_size(odd)),
        measure("regular: excl of rank 0", [&] { return exclude(world, std::array{0}); }, has_size(size - 1)),
        measure("regular: union", [&] { return union_of(lower, world); }, has_size(size)),
        measure("regular: intersection", [&] { return intersection(even, thirds); }, has_size(sixths)),
        measure("regular: difference", [&] { return difference(world, even); }, has_size(odd)),
        measure("regular: compare", [&] { return compare(world, reversed); }, equals(MPI_SIMILAR)),
        measure("regular: translate one rank", [&] { return translate(thirds, 2, even); }, equals(3)),
        measure("shuffled: incl", [&] { return include(world, permutation); }, has_size(size)),
        measure("shuffled: excl", [&] { return exclude(world, some); }, has_size(size - half.size())),
        measure("shuffled: translate every rank", translate_all, equals(size)),
        measure("shuffled: union", [&] { return union_of(half, shuffled); }, has_size(size)),
        measure("shuffled: intersection", [&] { return intersection(shuffled, half); }, has_size(half.size())),
        measure("shuffled: difference", [&] { return difference(shuffled, even); }, has_size(odd)),
        measure("shuffled: compare", [&] { return compare(world, shuffled); }, equals(MPI_SIMILAR)),
    };
    // clang-format on
}

} // namespace

int main(int argc, char** argv) {
    constexpr long fewest = 100;
    constexpr long most = 1 << 28;
    char* rest = nullptr;
    const long size = argc > 1 ? std::strtol(argv[1], &rest, 10) : 1 << 24;
    if (argc > 2 || (rest && *rest) || size < fewest || size > most) {
        fmt::print(stderr, "usage: group_benchmark [PROCESSES], with {} to {} processes\n", fewest, most);
        return EXIT_FAILURE;
    }

    const std::vector<Measurement> small = measure_all(static_cast<int>(size / 10));
    const std::vector<Measurement> large = measure_all(static_cast<int>(size));
    fmt::print("{:32}{:>28}{:>28}\n", "processes", size / 10, size);
    fmt::print("{:32}{:>14}{:>14}{:>14}{:>14}{:>14}\n", "", "microseconds", "bytes kept", "microseconds", "bytes kept",
               "time growth");
    for (std::size_t row = 0; row < large.size(); ++row)
        fmt::print("{:32}{:14.2f}{:14}{:14.2f}{:14}{:13.1f}x\n", large[row].name, small[row].microseconds,
                   small[row].bytes, large[row].microseconds, large[row].bytes,
                   large[row].microseconds / small[row].microseconds);
}
