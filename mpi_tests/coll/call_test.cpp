/// Each collective call, in each form. algorithm_test.cpp covers the sizes and layouts that a small job cannot.
#include "coll/forms.hpp"

#include <algorithm>

namespace {

const MPI_Comm world = MPI_COMM_WORLD; // NOLINT(misc-misplaced-const)
constexpr int unset = -1;

/// One int, followed by a gap as wide.
MPI_Datatype spaced_int() {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &type);
    MPI_Type_commit(&type);
    return type;
}

/// Joins two decimal numbers, which is not commutative. It works on the first int of each element.
void concatenate(void* in, void* in_out, int* count, MPI_Datatype* type) {
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;
    MPI_Type_get_extent(*type, &lower_bound, &extent);
    for (MPI_Aint element = 0; element < *count; ++element) {
        const MPI_Aint index = element * extent / MPI_Aint{sizeof(int)};
        int& right = static_cast<int*>(in_out)[index];
        right = std::stoi(std::to_string(static_cast<int*>(in)[index]) + std::to_string(right));
    }
}

/// 1, 12, 123 and so on.
int digits_up_to(int last) {
    return last == 0 ? 0 : 10 * digits_up_to(last - 1) + last;
}

/// Blocks of 0, 1 and 2 elements in turn, in reverse order and with gaps.
struct Ragged {
    explicit Ragged(int size)
        : counts(table_of(size, [](int rank) { return (rank + 1) % 3; })),
          displacements(table_of(size, [&](int rank) { return 3 * (size - 1 - rank); })),
          owners(table_of(3 * size, [&](int index) {
              const int rank = size - 1 - index / 3;
              return index % 3 < counts[rank] ? rank : unset;
          })) {}

    Ints counts;
    Ints displacements;
    Ints owners; ///< Of each element of the buffer.
};

TEST_CASE("bcast, reduce and allreduce carry short and long data") {
    const Form form = each_form();
    const int count = GENERATE(0, 1, 5000, 200001);
    const int size = size_of();
    const int root = size - 1;
    const Ints input = table_of(count, [rank = rank_in()](int index) { return index + rank; });
    const Ints sums = table_of(count, [&](int index) { return size * index + size * (size - 1) / 2; });

    Ints data = input;
    CALL(form, Bcast, Ibcast, data.data(), count, MPI_INT, root, world);
    REQUIRE((data == table_of(count, [&](int index) { return index + root; })));

    CALL(form, Allreduce, Iallreduce, input.data(), data.data(), count, MPI_INT, MPI_SUM, world);
    REQUIRE((data == sums));

    data = input;
    if (rank_in() == root)
        CALL(form, Reduce, Ireduce, MPI_IN_PLACE, data.data(), count, MPI_INT, MPI_SUM, root, world);
    else
        CALL(form, Reduce, Ireduce, data.data(), nullptr, count, MPI_INT, MPI_SUM, root, world);
    REQUIRE((data == (rank_in() == root ? sums : input)));
    call_in_manner(form.manner, MPI_Barrier, MPI_Ibarrier, MPI_Barrier_init, world);
}

