/// Rounds, messages and bytes grow as docs/collectives.md says, up to 4,096 simulated ranks.
#include "coll/collectives.hpp"
#include "coll/simulation.hpp"
#include "comm/members.hpp"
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
    Cost reduce_scatter(Count piece = 1) const {
        return with(for_all(piece), piece, [&](const Team& team, Buffer input, Buffer result) {
            return coll::reduce_scatter(team, cut(input), result, predefined_op(MPI_SUM));
        });
    }
    Cost gather(Count piece = 1) const {
        return with(piece, for_all(piece),
                    [&](const Team& team, Buffer own, Buffer all) { return coll::gather(team, own, cut(all), root); });
    }
    Cost scatter(Count piece = 1) const {
        return with(for_all(piece), piece,
                    [&](const Team& team, Buffer all, Buffer own) { return coll::scatter(team, cut(all), own, root); });
    }
    Cost allgatherv(Count piece = 1) const {
        return with(piece, for_all(piece),
                    [&](const Team& team, Buffer own, Buffer all) { return coll::allgatherv(team, own, cut(all)); });
    }
    Cost alltoall(Count piece = 1) const {
        return with(for_all(piece), for_all(piece), [&](const Team& team, Buffer outgoing, Buffer incoming) {
            return coll::alltoall(team, cut(outgoing), cut(incoming));
        });
    }
    Cost alltoall_in_place(Count piece) const {
        return with(0, for_all(piece),
                    [&](const Team& team, Buffer, Buffer all) { return coll::alltoall_in_place(team, cut(all)); });
    }

    Cost split() const {
        std::vector<Membership> results(machine_.size());
        return machine_.run([&](const Team& team) {
            return split_members(team, {ContextId{}, team.rank() / 8, 0}, {}, results[team.rank()]);
        });
    }

private:
    Count for_all(Count piece) const { return piece * machine_.size(); }
    Partition cut(const Buffer& all) const { return Partition::evenly(all, machine_.size()); }

    /// Only the traffic matters here, so all ranks share the same two arrays.
    Cost with(Count input_count, Count result_count,
              const std::function<Task(const Team&, Buffer, Buffer)>& start) const {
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
    check("allgatherv", costs.allgatherv(), most_messages, most_messages / levels * word * size);
    check("split", costs.split(), most_messages, most_messages / levels * word * size * 2);
}

void check_relays(int size) {
    const Cost cost = Costs(Machine::one_host(size)).alltoall();
    REQUIRE(cost.rounds == levels_of(size));
    REQUIRE(cost.messages == levels_of(size));
    REQUIRE(cost.bytes == levels_of(size) * word * size / 2);
}

TEST_CASE("an alltoall of tiny blocks takes a logarithmic number of messages") {
    check_relays(GENERATE(16, 256));
}

TEST_CASE("an alltoall of tiny blocks among 4,096 ranks takes twelve messages", "[.slow]") {
    check_relays(4096);
}

void check_long_vectors(int size) {
    const Count count = 32768;
    const int levels = levels_of(size);
    const int factor = std::has_single_bit<unsigned>(size) ? 2 : 4;
    const Machine machine = Machine::one_host(size);
    const Costs costs(machine);
    CAPTURE(size);
    const auto check = [&](const char* name, const Cost& cost, int messages) {
        INFO(name);
        REQUIRE(cost.bytes <= factor * count * word);
        REQUIRE(cost.rounds <= 2 * levels);
        REQUIRE(cost.messages <= messages);
    };
    const int in_gather = count * word / size > 1024 ? size - 1 : levels;
    check("bcast", costs.bcast(count), factor * levels);
    check("reduce", costs.reduce(count), factor / 2 * levels + in_gather);
    check("allreduce", costs.allreduce(count), factor * levels);
}

TEST_CASE("the bytes of long collectives do not grow with the number of ranks") {
    check_long_vectors(GENERATE(8, 100, 512));
}

TEST_CASE("the bytes of long collectives among 4,096 ranks are no more than among eight", "[.slow]") {
    check_long_vectors(4096);
}

void check_one_message_each(const Cost& cost, int size, Count piece, int rounds) {
    CAPTURE(size, piece);
    REQUIRE(cost.rounds == rounds);
    REQUIRE(cost.messages == size - 1);
    REQUIRE(cost.bytes == (size - 1) * piece * word);
}

TEST_CASE("long blocks take a ring or a pairwise exchange") {
    const int size = GENERATE(5, 32);
    const Count piece = 8192;
    const Machine machine = Machine::one_host(size);
    const Costs costs(machine);
    check_one_message_each(costs.allgatherv(piece), size, piece, size - 1);
    check_one_message_each(costs.reduce_scatter(piece), size, piece, size - 1);
    check_one_message_each(costs.alltoall_in_place(piece), size, piece, size);
}

TEST_CASE("blocks above 1 KiB are sent directly, in an alltoall to 64 ranks at a time") {
    const int size = GENERATE(20, 256);
    const Count piece = 129;
    const Machine machine = Machine::one_host(size);
    const Costs costs(machine);
    check_one_message_each(costs.gather(piece), size, piece, 1);
    check_one_message_each(costs.scatter(piece), size, piece, 1);
    check_one_message_each(costs.alltoall(piece), size, piece, (size + 63) / 64);
}

TEST_CASE("on an oversubscribed host the linear algorithms need just two rounds") {
    const Machine machine = Machine::one_host(GENERATE(32, 500), true);
    const Costs costs(machine);
    REQUIRE(costs.barrier().rounds == 2);
    REQUIRE(costs.allreduce(1).rounds == 2);
    REQUIRE(costs.split().rounds == 2);
    REQUIRE(costs.bcast(1).rounds == 1);
}

TEST_CASE("on an oversubscribed host an alltoall goes through one rank only if that has little to do") {
    const auto rounds = [](int size, Count count) {
        return Costs(Machine::one_host(size, true)).alltoall(count).rounds;
    };
    REQUIRE(rounds(16, 1) == 2);
    REQUIRE(rounds(64, 32) == 2);
    REQUIRE(rounds(15, 1) == 1);
    REQUIRE(rounds(65, 1) == 1);
    REQUIRE(rounds(32, 33) == 1);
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
