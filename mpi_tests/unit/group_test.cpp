#include "base/error.hpp"
#include "group/algebra.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <climits>
#include <numeric>
#include <random>
#include <vector>

using namespace cohort;

namespace {

/// A group as the standard describes it: a list of distinct ids.
using Model = std::vector<int>;
using Ranges = std::vector<RankRange>;

constexpr int rounds = 1500;

int size_of(const Model& model) {
    return static_cast<int>(model.size());
}

int position(const Model& model, int value) {
    const auto found = std::find(model.begin(), model.end(), value);
    return found == model.end() ? MPI_UNDEFINED : static_cast<int>(found - model.begin());
}

Model filter(Model model, const Model& other, bool keep_common) {
    std::erase_if(model, [&](int id) { return (position(other, id) != MPI_UNDEFINED) != keep_common; });
    return model;
}

Model pick(const Model& model, const Model& ranks) {
    Model picked;
    for (const int rank : ranks)
        picked.push_back(model.at(rank));
    return picked;
}

Model expand(const Ranges& ranges) {
    Model ranks;
    for (const auto [first, last, stride] : ranges)
        for (int rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride)
            ranks.push_back(rank);
    return ranks;
}

Model sorted(Model model) {
    std::sort(model.begin(), model.end());
    return model;
}

Group group_of(const Model& model) {
    std::vector<ProcessId> members;
    for (const int id : model)
        members.push_back(ProcessId{id});
    return Group::of(members);
}

/// Checks the members, both directions of the map, and that a table exists only where it must.
void check_is(const Group& group, const Model& model) {
    Model members;
    bool ranks_are_found = true;
    bool evenly_spaced = true;
    for (int rank = 0; rank < group.size(); ++rank) {
        members.push_back(number(group[rank]));
        ranks_are_found &= group.rank_of(group[rank]) == rank;
        evenly_spaced &= rank < 2 || members[rank] - members[rank - 1] == members[1] - members[0];
    }
    REQUIRE(members == model);
    REQUIRE(ranks_are_found);
    REQUIRE(group.is_regular() == evenly_spaced);
}

class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}

    int between(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }

    Model distinct_below(int limit) {
        Model values(limit);
        std::iota(values.begin(), values.end(), 0);
        std::shuffle(values.begin(), values.end(), engine_);
        values.resize(between(0, limit));
        return values;
    }

    RankRange range_below(int limit) {
        const int first = between(0, limit - 1);
        const int last = between(0, limit - 1);
        return {first, last, (first <= last ? 1 : -1) * between(1, 6)};
    }

    /// Tiny groups find the corner cases; large ones need more progressions than are compared pair by pair.
    Model group() {
        const int limit = between(0, 1) == 0 ? between(1, 8) : between(9, 150);
        return between(0, 2) == 0 ? distinct_below(limit) : expand({range_below(limit)});
    }

private:
    std::mt19937 engine_;
};

template <typename Operation>
Error error_of(Operation operation) {
    try {
        operation();
    } catch (const Error& error) {
        return error;
    }
    return {MPI_SUCCESS, ""};
}

} // namespace

TEST_CASE("union, intersection, difference, compare and translate agree with a list model") {
    Random random(1);
    for (int round = 0; round < rounds; ++round) {
        const Model one = random.group();
        const Model other = round % 8 == 0 ? sorted(one) : random.group();
        CAPTURE(one, other);
        const Group first = group_of(one);
        const Group second = group_of(other);

        Model both = one;
        for (const int id : filter(other, one, false))
            both.push_back(id);
        check_is(union_of(first, second), both);
        check_is(intersection(first, second), filter(one, other, true));
        check_is(difference(first, second), filter(one, other, false));

        const int unordered = sorted(one) == sorted(other) ? MPI_SIMILAR : MPI_UNEQUAL;
        REQUIRE(compare(first, second) == (one == other ? MPI_IDENT : unordered));

        Model translated;
        Model expected;
        for (int rank = 0; rank < first.size(); ++rank) {
            translated.push_back(translate(first, rank, second));
            expected.push_back(position(other, one[rank]));
        }
        REQUIRE(translated == expected);
    }
}

