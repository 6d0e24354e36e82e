/// Long broadcasts and reductions, whose messages on one host are read where their sender has staged them.
#include "coll/forms.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace {

const MPI_Comm world = MPI_COMM_WORLD; // NOLINT(misc-misplaced-const)
constexpr int unset = -1;

/// Where the ints of a buffer lie: the first at `offset`, and each later one `stride` further on.
struct Layout {
    int offset;
    int stride;

    MPI_Datatype type() const {
        MPI_Datatype shifted = MPI_DATATYPE_NULL;
        MPI_Datatype resized = MPI_DATATYPE_NULL;
        constexpr MPI_Aint unit = sizeof(int);
        MPI_Type_create_indexed_block(1, 1, &offset, MPI_INT, &shifted);
        MPI_Type_create_resized(shifted, offset * unit, stride * unit, &resized);
        MPI_Type_free(&shifted);
        MPI_Type_commit(&resized);
        return resized;
    }

    template <typename Value>
    Ints buffer(int count, const Value& value) const {
        Ints all(offset + count * stride, unset);
        for (int index = 0; index < count; ++index)
            all[offset + index * stride] = value(index);
        return all;
    }
};

constexpr std::array layouts{Layout{0, 1}, Layout{3, 1}, Layout{1, 2}};

/// Associative and not commutative: the low bits come from the left, and the high bits are summed.
int join(int left, int right) {
    return left + (right & ~0xff);
}

void join_elements(void* in, void* in_out, int* count, MPI_Datatype* type) {
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_extent(*type, &lower_bound, &extent);
    for (MPI_Aint element = 0; element < *count; ++element) {
        const MPI_Aint index = (lower_bound + element * extent) / MPI_Aint{sizeof(int)};
        int& right = static_cast<int*>(in_out)[index];
        right = join(static_cast<int*>(in)[index], right);
    }
}

int term(int rank, int index) {
    return 7 * index + 301 * rank;
}

TEST_CASE("a long reduction combines in rank order in any layout, among all ranks and in pairs") {
    const Layout layout = GENERATE(from_range(layouts));
    const int count = GENERATE(20'001, 150'001);
    const bool in_place = GENERATE(false, true);
    const bool in_pairs = GENERATE(false, true);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(world, in_pairs ? rank_in() / 2 : 0, 0, &comm);
    MPI_Datatype type = layout.type();
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(join_elements, 0, &op);

    const int size = size_of(comm);
    const Ints input = layout.buffer(count, [rank = rank_in(comm)](int index) { return term(rank, index); });
    const Ints expected = layout.buffer(count, [&](int index) {
        int result = term(0, index);
        for (int rank = 1; rank < size; ++rank)
            result = join(result, term(rank, index));
        return result;
    });
    const Ints before = in_place ? input : Ints(input.size(), unset);
    const void* sent = in_place ? MPI_IN_PLACE : static_cast<const void*>(input.data());

    Ints result = before;
    MPI_Allreduce(sent, result.data(), count, type, op, comm);
    REQUIRE((result == expected));

    const bool is_root = rank_in(comm) == size / 2;
    result = before;
    MPI_Reduce(is_root ? sent : input.data(), result.data(), count, type, op, size / 2, comm);
    REQUIRE((result == (is_root ? expected : before)));

    MPI_Op_free(&op);
    MPI_Type_free(&type);
    MPI_Comm_free(&comm);
}

/// Of which only `before`, `value` and `after` are sent, so that its data has no gaps but does not start it.
struct Record {
    int unused;
    int before;
    double value;
    int after;
};

int misaligned_operands = 0;

void count_misaligned(void* in, void* in_out, int* /*count*/, MPI_Datatype* /*type*/) {
    for (const void* operand : {in, in_out})
        misaligned_operands += reinterpret_cast<std::uintptr_t>(operand) % alignof(Record) != 0 ? 1 : 0;
}

TEST_CASE("the operands of a long reduction are aligned as the program's buffers are") {
    constexpr int count = 20'000;
    const std::array lengths{1, 1, 1};
    const std::array<MPI_Aint, 3> places{offsetof(Record, before), offsetof(Record, value), offsetof(Record, after)};
    const std::array types{MPI_INT, MPI_DOUBLE, MPI_INT};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_struct(3, lengths.data(), places.data(), types.data(), &type);
    MPI_Type_commit(&type);
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(count_misaligned, 0, &op);
    std::vector<Record> input(count);
    std::vector<Record> result(count);
    MPI_Allreduce(input.data(), result.data(), count, type, op, world);
    MPI_Reduce(input.data(), result.data(), count, type, op, size_of() - 1, world);
    REQUIRE(misaligned_operands == 0);
    MPI_Op_free(&op);
    MPI_Type_free(&type);
}

TEST_CASE("a broadcast of several segments reaches ranks whose layouts differ") {
    const int root = GENERATE(range(0, std::min(3, size_of())));
    const int count = GENERATE(128 * 1024, 128 * 1024 + 1, 400'001);
    const Layout layout = layouts[rank_in() % layouts.size()];
    MPI_Datatype type = layout.type();
    Ints data = layout.buffer(count, [rank = rank_in()](int index) { return term(rank, index); });
    MPI_Bcast(data.data(), count, type, root, world);
    REQUIRE((data == layout.buffer(count, [&](int index) { return term(root, index); })));
    MPI_Type_free(&type);
}

TEST_CASE("more long collectives may be pending than there is room to stage") {
    constexpr int calls = 24;
    constexpr int count = 140'000;
    const int rank = rank_in();
    const int size = size_of();
    std::vector<Ints> buffers;
    buffers.reserve(calls);
    std::vector<MPI_Request> requests(calls);
    for (int call = 0; call < calls; ++call) {
        Ints& data = buffers.emplace_back(table_of(count, [&](int index) { return term(rank, index + call); }));
        if (call % 2 == 0)
            MPI_Ibcast(data.data(), count, MPI_INT, 0, world, &requests[call]);
        else
            MPI_Iallreduce(MPI_IN_PLACE, data.data(), count, MPI_INT, MPI_MAX, world, &requests[call]);
    }
    MPI_Waitall(calls, requests.data(), MPI_STATUSES_IGNORE);
    for (int call = 0; call < calls; ++call) {
        const int winner = call % 2 == 0 ? 0 : size - 1;
        REQUIRE((buffers[call] == table_of(count, [&](int index) { return term(winner, index + call); })));
    }
}

} // namespace
