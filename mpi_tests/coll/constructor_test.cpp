/// The constructors of communicators on simulated machines: their results, and how their costs grow.
#include "coll/simulation.hpp"
#include "comm/members.hpp"
#include "comm/topology.hpp"
#include "registry/tunables.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <random>

namespace cohort::simulation {
namespace {

/// Has the constructors take a machine of any size for a large one.
struct AsIfLarge {
    ~AsIfLarge() { tunables.constructor_scalable_ranks = usual; }
    Count usual = std::exchange(tunables.constructor_scalable_ranks, 2);
};

Count levels_of(int size) {
    return std::bit_width(static_cast<unsigned>(size - 1));
}

using OfRank = std::function<int(int rank)>;

/// Checks every rank's result against the definition.
Cost split(const Machine& machine, const OfRank& color_of, const OfRank& key_of) {
    std::vector<Membership> results(machine.size());
    Group all;
    const Cost cost = machine.run([&](const Team& team) {
        const int rank = team.rank();
        all = team.members().processes;
        return split_members(team, {Machine::context_of(rank), color_of(rank), key_of(rank)}, {}, results[rank]);
    });

    std::map<int, std::vector<std::pair<int, int>>> expected;
    for (int rank = 0; rank < machine.size(); ++rank)
        if (color_of(rank) != MPI_UNDEFINED)
            expected[color_of(rank)].emplace_back(key_of(rank), rank);
    for (auto& [color, members] : expected)
        std::ranges::sort(members);
    int wrong = 0;
    for (int rank = 0; rank < machine.size(); ++rank) {
        const Membership& result = results[rank];
        const auto& members = expected[color_of(rank)];
        REQUIRE(result.size() == std::ssize(members));
        wrong += !members.empty() && members.at(result.rank).second != rank;
        for (int index = 0; index < result.size(); ++index)
            wrong += result.processes[index] != all[members[index].second] ||
                     result.contexts[index] != Machine::context_of(members[index].second);
    }
    REQUIRE(wrong == 0);
    return cost;
}

Cost duplicate(const Machine& machine, const std::function<ContextId(int rank)>& id_of) {
    std::vector<Membership> results(machine.size());
    const Cost cost = machine.run(
        [&](const Team& team) { return exchange_context_ids(team, id_of(team.rank()), results[team.rank()]); });
    for (int rank = 0; rank < machine.size(); ++rank) {
        const int other = (7 * rank + 3) % machine.size();
        REQUIRE((results[rank].rank == rank && results[rank].contexts[other] == id_of(other)));
    }
    return cost;
}

/// Each rank is given the edges of another, which go to its neighbours on a torus.
Cost distribute_torus(const Machine& machine, int row) {
    const int size = machine.size();
    const std::vector<int> steps{1, size - 1, row, size - row};
    std::vector<std::vector<Edge>> edges(size);
    std::vector<Ref<DistributedGraph>> graphs(size);
    const Cost cost = machine.run([&](const Team& team) {
        const int source = size - 1 - team.rank();
        for (const int step : steps)
            edges[team.rank()].push_back({source, (source + step) % size, step});
        graphs[team.rank()] = make<DistributedGraph>(true);
        return graphs[team.rank()]->distribute_edges(team, edges[team.rank()]);
    });
    for (int rank = 0; rank < size; ++rank) {
        const DistributedGraph& graph = *graphs[rank];
        REQUIRE((graph.destination_weights == steps && graph.sources.size() == steps.size()));
        for (std::size_t index = 0; index < steps.size(); ++index)
            REQUIRE((graph.destinations[index] == (rank + steps[index]) % size &&
                     (graph.sources[index] + graph.source_weights[index]) % size == rank));
    }
    return cost;
}

TEST_CASE("the scalable constructors give what the definitions say") {
    const AsIfLarge large;
    const int size = GENERATE(2, 3, 7, 13, 64, 100);
    const Machine machine = GENERATE(true, false) ? Machine::one_host(size) : Machine::round_robin(size, 3);
    std::minstd_rand random(size);
    for (const int colors : {1, 2, 5, 1000}) {
        std::vector<int> numbers(size);
        std::ranges::generate(numbers, [&] { return static_cast<int>(random() % 100'000); });
        split(
            machine, [&](int rank) { return numbers[rank] % 7 == 0 ? MPI_UNDEFINED : numbers[rank] % colors; },
            [&](int rank) { return numbers[rank] / 1000 % 9 - 4; });
    }
    duplicate(machine, Machine::context_of);
    duplicate(machine, [](int) { return ContextId{~std::uint64_t{1}}; });
    distribute_torus(machine, 1);
}

void check_costs_on_square(int row) {
    const AsIfLarge large;
    const Machine machine = Machine::one_host(row * row);
    const Count levels = levels_of(machine.size());
    const auto check = [&](const char* name, const Cost& cost, Count rounds, Count bytes, Count memory) {
        INFO(fmt::format("{}: {} rounds, {} messages, {} bytes, {} of memory", name, cost.rounds, cost.messages,
                         cost.bytes, cost.memory));
        CHECK((cost.rounds <= rounds && cost.bytes <= bytes && cost.memory <= memory));
    };
    constexpr Count frames = 4096; // Of the coroutines, and the simulator's own.
    const OfRank reversed = [](int rank) { return -rank; };
    for (const auto& [name, color_of] : {std::pair<const char*, OfRank>{"rows", [=](int rank) { return rank / row; }},
                                         {"columns", [=](int rank) { return rank % row; }}})
        check(name, split(machine, color_of, reversed), 4 * levels + levels_of(row) + 1, 40 * levels * row,
              frames + Count{40} * row);
    check("dup", duplicate(machine, [](int) { return ContextId{8}; }), levels, 16 * levels, frames);
    check("graph", distribute_torus(machine, row), 2 * levels, 1024 * levels, frames);
}

TEST_CASE("the costs of a constructor grow with the new communicator and the logarithm of its parent") {
    check_costs_on_square(32);
}

TEST_CASE("so do those among 65,536 ranks", "[.slow]") {
    check_costs_on_square(256);
}

} // namespace
} // namespace cohort::simulation