TEST_CASE("a collective of no data waits for nobody") {
    const Form form = each_form();
    const int rank = rank_in();
    const Ints nothing(size_of());
    const int in = 0;
    int out = unset;
    MPI_Recv(nullptr, 0, MPI_INT, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, world, MPI_STATUS_IGNORE);
    CALL(form, Bcast, Ibcast, &out, 0, MPI_INT, size_of() - 1, world);
    CALL(form, Gather, Igather, &in, 0, MPI_INT, &out, 0, MPI_INT, 0, world);
    CALL(form, Scatter, Iscatter, &in, 0, MPI_INT, &out, 0, MPI_INT, size_of() - 1, world);
    CALL(form, Allgather, Iallgather, &in, 0, MPI_INT, &out, 0, MPI_INT, world);
    CALL(form, Alltoall, Ialltoall, &in, 0, MPI_INT, &out, 0, MPI_INT, world);
    CALL(form, Reduce, Ireduce, &in, &out, 0, MPI_INT, MPI_SUM, 0, world);
    CALL(form, Allreduce, Iallreduce, &in, &out, 0, MPI_INT, MPI_SUM, world);
    CALL(form, Scan, Iscan, &in, &out, 0, MPI_INT, MPI_SUM, world);
    CALL(form, Exscan, Iexscan, &in, &out, 0, MPI_INT, MPI_SUM, world);
    CALL(form, Reduce_scatter_block, Ireduce_scatter_block, &in, &out, 0, MPI_INT, MPI_SUM, world);
    CALL(form, Reduce_scatter, Ireduce_scatter, &in, &out, Counts(nothing), MPI_INT, MPI_SUM, world);
    MPI_Send(nullptr, 0, MPI_INT, rank + 1 < size_of() ? rank + 1 : MPI_PROC_NULL, 0, world);
    REQUIRE(out == unset);
}

TEST_CASE("gather and scatter ignore the root's arguments elsewhere, and match types by signature") {
    const Form form = each_form();
    const int root = size_of() / 2;
    const bool is_root = rank_in() == root;
    MPI_Datatype spaced = spaced_int();
    Ints all(2 * static_cast<std::size_t>(size_of()), unset);
    int* const root_buffer = is_root ? all.data() : nullptr;
    const int root_count = is_root ? 1 : -5;
    MPI_Datatype root_type = is_root ? spaced : MPI_DATATYPE_NULL;

    int own = rank_in();
    CALL(form, Gather, Igather, &own, 1, MPI_INT, root_buffer, root_count, root_type, root, world);
    REQUIRE(all == table_of(2 * size_of(), [&](int index) { return is_root && index % 2 == 0 ? index / 2 : unset; }));

    own = unset;
    CALL(form, Scatter, Iscatter, root_buffer, root_count, root_type, &own, 1, MPI_INT, root, world);
    REQUIRE(own == rank_in());
    MPI_Type_free(&spaced);
}

TEST_CASE("the v forms place each block and leave the gaps alone") {
    const Form form = each_form();
    const bool in_place = GENERATE(false, true);
    const int rank = rank_in();
    const Ragged layout(size_of());
    const int count = layout.counts[rank];
    const Counts counts = layout.counts;
    const Counts displacements = layout.displacements;
    Ints own(count, rank);
    Ints start(layout.owners.size(), unset);
    std::fill_n(start.begin() + layout.displacements[rank], in_place ? count : 0, rank);

    Ints all = start;
    void* source = in_place ? MPI_IN_PLACE : own.data();
    CALL(form, Allgatherv, Iallgatherv, source, count, MPI_INT, all.data(), counts, displacements, MPI_INT, world);
    REQUIRE(all == layout.owners);

    all = start;
    source = rank == 0 ? source : own.data();
    CALL(form, Gatherv, Igatherv, source, count, MPI_INT, all.data(), counts, displacements, MPI_INT, 0, world);
    REQUIRE(all == (rank == 0 ? layout.owners : start));

    std::ranges::fill(own, unset);
    CALL(form, Scatterv, Iscatterv, all.data(), counts, displacements, MPI_INT, source, count, MPI_INT, 0, world);
    REQUIRE(own == Ints(count, in_place && rank == 0 ? unset : rank));
}

