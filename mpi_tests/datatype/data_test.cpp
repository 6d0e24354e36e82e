#include "datatype/types.hpp"

#include <climits>
#include <complex>

namespace {

using Bytes = std::vector<unsigned char>;

/// Checks a value's external32 form in both directions.
template <typename T>
void check_external(const T& value, MPI_Datatype type, const Bytes& expected) {
    MPI_Aint size = 0;
    MPI_Pack_external_size("external32", 1, type, &size);
    Bytes external(size);
    MPI_Aint position = 0;
    MPI_Pack_external("external32", &value, 1, type, external.data(), size, &position);
    CHECK(external == expected);
    CHECK(position == size);

    T back{};
    position = 0;
    MPI_Unpack_external("external32", external.data(), size, &position, &back, 1, type);
    CHECK((back == value));
}

/// What MPI_Get_count and MPI_Get_elements say.
Ints counts_in(const MPI_Status& status, MPI_Datatype type) {
    Ints counts(2);
    MPI_Get_count(&status, type, &counts.front());
    MPI_Get_elements(&status, type, &counts.back());
    return counts;
}

MPI_Status status_of(MPI_Count elements, MPI_Datatype type) {
    MPI_Status status{};
    REQUIRE(MPI_Status_set_elements_x(&status, type, elements) == MPI_SUCCESS);
    return status;
}

/// Subtracts the first int of each element, whose extent it asks for.
template <typename Length>
void subtract(void* in, void* in_out, Length* length, MPI_Datatype* type) {
    const MPI_Aint step = bounds_of(*type).back() / MPI_Aint{sizeof(int)};
    for (MPI_Aint index = 0; index < *length * step; index += step)
        static_cast<int*>(in_out)[index] = static_cast<int*>(in)[index] - static_cast<int*>(in_out)[index];
}

} // namespace

TEST_CASE("packed pieces follow each other, and unpack into other layouts") {
    const Ints numbers{1, 2, 3, 4, 5};
    const double fraction = 0.25;
    const Type odd(MPI_Type_vector, 3, 1, 2, MPI_INT);
    Bytes packed(20);
    MPI_Count position = 0;
    MPI_Pack_c(numbers.data(), 1, odd, packed.data(), 20, &position, MPI_COMM_WORLD);
    MPI_Pack_c(&fraction, 1, MPI_DOUBLE, packed.data(), 20, &position, MPI_COMM_WORLD);
    MPI_Count needed = 0;
    MPI_Pack_size_c(1, odd, MPI_COMM_WORLD, &needed);
    CHECK((position == 20 && needed == 12));

    Ints three(3);
    double last = 0;
    int read = 0;
    MPI_Unpack(packed.data(), 20, &read, three.data(), 3, MPI_INT, MPI_COMM_WORLD);
    position = read;
    MPI_Unpack_c(packed.data(), 20, &position, &last, 1, MPI_DOUBLE, MPI_COMM_WORLD);
    CHECK(three == Ints{1, 3, 5});
    CHECK(last == fraction);
}

