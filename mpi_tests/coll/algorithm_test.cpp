/// Every algorithm gives the right result, on simulated machines of awkward sizes and layouts.
#include "coll/collectives.hpp"
#include "coll/simulation.hpp"
#include "datatype/constructors.hpp"
#include "support/catch.hpp"

#include <bit>
#include <set>

namespace cohort::simulation {
namespace {

using Values = std::vector<std::uint64_t>;

struct Case {
    const Machine& machine;
    int size;
    Count count;
    bool in_place;
    bool has_gaps; ///< On every rank in a reduction, and otherwise on every other.
    int root;

    std::vector<Numbers> arrays(Count length, bool same_type = false) const {
        std::vector<Numbers> all;
        all.reserve(size);
        for (int rank = 0; rank < size; ++rank)
            all.emplace_back(length, has_gaps && (same_type || rank % 2 == 0));
        return all;
    }
};

std::vector<Machine> machines_of(int size) {
    return {Machine::one_host(size), Machine::one_host(size, true), Machine::in_blocks(size, 2),
            Machine::round_robin(size, 3),
            Machine("on ever larger hosts", size, [](unsigned rank) { return 9 - std::bit_width(rank); }, true)};
}

/// Tiny data on many sizes, and longer data on fewer: just past each of the limits where the algorithms change.
void for_each_case(Count long_count, const std::function<void(const Case&)>& check) {
    struct Plan {
        std::vector<int> sizes;
        std::vector<Count> counts;
    };
    const std::vector<Plan> plans{{{1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 16, 19}, {0, 1, 3}}, {{2, 3, 6}, {2051}}};
    unsigned turn = 0;
    const auto run = [&](const Machine& machine, Count count, bool in_place) {
        ++turn;
        const Case test{machine,  machine.size(), count,
                        in_place, turn % 3 == 0,  static_cast<int>(turn % machine.size())};
        INFO(machine.name);
        CAPTURE(test.count, test.in_place, test.has_gaps, test.root);
        check(test);
    };
    for (const Plan& plan : plans)
        for (const int size : plan.sizes)
            for (const Machine& machine : machines_of(size))
                for (const Count count : plan.counts)
                    for (const bool in_place : {false, true})
                        run(machine, count, in_place);
    for (const bool in_place : {false, true})
        for (const Machine& machine :
             {Machine::one_host(2), Machine::one_host(5), Machine::one_host(5, true), Machine::in_blocks(3, 2)})
            run(machine, long_count, in_place);
}

constexpr Count ring_count = 8200;

std::uint64_t value_of(int rank, Count index) {
    return (static_cast<std::uint64_t>(rank) * 1000003 + static_cast<std::uint64_t>(index) + 1) * 0x9e3779b97f4a7c15 |
           std::uint64_t{1} << 32;
}

Values values_of(int rank, Count count, Count first = 0) {
    Values values(count);
    for (Count index = 0; index < count; ++index)
        values[index] = value_of(rank, first + index);
    return values;
}

void append(Values& values, const Values& more) {
    values.insert(values.end(), more.begin(), more.end());
}

/// The first `count` values of each rank, one after another.
Values values_of_all(int size, Count count) {
    Values values;
    for (int rank = 0; rank < size; ++rank)
        append(values, values_of(rank, count));
    return values;
}

Buffer filled(const Buffer& buffer, const Values& values) {
    copy(bytes_at(values.data(), std::ssize(values) * 8), buffer);
    return buffer;
}

Partition pieces_of(Numbers& numbers, Count count) {
    return Partition::repeating(numbers.buffer().slice(0, count));
}

/// A number stands for the function x -> high * x + low. Composing those is associative, but not commutative.
std::uint64_t compose(std::uint64_t outer, std::uint64_t inner) {
    return (outer >> 32) * (inner >> 32) << 32 | static_cast<std::uint32_t>((outer >> 32) * inner + outer);
}

class Composition final : public Op {
public:
    Composition() : Op(+[](void*, void*, int*, MPI_Datatype*) {}, false) {}

private:
    void call_user(const Buffer& in, const Buffer& in_out) const override {
        const Count stride = in.type->extent() / 8;
        auto* right = static_cast<std::uint64_t*>(in_out.base);
        for (Count index = 0; index < in.count * stride; index += stride)
            right[index] = compose(static_cast<const std::uint64_t*>(in.base)[index], right[index]);
    }
};

const Op& operation(bool commutative) {
    static const Composition composition;
    if (commutative)
        return predefined_op(MPI_SUM);
    return composition;
}

/// The result of the first `ranks` ranks.
Values reduced(bool commutative, int ranks, Count count, Count first = 0) {
    Values result = values_of(0, count, first);
    for (int rank = 1; rank < ranks; ++rank)
        for (Count index = 0; index < count; ++index)
            result[index] = commutative ? result[index] + value_of(rank, first + index)
                                        : compose(result[index], value_of(rank, first + index));
    return result;
}

/// Gives each rank its values as input, in its result if the case is in place, and returns all the results.
std::vector<Numbers> run_reduction(const Case& test, Count count,
                                   const std::function<Task(const Team&, Buffer input, Buffer result)>& start) {
    std::vector<Numbers> inputs = test.arrays(count, true);
    std::vector<Numbers> results = test.arrays(count, true);
    test.machine.run([&](const Team& team) {
        Numbers& input = (test.in_place ? results : inputs)[team.rank()];
        return start(team, filled(input.buffer(), values_of(team.rank(), count)), results[team.rank()].buffer());
    });
    for (int rank = 0; rank < test.size && !test.in_place; ++rank)
        REQUIRE((inputs[rank] == values_of(rank, count)));
    return results;
}

TEST_CASE("nobody leaves a barrier before the last has entered") {
    for (int size = 2; size <= 17; ++size) {
        for (const Machine& machine : machines_of(size)) {
            INFO(machine.name);
            bool has_entered = false;
            int early = 0;
            const int straggler = size * 2 / 3;
            const auto pass = [&](Team team) -> Task {
                for (int delay = 0; delay < 20 && team.rank() == straggler; ++delay)
                    co_await team.exchange_empty(straggler, straggler);
                has_entered |= team.rank() == straggler;
                co_await coll::barrier(team);
                early += has_entered ? 0 : 1;
            };
            machine.run(pass);
            REQUIRE(early == 0);
        }
    }
}

TEST_CASE("bcast gives everybody the root's data") {
    for_each_case(33001, [](const Case& test) {
        std::vector<Numbers> data = test.arrays(test.count);
        const Values expected = values_of(test.root, test.count);
        filled(data[test.root].buffer(), expected);
        test.machine.run([&](const Team& team) { return coll::bcast(team, data[team.rank()].buffer(), test.root); });
        for (const Numbers& numbers : data)
            REQUIRE((numbers == expected));
    });
}

TEST_CASE("a rank whose buffer is too short in a bcast gets an error, and blocks no other") {
    const Machine machine = Machine::one_host(8);
    std::vector<Numbers> data(8, Numbers(4));
    const auto start = [&](const Team& team) {
        return coll::bcast(team, data[team.rank()].buffer().slice(0, team.rank() == 4 ? 2 : 4), 0);
    };
    REQUIRE_THROWS_AS(machine.run(start), Error);
}

TEST_CASE("a long bcast in which the root sends too little is an error, whichever piece falls short") {
    constexpr Count bytes = 256 * 1024;
    const Count excess = GENERATE(1, 3, 256 * 1024);
    const int root = GENERATE(0, 5);
    std::vector<std::vector<std::byte>> data(8, std::vector<std::byte>(bytes + excess));
    const auto start = [&](const Team& team) {
        return coll::bcast(team, bytes_at(data[team.rank()].data(), bytes + (team.rank() == root ? 0 : excess)), root);
    };
    REQUIRE_THROWS_WITH(Machine::one_host(8).run(start), "fewer bytes have arrived than the arguments here ask for");
}

TEST_CASE("a rank whose count in a segmented bcast differs from the root's is told so") {
    constexpr Count segment = 512 * 1024;
    const auto [sent, wanted] = GENERATE_COPY(table<Count, Count>(
        {{100'000, 600'000}, {segment, 2 * segment}, {segment + 1, 3 * segment}, {segment + 1, segment}}));
    std::vector<std::vector<std::byte>> data(3, std::vector<std::byte>(3 * segment));
    const auto start = [&, sent = sent, wanted = wanted](const Team& team) {
        return coll::bcast(team, bytes_at(data[team.rank()].data(), team.rank() == 1 ? wanted : sent), 0);
    };
    if (sent < wanted)
        REQUIRE_THROWS_WITH(Machine::one_host(3, true).run(start),
                            fmt::format("the root sent {} bytes, but the arguments here ask for {}", sent, wanted));
    else
        REQUIRE_THROWS_AS(Machine::one_host(3, true).run(start), Error);
}

TEST_CASE("gather orders the blocks by rank, and scatter distributes them") {
    for_each_case(ring_count, [](const Case& test) {
        std::vector<Numbers> own = test.arrays(test.count);
        Numbers all(test.size * test.count, test.has_gaps);
        const auto pieces = [&](const Team& team) {
            return team.rank() == test.root ? pieces_of(all, test.count) : Partition::repeating(no_data());
        };
        const auto mine = [&](const Team& team) {
            return test.in_place && team.rank() == test.root ? pieces(team)[test.root] : own[team.rank()].buffer();
        };
        test.machine.run([&](const Team& team) {
            return coll::gather(team, filled(mine(team), values_of(team.rank(), test.count)), pieces(team), test.root);
        });
        REQUIRE((all == values_of_all(test.size, test.count)));

        own = test.arrays(test.count);
        test.machine.run([&](const Team& team) { return coll::scatter(team, pieces(team), mine(team), test.root); });
        for (int rank = 0; rank < test.size; ++rank)
            REQUIRE(((test.in_place && rank == test.root) || own[rank] == values_of(rank, test.count)));
    });
}

TEST_CASE("allgather gives everybody all the pieces") {
    for_each_case(ring_count, [](const Case& test) {
        std::vector<Numbers> own = test.arrays(test.count);
        std::vector<Numbers> all = test.arrays(test.size * test.count);
        test.machine.run([&](const Team& team) {
            const Partition pieces = pieces_of(all[team.rank()], test.count);
            const Buffer mine = test.in_place ? pieces[team.rank()] : own[team.rank()].buffer();
            return coll::allgather(team, filled(mine, values_of(team.rank(), test.count)), pieces);
        });
        const Values expected = values_of_all(test.size, test.count);
        for (const Numbers& numbers : all)
            REQUIRE((numbers == expected));
    });
}

TEST_CASE("allgatherv takes blocks of any lengths, in any order") {
    for_each_case(2 * ring_count, [](const Case& test) {
        const auto count_of = [&](int rank) { return (rank + 1) % 3 * test.count; };
        // Every third rank keeps the blocks in reverse.
        const auto owner_at = [&](int place, int keeper) { return keeper % 3 == 1 ? test.size - 1 - place : place; };
        std::vector<Values> expected(test.size);
        for (int keeper = 0; keeper < test.size; ++keeper)
            for (int place = 0; place < test.size; ++place)
                append(expected[keeper], values_of(owner_at(place, keeper), count_of(owner_at(place, keeper))));

        std::vector<Numbers> own = test.arrays(2 * test.count);
        std::vector<Numbers> all = test.arrays(std::ssize(expected[0]));
        std::vector<std::vector<Buffer>> tables(test.size, std::vector<Buffer>(test.size));
        test.machine.run([&](const Team& team) {
            const int rank = team.rank();
            for (Count place = 0, start = 0; place < test.size; start += count_of(owner_at(place++, rank)))
                tables[rank][owner_at(place, rank)] = all[rank].buffer().slice(start, count_of(owner_at(place, rank)));
            const Buffer mine = test.in_place ? tables[rank][rank] : own[rank].buffer().slice(0, count_of(rank));
            return coll::allgatherv(team, filled(mine, values_of(rank, count_of(rank))), Blocks(tables[rank].data()));
        });
        for (int rank = 0; rank < test.size; ++rank)
            REQUIRE((all[rank] == expected[rank]));
    });
}

void check_alltoall(const Case& test) {
    const Count total = test.size * test.count;
    std::vector<Numbers> outgoing = test.arrays(total);
    std::vector<Numbers> incoming = test.arrays(total);
    test.machine.run([&](const Team& team) {
        const int rank = team.rank();
        filled((test.in_place ? incoming : outgoing)[rank].buffer(), values_of(rank, total));
        if (test.in_place)
            return coll::alltoall_in_place(team, pieces_of(incoming[rank], test.count));
        return coll::alltoall(team, pieces_of(outgoing[rank], test.count), pieces_of(incoming[rank], test.count));
    });
    for (int rank = 0; rank < test.size; ++rank) {
        Values expected;
        for (int sender = 0; sender < test.size; ++sender)
            append(expected, values_of(sender, test.count, rank * test.count));
        REQUIRE((incoming[rank] == expected));
    }
}

TEST_CASE("alltoall transposes") {
    for_each_case(ring_count, check_alltoall);
    check_alltoall({Machine::one_host(67), 67, 33, false, false, 0}); // More ranks than one window holds.
}

TEST_CASE("reduce and allreduce combine in rank order") {
    const bool commutative = GENERATE(true, false);
    const Op& op = operation(commutative);
    for_each_case(5 * 32768 + 3, [&](const Case& test) {
        const Values expected = reduced(commutative, test.size, test.count);
        const auto reduce = [&](const Team& team, Buffer input, Buffer result) {
            return coll::reduce(team, input, team.rank() == test.root ? result : no_data(), op, test.root);
        };
        REQUIRE((run_reduction(test, test.count, reduce)[test.root] == expected));
        const auto allreduce = [&](const Team& team, Buffer input, Buffer result) {
            return coll::allreduce(team, input, result, op);
        };
        for (const Numbers& result : run_reduction(test, test.count, allreduce))
            REQUIRE((result == expected));
    });
}

TEST_CASE("reduce_scatter gives each rank its piece of the result") {
    const bool commutative = GENERATE(true, false);
    const Op& op = operation(commutative);
    for_each_case(ring_count, [&](const Case& test) {
        std::vector<Count> starts{0};
        for (int rank = 0; rank < test.size; ++rank)
            starts.push_back(starts.back() + (rank + 1) % 3 * test.count);
        auto results = run_reduction(test, starts.back(), [&](const Team& team, Buffer input, Buffer result) {
            const Partition pieces = Partition::in_units(input.slice(0, 1), starts.data());
            return test.in_place ? coll::reduce_scatter_in_place(team, pieces, op)
                                 : coll::reduce_scatter(team, pieces, result.slice(0, pieces[team.rank()].count), op);
        });
        for (int rank = 0; rank < test.size; ++rank) {
            Numbers piece(starts[rank + 1] - starts[rank]);
            copy(results[rank].buffer().slice(0, piece.buffer().count), piece.buffer());
            REQUIRE((piece == reduced(commutative, test.size, piece.buffer().count, starts[rank])));
        }
    });
}

TEST_CASE("inclusive and exclusive scans give each rank its prefix") {
    const coll::Prefix prefix = GENERATE(coll::Prefix::inclusive, coll::Prefix::exclusive);
    for_each_case(33001, [&](const Case& test) {
        const auto results = run_reduction(test, test.count, [&](const Team& team, Buffer input, Buffer result) {
            return coll::scan(team, input, result, operation(false), prefix);
        });
        const Values before = test.in_place ? values_of(0, test.count) : Values(test.count, Numbers::untouched);
        for (int rank = 0; rank < test.size; ++rank) {
            const int ranks = prefix == coll::Prefix::inclusive ? rank + 1 : rank;
            REQUIRE((results[rank] == (ranks > 0 ? reduced(false, ranks, test.count) : before)));
        }
    });
}

TEST_CASE("reductions work on the columns of a matrix, whose elements interleave") {
    struct Shape {
        Count rows;
        Count columns;
    };
    const auto shape = GENERATE(Shape{2, 1}, Shape{3, 7}, Shape{3000, 1}, Shape{15'000, 3});
    const Count cells = shape.rows * shape.columns;
    const Ref<Datatype> column =
        make_resized(*make_vector(shape.rows, 1, 8 * shape.columns, predefined_type(MPI_UINT64_T)), 0, 8);
    const Op& sum = operation(true);

    for (const Machine& machine : machines_of(GENERATE(3, 5))) {
        CAPTURE(machine.name, shape.rows, shape.columns);
        const Case test{machine, machine.size(), cells, false, false, 0};
        const auto results_of = [&](const auto& start) {
            return run_reduction(test, cells, [&](const Team& team, Buffer input, Buffer result) {
                return start(team, Buffer{input.base, shape.columns, column.get()},
                             Buffer{result.base, shape.columns, column.get()});
            });
        };
        const auto reduce = [&](const Team& team, Buffer in, Buffer out) {
            return coll::reduce(team, in, out, sum, 1);
        };
        const auto allreduce = [&](const Team& team, Buffer in, Buffer out) {
            return coll::allreduce(team, in, out, sum);
        };
        const auto scan = [&](const Team& team, Buffer in, Buffer out) {
            return coll::scan(team, in, out, sum, coll::Prefix::inclusive);
        };
        std::vector<Count> starts(test.size + 1, shape.columns);
        starts[0] = 0;
        starts[1] = shape.columns * 2 / 3;
        const auto in_uneven_pieces = [&](Team team, Buffer in, Buffer out) -> Task {
            const Partition pieces = Partition::in_units(out.slice(0, 1), starts.data());
            co_await coll::reduce_scatter(team, pieces.moved_to(in, 0), pieces[team.rank()], sum);
            co_await coll::allgather(team, pieces[team.rank()], pieces);
        };
        const Values expected = reduced(true, test.size, cells);
        CHECK((results_of(in_uneven_pieces).back() == expected));
        CHECK((results_of(reduce)[1] == expected));
        CHECK((results_of(allreduce).back() == expected));
        CHECK((results_of(scan).back() == expected));
    }
}

/// The bits of each rank's sum of numbers whose rounding depends on the order of adding.
std::vector<Values> rounded_sums(const Machine& machine, Count count) {
    std::vector<Values> sums(machine.size());
    machine.run([&](const Team& team) {
        Values& own = sums[team.rank()] = values_of(team.rank(), count);
        for (std::uint64_t& word : own)
            word = std::bit_cast<std::uint64_t>(1e9 / static_cast<double>(word % 1000003 + 1));
        const Buffer buffer{own.data(), count, &predefined_type(MPI_DOUBLE)};
        return coll::allreduce(team, buffer, buffer, predefined_op(MPI_SUM));
    });
    return sums;
}

TEST_CASE("allreduce gives every rank the same bits, although rounding depends on the order") {
    for_each_case(ring_count, [](const Case& test) {
        const std::vector<Values> sums = rounded_sums(test.machine, test.count);
        REQUIRE(std::set<Values>(sums.begin(), sums.end()).size() == 1);
    });
}

TEST_CASE("a short allreduce gives the same bits whether or not the host is oversubscribed") {
    for (int size = 3; size <= 19; ++size) {
        CAPTURE(size);
        REQUIRE((rounded_sums(Machine::one_host(size, true), 100) == rounded_sums(Machine::one_host(size), 100)));
    }
}

} // namespace
} // namespace cohort::simulation
