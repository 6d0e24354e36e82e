/// Rounds, messages and bytes grow as docs/collectives.md says, up to 4,096 simulated ranks.
#include "coll/collectives.hpp"
#include "coll/simulation.hpp"
#include "comm/exchange.hpp"
#include "support/catch.hpp"

#include <bit>

namespace cohort::simulation {
namespace {

constexpr Count word = 8;
constexpr int root = 1;

int levels_of(int size) {
    return std::bit_width(static_cast<unsigned>(size - 1));
}

/// Runs one collective on a machine. Where no count is given, each rank has one word for each that it talks to.
class Costs {
public:
    explicit Costs(const Machine& machine) : machine_(machine) {}

    Cost barrier() const { return machine_.run(coll::barrier); }
    Cost bcast(Count count) const {
        return with(count, count, [](const Team& team, Buffer data, Buffer) { return coll::bcast(team, data, root); });
    }
    Cost reduce(Count count) const {
        return with(count, count, [](const Team& team, Buffer input, Buffer result) {
            return coll::reduce(team, input, result, predefined_op(MPI_SUM), root);
        });
    }
    Cost allreduce(Count count) const {
        return with(count, count, [](const Team& team, Buffer input, Buffer result) {
            return coll::allreduce(team, input, result, predefined_op(MPI_SUM));
        });
    }
    Cost scan() const {
        return with(1, 1, [](const Team& team, Buffer input, Buffer result) {
            return coll::scan(team, input, result, predefined_op(MPI_SUM), coll::Prefix::inclusive);
        });
    }
    Cost reduce_scatter() const {
        return with(machine_.size(), 1, [](const Team& team, Buffer input, Buffer result) {
            return coll::reduce_scatter(team, each_one(input), result, predefined_op(MPI_SUM));
        });
    }
    Cost gather() const {
        return with(1, machine_.size(), [](const Team& team, Buffer own, Buffer all) {
            return coll::gather(team, own, each_one(all), root);
        });
    }
    Cost scatter() const {
        return with(machine_.size(), 1, [](const Team& team, Buffer all, Buffer own) {
            return coll::scatter(team, each_one(all), own, root);
        });
    }
    Cost alltoall() const {
        return with(machine_.size(), machine_.size(), [](const Team& team, Buffer outgoing, Buffer incoming) {
            return coll::alltoall(team, each_one(outgoing), each_one(incoming));
        });
    }

    /// The one exchange of MPI_Comm_split, in which each rank tells all others its context, colour and key.
    Cost split() const {
        using Choice = std::array<std::int64_t, 2>;
        std::vector<std::vector<Choice>> choices(machine_.size());
        const Cost cost = machine_.run([&](const Team& team) {
            return gather_into(choices[team.rank()], team, Choice{team.rank(), -team.rank()});
        });
        for (int rank = 0; rank < machine_.size(); ++rank)
            REQUIRE((choices[rank][rank][0] == rank && choices[rank][0][0] == 0 && choices[0][rank][1] == -rank));
        return cost;
    }

private:
    static Partition each_one(const Buffer& all) { return Partition::repeating(all.slice(0, 1)); }

    /// Only the traffic matters here, so all ranks share the same two arrays.
    Cost with(Count input_count, Count result_count, Task (*start)(const Team&, Buffer, Buffer)) const {
        Numbers input(input_count);
        Numbers result(result_count);
        return machine_.run([&](const Team& team) { return start(team, input.buffer(), result.buffer()); });
    }