TEST_CASE("allgather and the alltoalls deliver from every rank to every rank") {
    const Form form = each_form();
    const bool in_place = GENERATE(false, true);
    const int rank = rank_in();
    const int size = size_of();
    const Ints outgoing = table_of(size, [&](int to) { return 100 * rank + to; });
    const Ints expected = table_of(size, [&](int from) { return 100 * from + rank; });
    const Ints start = in_place ? outgoing : Ints(size, unset);
    const void* source = in_place ? MPI_IN_PLACE : outgoing.data();
    const Counts ones = Ints(size, 1);
    const Counts places = ranks_below(size);
    const Counts offsets = table_of(size, [](int index) { return index * int{sizeof(int)}; });
    const std::vector<MPI_Datatype> types(size, MPI_INT);

    Ints data = start;
    CALL(form, Alltoall, Ialltoall, source, 1, MPI_INT, data.data(), 1, MPI_INT, world);
    REQUIRE(data == expected);

    data = start;
    CALL(form, Alltoallv, Ialltoallv, source, ones, places, MPI_INT, data.data(), ones, places, MPI_INT, world);
    REQUIRE(data == expected);

    data = start;
    CALL(form, Alltoallw, Ialltoallw, source, ones, offsets, types.data(), data.data(), ones, offsets, types.data(),
         world);
    REQUIRE(data == expected);

    data = start;
    source = in_place ? MPI_IN_PLACE : &outgoing[rank];
    CALL(form, Allgather, Iallgather, source, 1, MPI_INT, data.data(), 1, MPI_INT, world);
    REQUIRE(data == table_of(size, [](int from) { return 101 * from; }));
}

TEST_CASE("scans and reduce_scatter apply an operation that is not commutative in rank order") {
    const Form form = each_form();
    const bool in_place = GENERATE(false, true);
    const int rank = rank_in();
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(concatenate, 0, &op);
    const Ints input(2 * static_cast<std::size_t>(size_of()), rank + 1);
    const void* source = in_place ? MPI_IN_PLACE : input.data();

    Ints data = input;
    CALL(form, Scan, Iscan, source, data.data(), 1, MPI_INT, op, world);
    REQUIRE(data[0] == digits_up_to(rank + 1));

    data = input;
    CALL(form, Exscan, Iexscan, source, in_place || rank > 0 ? data.data() : nullptr, 1, MPI_INT, op, world);
    REQUIRE(data[0] == digits_up_to(std::max(rank, 1)));

    data = input;
    CALL(form, Reduce_scatter_block, Ireduce_scatter_block, source, data.data(), 2, MPI_INT, op, world);
    REQUIRE(data[1] == digits_up_to(size_of()));

    data = input;
    const Ragged layout(size_of());
    CALL(form, Reduce_scatter, Ireduce_scatter, source, data.data(), Counts(layout.counts), MPI_INT, op, world);
    data.resize(layout.counts[rank]);
    REQUIRE(data == Ints(layout.counts[rank], digits_up_to(size_of())));
    MPI_Op_free(&op);
}

TEST_CASE("persistent collectives outlive their arguments, and start in any order any number of times") {
    const int size = size_of();
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(world, &comm);
    MPI_Datatype spaced = spaced_int();
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(concatenate, 0, &op);
    Ints counts(size, 1);
    Ints places = ranks_below(size);

    const int digit = rank_in() + 1;
    int round = 0;
    std::array<int, 2> joined{};
    Ints rounds(2 * static_cast<std::size_t>(size));
    std::array<MPI_Request, 2> requests{};
    MPI_Allreduce_init(&digit, joined.data(), 1, spaced, op, comm, MPI_INFO_NULL, &requests[0]);
    MPI_Allgatherv_init(&round, 1, MPI_INT, rounds.data(), counts.data(), places.data(), spaced, comm, MPI_INFO_NULL,
                        &requests[1]);
    MPI_Comm_free(&comm);
    MPI_Type_free(&spaced);
    MPI_Op_free(&op);
    std::ranges::fill(counts, unset);
    std::ranges::fill(places, unset);

    for (round = 1; round <= 3; ++round) {
        joined[0] = unset;
        MPI_Start(&requests[(digit + round) % 2]);
        MPI_Start(&requests[(digit + round + 1) % 2]);
        MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
        REQUIRE(joined[0] == digits_up_to(size));
        REQUIRE(rounds == table_of(2 * size, [&](int index) { return index % 2 == 0 ? round : 0; }));
    }
    for (MPI_Request& request : requests)
        MPI_Request_free(&request);
}