TEST_CASE("absolute addresses work from MPI_BOTTOM") {
    static int far_away = 7;
    int nearby = 8;
    Addresses places(2);
    MPI_Get_address(&nearby, &places.front());
    MPI_Get_address(&far_away, &places.back());
    CHECK(MPI_Aint_add(places.front(), MPI_Aint_diff(places.back(), places.front())) == places.back());

    const Type both(MPI_Type_create_hindexed_block, 2, 1, places, MPI_INT);
    Ints received(2);
    MPI_Sendrecv(MPI_BOTTOM, 1, both, 0, 0, received.data(), 2, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK(received == Ints{8, 7});
}

TEST_CASE("packing that cannot be done changes neither the buffer nor the position") {
    const ReturningErrors returning;
    const Ints numbers{1, 2};
    Ints packed{0, 0};
    int position = 4;
    const auto pack = [&](const void* in, int count, MPI_Datatype type, int size) {
        return MPI_Pack(in, count, type, packed.data(), size, &position, MPI_COMM_SELF);
    };
    MPI_Datatype uncommitted = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(1, MPI_INT, &uncommitted);

    check_error(pack(numbers.data(), 2, MPI_INT, 8), MPI_ERR_TRUNCATE, "takes 8 bytes, but outbuf has only 4 left");
    check_error(pack(numbers.data(), 1, MPI_INT, 2), MPI_ERR_ARG, "position is 4");
    check_error(pack(numbers.data(), -1, MPI_INT, 8), MPI_ERR_COUNT, "is -1");
    check_error(pack(nullptr, 1, MPI_INT, 8), MPI_ERR_BUFFER, "inbuf is a null pointer");
    check_error(pack(numbers.data(), 1, uncommitted, 8), MPI_ERR_TYPE, "committed");
    check_error(MPI_Unpack(numbers.data(), 8, &position, packed.data(), 2, MPI_INT, MPI_COMM_SELF), MPI_ERR_TRUNCATE,
                "inbuf has only 4 left");
    CHECK(packed == Ints{0, 0});
    CHECK(position == 4);
    MPI_Type_free(&uncommitted);
}

TEST_CASE("external32 has the standard's sizes and formats") {
    check_external(0x01020304, MPI_INT, {1, 2, 3, 4});
    check_external(-2L, MPI_LONG, {0xff, 0xff, 0xff, 0xfe});
    check_external(0x80000001UL, MPI_UNSIGNED_LONG, {0x80, 0, 0, 1});
    check_external(L'\u20ac', MPI_WCHAR, {0x20, 0xac});
    check_external(true, MPI_CXX_BOOL, {1});
    check_external(std::complex(1.F, -2.F), MPI_C_FLOAT_COMPLEX, {0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0});
    check_external(-1.5L, MPI_LONG_DOUBLE, {0xbf, 0xff, 0x80, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
    check_external(std::pair<short, int>(1, 2), MPI_SHORT_INT, {0, 1, 0, 0, 0, 2});
}

TEST_CASE("the large-count forms convert to and from external32 as the others do") {
    const short value = 0x0102;
    MPI_Count size = 0;
    MPI_Pack_external_size_c("external32", MPI_Count{1} << 32, MPI_SHORT, &size);
    CHECK(size == MPI_Count{2} << 32);
    Bytes external(2);
    MPI_Count position = 0;
    MPI_Pack_external_c("external32", &value, 1, MPI_SHORT, external.data(), 2, &position);
    short back = 0;
    position = 0;
    MPI_Unpack_external_c("external32", external.data(), 2, &position, &back, 1, MPI_SHORT);
    CHECK((external == Bytes{1, 2} && back == value && position == 2));
}

TEST_CASE("external32 refuses a value that it would cut short, and any other representation") {
    const ReturningErrors returning;
    const long large = 1L << 40;
    Bytes external(8);
    MPI_Aint position = 0;
    check_error(MPI_Pack_external("external32", &large, 1, MPI_LONG, external.data(), 8, &position), MPI_ERR_CONVERSION,
                "1099511627776 does not fit in the 4 bytes");
    check_error(MPI_Pack_external_size("native", 1, MPI_INT, &position), MPI_ERR_UNSUPPORTED_DATAREP, "native");
}

TEST_CASE("a message that fills part of a type has elements but no count") {
    const Type record(MPI_Type_create_struct, 2, Ints{1, 2}, Addresses{0, 8}, Types{MPI_CHAR, MPI_DOUBLE});
    CHECK(counts_in(status_of(34, MPI_BYTE), record) == Ints{2, 6});
    CHECK(counts_in(status_of(26, MPI_BYTE), record) == Ints{MPI_UNDEFINED, 5});
    CHECK(counts_in(status_of(27, MPI_BYTE), record) == Ints{MPI_UNDEFINED, MPI_UNDEFINED});
    CHECK(counts_in(status_of(5, record), MPI_BYTE) == Ints{26, 26});
    CHECK(counts_in(status_of(24, MPI_BYTE), MPI_DOUBLE_INT) == Ints{2, 4});
    CHECK(counts_in(status_of(0, MPI_BYTE), Type(MPI_Type_contiguous, 0, MPI_INT)) == Ints{0, 0});
    CHECK(counts_in(status_of(1, MPI_BYTE), Type(MPI_Type_contiguous, 0, MPI_INT)) == Ints(2, MPI_UNDEFINED));
}

TEST_CASE("a short or long message must not end inside a basic element of a type with gaps") {
    const ReturningErrors returning;
    const PrivateWorld world;
    constexpr int room = 50'000;
    const int whole = GENERATE(0, 3, room - 1);
    const Type spaced(MPI_Type_vector, room, 1, 2, MPI_INT);
    const Ints sent(room, 7);
    Ints received(2 * std::size_t{room});
    const auto exchange = [&](int bytes) {
        return MPI_Sendrecv(sent.data(), bytes, MPI_PACKED, world.next, 5, received.data(), 1, spaced, world.previous,
                            5, world, MPI_STATUS_IGNORE);
    };
    CHECK(exchange(4 * whole) == MPI_SUCCESS);
    CHECK(std::accumulate(received.begin(), received.end(), 0) == 7 * whole);
    check_error(exchange(4 * whole + 3), MPI_ERR_TYPE,
                "with tag 5 has " + std::to_string(4 * whole + 3) + " bytes, and so ends inside a basic element");
}

TEST_CASE("a count beyond int needs the large-count calls") {
    const bool deprecated = GENERATE(false, true);
    MPI_Status status{};
    (deprecated ? MPI_Status_set_elements_x : MPI_Status_set_elements_c)(&status, MPI_DOUBLE, MPI_Count{INT_MAX} + 1);
    MPI_Count count = 0;
    MPI_Count elements = 0;
    MPI_Get_count_c(&status, MPI_DOUBLE, &count);
    (deprecated ? MPI_Get_elements_x : MPI_Get_elements_c)(&status, MPI_DOUBLE, &elements);
    CHECK(count == MPI_Count{INT_MAX} + 1);
    CHECK(elements == count);
    CHECK(counts_in(status, MPI_DOUBLE) == Ints{MPI_UNDEFINED, MPI_UNDEFINED});
}

TEST_CASE("a user's operation gets its operands in order, and may call MPI") {
    std::array<MPI_Op, 2> ops{};
    MPI_Op_create(subtract<int>, false, &ops.front());
    MPI_Op_create_c(subtract<MPI_Count>, false, &ops.back());
    const Type every_other(MPI_Type_create_resized, MPI_INT, 0, 8);
    for (MPI_Op& op : ops) {
        int commutative = -1;
        MPI_Op_commutative(op, &commutative);
        CHECK(commutative == 0);
        const Ints left{10, 20, 30};
        Ints right{1, 2, 3};
        MPI_Reduce_local(left.data(), right.data(), 2, every_other, op);
        CHECK(right == Ints{9, 2, 27});
        MPI_Reduce_local_c(left.data(), right.data(), 1, every_other, op);
        CHECK(right == Ints{1, 2, 27});
        MPI_Op_free(&op);
        CHECK(op == MPI_OP_NULL);
    }
}

TEST_CASE("a local reduction refuses what is not defined") {
    const ReturningErrors returning;
    const double left = 1;
    double right = 2;
    MPI_Op op = MPI_SUM;
    const Type mixed(MPI_Type_create_struct, 2, Ints{1, 1}, Addresses{0, 4}, Types{MPI_INT, MPI_FLOAT});
    check_error(MPI_Reduce_local(&left, &right, 1, MPI_DOUBLE, MPI_BAND), MPI_ERR_OP,
                "MPI_BAND is not defined on MPI_DOUBLE");
    check_error(MPI_Reduce_local(&left, &right, 1, mixed, MPI_SUM), MPI_ERR_OP, "mixes several predefined types");
    check_error(MPI_Reduce_local(&left, &right, 1, MPI_DOUBLE, MPI_REPLACE), MPI_ERR_OP, "one-sided");
    check_error(MPI_Reduce_local(&right, &right, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER, "the same buffer");
    check_error(MPI_Reduce_local(MPI_IN_PLACE, &right, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    check_error(MPI_Op_free(&op), MPI_ERR_OP, "MPI_SUM is predefined");
    check_error(MPI_Op_create(nullptr, true, &op), MPI_ERR_ARG, "user_fn is a null pointer");
    CHECK(right == 2);
}

TEST_CASE("a long message keeps its types after the program has freed them") {
    const int rank = rank_in();
    const int size = size_of();
    constexpr int count = 90'000;
    const int source = (rank + size - 1) % size;
    Ints outgoing(count / 3 * 5);
    std::iota(outgoing.begin(), outgoing.end(), rank);
    Ints incoming(2 * std::size_t{count}, -1);
    Ints expected = incoming;
    for (int index = 0; index < count; ++index)
        expected[expected.size() - 1 - 2 * std::size_t(index)] = source + index / 3 * 5 + index % 3;

    std::array<MPI_Request, 2> requests{};
    MPI_Isend(outgoing.data(), 1, Type(MPI_Type_vector, count / 3, 3, 5, MPI_INT), (rank + 1) % size, 0, MPI_COMM_WORLD,
              &requests.front());
    MPI_Irecv(&incoming.back(), count, Type(MPI_Type_create_resized, MPI_INT, 0, -8), source, 0, MPI_COMM_WORLD,
              &requests.back());
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    CHECK((incoming == expected));
}

TEST_CASE("a user's function can use its datatype even after freeing the program's handle") {
    static MPI_Datatype pair = MPI_DATATYPE_NULL;
    const auto add = [](void* in, void* in_out, int* length, MPI_Datatype* type) {
        MPI_Type_free(&pair);
        MPI_Reduce_local(in, in_out, *length, *type, MPI_SUM);
    };
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(add, true, &op);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    Ints sums{10, 20};
    MPI_Reduce_local(Ints{1, 2}.data(), sums.data(), 1, pair, op);
    CHECK(sums == Ints{11, 22});
    MPI_Op_free(&op);
}

TEST_CASE("a pending reduction's function can use a type that the program has freed") {
    const int size = size_of();
    const auto add = [](void* in, void* in_out, int* length, MPI_Datatype* type) {
        REQUIRE(bounds_of(*type) == Addresses{0, 8});
        MPI_Reduce_local(in, in_out, *length, *type, MPI_SUM);
    };
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(add, true, &op);
    Ints values{1, 5, 2, 5};
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Allreduce_init(MPI_IN_PLACE, values.data(), 2, Type(MPI_Type_create_resized, MPI_INT, 0, 8), op, MPI_COMM_WORLD,
                       MPI_INFO_NULL, &request);
    MPI_Op_free(&op);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    CHECK(values == Ints{size, 5, 2 * size, 5});
}
