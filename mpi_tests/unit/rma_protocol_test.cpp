#include "rma/protocol.hpp"
#include "support/catch.hpp"

namespace cohort::rma {
namespace {

constexpr Count window_bytes = 100;

Buffer target_of(Opcode opcode, MPI_Datatype type, Count offset, Count bytes, MPI_Op op = MPI_REPLACE) {
    static std::array<std::byte, window_bytes> window;
    OperationMessage operation{};
    operation.header = {.offset = offset,
                        .bytes = bytes,
                        .op_or_mode = static_cast<std::uint8_t>(predefined_op(op).handle),
                        .opcode = opcode};
    return operation.target(predefined_type(type), window.data(), window_bytes);
}

} // namespace

TEST_CASE("an RMA operation may reach every byte of the window, and none outside") {
    CHECK(target_of(Opcode::put, MPI_INT, 0, window_bytes).count == 25);
    CHECK(target_of(Opcode::get, MPI_INT, 96, 4).count == 1);
    CHECK_THROWS_AS(target_of(Opcode::put, MPI_INT, 97, 4), Error);
    CHECK_THROWS_AS(target_of(Opcode::put, MPI_INT, -1, 4), Error);
    CHECK_THROWS_AS(target_of(Opcode::put, MPI_INT, 0, -4), Error);
    CHECK_THROWS_AS(target_of(Opcode::get, MPI_INT, INT64_MAX, INT64_MAX), Error);
}

TEST_CASE("an RMA operation that no origin would send is refused") {
    CHECK(target_of(Opcode::accumulate, MPI_DOUBLE, 0, 16, MPI_SUM).count == 2);
    CHECK_THROWS_AS(target_of(Opcode::accumulate, MPI_DOUBLE, 0, 12, MPI_SUM), Error);
    CHECK_THROWS_AS(target_of(Opcode::accumulate, MPI_DOUBLE, 0, 16, MPI_BXOR), Error);
    CHECK_THROWS_AS(target_of(Opcode::compare_and_swap, MPI_INT, 0, 8), Error);
    CHECK_THROWS_AS(target_of(Opcode{200}, MPI_INT, 0, 4), Error);
}

} // namespace cohort::rma