TEST_CASE("many nonblocking collectives are pending at once, with a blocking one among them") {
    constexpr int calls = 200;
    Ints values = ranks_below(calls);
    std::vector<MPI_Request> requests(calls);
    for (int call = 0; call < calls; ++call)
        MPI_Iallreduce(MPI_IN_PLACE, &values[call], 1, MPI_INT, MPI_SUM, world, &requests[call]);
    MPI_Barrier(world);
    for (int call = calls - 1; call >= 0; --call)
        MPI_Wait(&requests[call], MPI_STATUS_IGNORE);
    REQUIRE(values == table_of(calls, [](int call) { return call * size_of(); }));
}

TEST_CASE("a collective that has been seen to be done may be freed instead of waited for") {
    int sum = 1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, world, &request);
    for (int done = 0; !done;)
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    REQUIRE((request == MPI_REQUEST_NULL && sum == size_of()));
}

TEST_CASE("large counts and absolute addresses work from MPI_BOTTOM") {
    const int size = size_of();
    const int own = rank_in();
    Ints all(size, unset);
    std::vector<MPI_Aint> sources(size);
    std::vector<MPI_Aint> targets(size);
    for (int rank = 0; rank < size; ++rank) {
        MPI_Get_address(&own, &sources[rank]);
        MPI_Get_address(&all[rank], &targets[rank]);
    }
    const std::vector<MPI_Count> ones(size, 1);
    const std::vector<MPI_Datatype> types(size, MPI_INT);
    MPI_Alltoallw_c(MPI_BOTTOM, ones.data(), sources.data(), types.data(), MPI_BOTTOM, ones.data(), targets.data(),
                    types.data(), world);
    REQUIRE(all == ranks_below(size));
}

TEST_CASE("collectives move more than 4 GiB", "[.slow]") {
    constexpr MPI_Count bytes = (MPI_Count{4} << 30) + 4099;
    constexpr MPI_Count stride = 1000003;
    std::vector<unsigned char> data(bytes);
    const auto mark = [&](int value) {
        for (MPI_Count index = bytes - 1; index >= 0; index -= stride)
            data[index] = static_cast<unsigned char>(value);
    };
    const auto marks_of = [&](int value) {
        MPI_Count found = 0;
        for (MPI_Count index = bytes - 1; index >= 0; index -= stride)
            found += data[index] == value ? 1 : 0;
        return found;
    };
    constexpr MPI_Count marks = (bytes + stride - 1) / stride;

    mark(rank_in() + 1);
    MPI_Bcast_c(data.data(), bytes, MPI_BYTE, 0, world);
    REQUIRE(marks_of(1) == marks);
    MPI_Allreduce_c(MPI_IN_PLACE, data.data(), bytes, MPI_UNSIGNED_CHAR, MPI_SUM, world);
    REQUIRE(marks_of(size_of()) == marks);

    // The last rank has just the last byte, which lies beyond 4 GiB.
    std::vector<MPI_Count> counts(size_of());
    std::vector<MPI_Aint> displacements(size_of());
    counts.front() = displacements.back() = bytes - 1;
    counts.back() = 1;
    mark(100 + rank_in());
    MPI_Allgatherv_c(MPI_IN_PLACE, 0, MPI_BYTE, data.data(), counts.data(), displacements.data(), MPI_BYTE, world);
    REQUIRE(marks_of(100) == marks - 1);
    REQUIRE(data.back() == 100 + size_of() - 1);
}

} // namespace

TEST_CASE("ranks may put a blocking and a nonblocking collective in different orders") {
    const PrivateWorld comm;
    int early = 1;
    int late = 10;
    MPI_Request request = MPI_REQUEST_NULL;
    if (comm.rank == 0)
        MPI_Iallreduce(MPI_IN_PLACE, &early, 1, MPI_INT, MPI_SUM, comm, &request);
    MPI_Allreduce(MPI_IN_PLACE, &late, 1, MPI_INT, MPI_SUM, comm);
    if (comm.rank != 0)
        MPI_Iallreduce(MPI_IN_PLACE, &early, 1, MPI_INT, MPI_SUM, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(early == comm.size);
    CHECK(late == 10 * comm.size);
}