    const Machine& machine_;
};

TEST_CASE("short collectives take a logarithmic number of rounds") {
    const int size = GENERATE(64, 1000, 4096);
    const int levels = levels_of(size);
    const int most_messages = std::has_single_bit<unsigned>(size) ? levels : 2 * levels;
    const Machine machine = Machine::one_host(size);
    const Costs costs(machine);
    CAPTURE(size);

    const auto check = [&](const char* name, const Cost& cost, int messages, Count bytes) {
        INFO(name);
        REQUIRE(cost.rounds <= levels);
        REQUIRE(cost.rounds >= levels - 1);
        REQUIRE(cost.messages <= messages);
        REQUIRE(cost.bytes <= bytes);
    };
    check("barrier", costs.barrier(), levels, 0);
    check("bcast", costs.bcast(1), levels, levels * word);
    check("reduce", costs.reduce(1), levels, levels * word);
    check("allreduce", costs.allreduce(1), most_messages, most_messages * word);
    check("scan", costs.scan(), most_messages, most_messages * word);
    check("gather", costs.gather(), levels, size * word);
    check("scatter", costs.scatter(), levels, size * word);
    check("reduce_scatter", costs.reduce_scatter(), most_messages, most_messages / levels * word * size);
    check("split", costs.split(), most_messages, most_messages / levels * word * size * 2);
}

void check_relays(int size) {
    const Cost cost = Costs(Machine::one_host(size)).alltoall();
    REQUIRE(cost.rounds == levels_of(size));
    REQUIRE(cost.messages == levels_of(size));
    REQUIRE(cost.bytes == levels_of(size) * word * size / 2);
}

TEST_CASE("an alltoall of tiny pieces takes a logarithmic number of messages") {
    check_relays(GENERATE(16, 256));
}

TEST_CASE("an alltoall of tiny pieces among 4,096 ranks takes twelve messages", "[.slow]") {
    check_relays(4096);
}

TEST_CASE("the bytes of long collectives do not grow with the number of ranks") {
    const int size = GENERATE(8, 100, 512);
    const Count count = 32768;
    const Count most_bytes = (std::has_single_bit<unsigned>(size) ? 2 : 4) * count * word;
    const Machine machine = Machine::one_host(size);
    const Costs costs(machine);
    CAPTURE(size);
    for (const Cost& cost : {costs.bcast(count), costs.reduce(count), costs.allreduce(count)}) {
        REQUIRE(cost.bytes <= most_bytes);
        REQUIRE(cost.rounds <= 2 * levels_of(size));
    }
}

TEST_CASE("ranks that take turns on the processors need just two rounds") {
    const Machine machine = Machine::one_host(GENERATE(32, 500), true);
    const Costs costs(machine);
    REQUIRE(costs.barrier().rounds == 2);
    REQUIRE(costs.allreduce(1).rounds == 2);
    REQUIRE(costs.split().rounds == 2);
    REQUIRE(costs.bcast(1).rounds == 1);
    REQUIRE(Costs(Machine::one_host(32, true)).alltoall().rounds == 1);
}

TEST_CASE("two ranks need one message each") {
    const Machine machine = Machine::one_host(2);
    const Costs costs(machine);
    for (const Cost& cost : {costs.barrier(), costs.bcast(1), costs.allreduce(1), costs.split(), costs.alltoall()})
        REQUIRE((cost.rounds == 1 && cost.messages == 1));
}

void check_once_per_host(const Machine& machine, int hosts) {
    const Costs costs(machine);
    const int levels = levels_of(hosts);
    const int most_messages = std::has_single_bit<unsigned>(hosts) ? levels : 2 * levels;
    INFO(machine.name);

    const auto check = [&](const char* name, const Cost& cost, Count bytes) {
        INFO(name);
        REQUIRE(cost.network_messages >= 1);
        REQUIRE(cost.network_messages <= most_messages);
        REQUIRE(cost.network_bytes <= bytes);
        REQUIRE(cost.rounds <= 2 * levels_of(machine.size()) + 2);
    };
    check("barrier", costs.barrier(), 0);
    check("bcast", costs.bcast(1), levels * word);
    check("reduce", costs.reduce(1), word);
    check("allreduce", costs.allreduce(1), most_messages * word);
    check("gather", costs.gather(), machine.size() * word);
    check("scatter", costs.scatter(), machine.size() * word);
    check("split", costs.split(), most_messages / levels * word * machine.size() * 2);
}

TEST_CASE("a host sends no more over the network than one rank would") {
    check_once_per_host(Machine::in_blocks(1024, 64), 16);
    check_once_per_host(Machine::round_robin(500, 13), 13);
    check_once_per_host(Machine::in_blocks(200, 17), 12);
}

TEST_CASE("64 hosts of 64 ranks send no more over the network than 64 ranks would", "[.slow]") {
    check_once_per_host(Machine::in_blocks(4096, 64), 64);
    check_once_per_host(Machine::round_robin(4096, 64), 64);
}

TEST_CASE("scans, reduce_scatter, long allreduce and short alltoall cross the network by host too") {
    const Machine machine = Machine::in_blocks(128, 16);
    const Costs costs(machine);
    REQUIRE(costs.scan().network_messages == 3);
    REQUIRE(costs.reduce_scatter().network_messages == 3);
    REQUIRE(costs.allreduce(8192).network_bytes <= 2 * word * 8192);
    REQUIRE(costs.alltoall().network_messages == 7);
}

} // namespace
} // namespace cohort::simulation