TEST_CASE("including and excluding ranks agree with a list model") {
    Random random(2);
    for (int round = 0; round < rounds; ++round) {
        const Model model = random.group();
        const Model ranks = random.distinct_below(size_of(model));
        CAPTURE(model, ranks);
        check_is(include(group_of(model), ranks), pick(model, ranks));
        check_is(exclude(group_of(model), ranks), filter(model, pick(model, ranks), false));
    }
}

TEST_CASE("including and excluding ranges agree with a list model, and refuse ranges that overlap") {
    Random random(3);
    for (int round = 0; round < 2 * rounds; ++round) {
        const Model model = random.group();
        if (model.empty())
            continue;
        Ranges ranges(random.between(0, 3));
        for (RankRange& range : ranges)
            range = random.range_below(size_of(model));
        const Model ranks = expand(ranges);
        CAPTURE(model, ranks);
        const Group group = group_of(model);

        if (const Model order = sorted(ranks); std::adjacent_find(order.begin(), order.end()) != order.end()) {
            REQUIRE(error_of([&] { include(group, ranges); }).error_class == MPI_ERR_RANK);
            REQUIRE(error_of([&] { exclude(group, ranges); }).error_class == MPI_ERR_RANK);
        } else {
            check_is(include(group, ranges), pick(model, ranks));
            check_is(exclude(group, ranges), filter(model, pick(model, ranks), false));
        }
    }
}

TEST_CASE("regular results of the largest possible group need no table") {
    const Group all = Group::range(ProcessId{0}, INT_MAX);
    constexpr int last = INT_MAX - 1;
    const Group even = include(all, Ranges{{0, last, 2}});
    const Group thirds = include(all, Ranges{{last, 0, -3}});

    CHECK(difference(all, even) == Group::range(ProcessId{1}, INT_MAX / 2, 2));
    CHECK(intersection(thirds, even) == Group::range(ProcessId{last}, last / 6 + 1, -6));
    CHECK(exclude(all, Ranges{{0, last, 3}, {1, last, 3}}) == Group::range(ProcessId{2}, INT_MAX / 3, 3));
    CHECK(exclude(all, Model{last, 0}) == Group::range(ProcessId{1}, INT_MAX - 2));
    CHECK(union_of(Group::range(ProcessId{0}, 1 << 30), all) == all);
    CHECK(compare(all, include(all, Ranges{{last, 0, -1}})) == MPI_SIMILAR);
    CHECK(translate(thirds, 2, even) == (last - 6) / 2);
    check_is(intersection(include(all, Ranges{{0, last, 46'337}}), include(all, Ranges{{0, last, 46'327}})),
             {0, 46'337 * 46'327});
}

TEST_CASE("a bad rank or range is named in the error") {
    const Group group = Group::range(ProcessId{10}, 400);
    Model squares;
    for (int root = 0; root < 200; ++root)
        squares.push_back(root * root % 397);

    CHECK(error_of([&] { include(group, Model{400}); }).message ==
          "rank 400 is not in the group, which has ranks 0-399");
    CHECK(error_of([&] { exclude(Group(), Model{0}); }).message == "rank 0 is not in the group, which is empty");
    CHECK(error_of([&] { include(group, Model{3, 3}); }).message ==
          "rank 3 is named twice, but the ranks must be distinct");
    CHECK(error_of([&] { include(group, squares); }).error_class == MPI_ERR_RANK);
    CHECK(error_of([&] { translate(group, -7, group); }).error_class == MPI_ERR_RANK);
    CHECK(error_of([&] { include(group, Ranges{{1, 5, 0}}); }).message == "the range from 1 to 5 has a stride of 0");
    CHECK(error_of([&] { exclude(group, Ranges{{5, 1, 2}}); }).message ==
          "a stride of 2 does not lead from rank 5 to rank 1");
    CHECK(error_of([&] { include(group, Ranges{{INT_MIN, INT_MAX, 1}}); }).error_class == MPI_ERR_RANK);
    check_is(include(group, Ranges{{1, 450, 300}}), {11, 311});
}
