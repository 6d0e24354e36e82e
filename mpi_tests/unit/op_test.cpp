#include "base/error.hpp"
#include "datatype/constructors.hpp"
#include "datatype/numbers.hpp"
#include "datatype/op.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <limits>
#include <vector>

using namespace cohort;

namespace {

constexpr std::array operators{
    Operator::sum,        Operator::product,     Operator::minimum,     Operator::maximum,    Operator::bitwise_and,
    Operator::bitwise_or, Operator::bitwise_xor, Operator::logical_and, Operator::logical_or, Operator::logical_xor};

Count expected_result(Operator operation, Count left, Count right) {
    switch (operation) {
    case Operator::sum: return left + right;
    case Operator::product: return left * right;
    case Operator::minimum: return std::min(left, right);
    case Operator::maximum: return std::max(left, right);
    case Operator::bitwise_and: return left & right;
    case Operator::bitwise_or: return left | right;
    case Operator::bitwise_xor: return left ^ right;
    case Operator::logical_and: return left && right;
    case Operator::logical_or: return left || right;
    default: return !left != !right;
    }
}

/// Reads and writes small whole numbers in one representation, at any address.
struct Format {
    MPI_Datatype handle;
    Count (*read)(const std::byte* address);
    void (*write)(std::byte* address, Count value);
};

template <typename T>
Format format(MPI_Datatype handle) {
    return {handle,
            [](const std::byte* address) {
                T value{};
                std::memcpy(&value, address, sizeof value);
                return static_cast<Count>(value);
            },
            [](std::byte* address, Count value) {
                const auto converted = static_cast<T>(value);
                std::memcpy(address, &converted, sizeof converted);
            }};
}

/// Runs a kernel on unaligned arrays, with the result in the first operand, the second, or a third array.
void check_kernel(Kernel kernel, Operator operation, const Format& format, Count count, int result_array) {
    const Count size = predefined_type(format.handle).size();
    std::vector<std::byte> memory(3 * (count + 1) * size + 1);
    const auto at = [&](Count array, Count index) { return memory.data() + 1 + (array * (count + 1) + index) * size; };
    std::vector<Count> expected;
    for (Count index = 0; index < count; ++index) {
        const Count left = (index + 2) * 5 % 13 - 6;
        const Count right = index % 7 - 3;
        format.write(at(0, index), left);
        format.write(at(1, index), right);
        // Wrapped around, negative numbers are the large ones of an unsigned type.
        const auto compared = [](Count value) { return static_cast<std::uint64_t>(value); };
        format.write(at(2, index), -1);
        const bool is_unsigned = format.read(at(2, index)) > 0 || format.handle == MPI_UINT64_T;
        Count result = expected_result(operation, left, right);
        if (is_unsigned && (operation == Operator::minimum || operation == Operator::maximum))
            result = (compared(left) < compared(right)) == (operation == Operator::minimum) ? left : right;
        format.write(at(2, index), result);
        expected.push_back(format.read(at(2, index)));
        format.write(at(2, index), 99);
    }
    format.write(at(result_array, count), 99);
    expected.push_back(99);

    kernel(at(0, 0), at(1, 0), at(result_array, 0), count);
    std::vector<Count> results;
    for (Count index = 0; index <= count; ++index)
        results.push_back(format.read(at(result_array, index)));
    REQUIRE(results == expected);
}

template <typename T>
T combined(MPI_Op op, MPI_Datatype type, T left, T right) {
    T result{};
    predefined_op(op).combine(&left, &right, &result, 1, predefined_type(type));
    return result;
}

/// Appends the right operand's digit to the left's, so that any other order shows.
void append_digit(void* in, void* in_out, int* length, MPI_Datatype* type) {
    REQUIRE(*type == MPI_INT);
    for (int index = 0; index < *length; ++index)
        static_cast<int*>(in_out)[index] += 10 * static_cast<int*>(in)[index];
}

} // namespace

TEST_CASE("every kernel agrees with plain arithmetic, at any length and alignment, and in place") {
    const std::array formats{
        format<std::int8_t>(MPI_INT8_T),   format<std::uint8_t>(MPI_UINT8_T),
        format<std::int16_t>(MPI_INT16_T), format<std::uint16_t>(MPI_UINT16_T),
        format<std::int32_t>(MPI_INT32_T), format<std::uint32_t>(MPI_UINT32_T),
        format<std::int64_t>(MPI_INT64_T), format<std::uint64_t>(MPI_UINT64_T),
        format<Int128>(MPI_INTEGER16),     format<Half>(MPI_REAL2),
        format<float>(MPI_FLOAT),          format<double>(MPI_DOUBLE),
        format<Quad>(MPI_REAL16),          format<long double>(MPI_LONG_DOUBLE),
    };
    for (const InstructionSet instructions : {InstructionSet::baseline, best_instruction_set()}) {
        for (const Operator operation : operators) {
            const Kernels kernels = kernels_for(operation, instructions);
            for (const Format& format : formats) {
                const Datatype& type = predefined_type(format.handle);
                if (type.family() == Family::floating && operation > Operator::maximum)
                    continue;
                const Kernel kernel = kernels[static_cast<std::size_t>(type.representation())];
                CAPTURE(instructions, operation, type.name);
                for (const Count count : {0, 1, 2, 64, 141})
                    for (const int result_array : {0, 1, 2})
                        check_kernel(kernel, operation, format, count, result_array);
            }
        }
    }
}

TEST_CASE("a predefined operation can combine every named type that it accepts") {
    int accepted = 0;
    for (const Op* op : predefined_ops()) {
        for (const Datatype* type : predefined_types()) {
            try {
                op->check(*type);
            } catch (const Error& error) {
                REQUIRE(error.error_class == MPI_ERR_OP);
                REQUIRE(error.message == std::string(op->name) + " is not defined on " + type->name);
                continue;
            }
            std::array<long double, 2> zeros{};
            op->combine(zeros.data(), zeros.data(), zeros.data(), 1, *type);
            REQUIRE(zeros == std::array<long double, 2>{});
            ++accepted;
        }
    }
    CHECK(accepted > 400);
}

TEST_CASE("complex numbers add and multiply") {
    using Number = std::complex<double>;
    CHECK(combined(MPI_SUM, MPI_C_DOUBLE_COMPLEX, Number(1, 2), Number(3, 4)) == Number(4, 6));
    CHECK(combined(MPI_PROD, MPI_C_DOUBLE_COMPLEX, Number(1, 2), Number(3, 4)) == Number(-5, 10));
    CHECK(combined(MPI_PROD, MPI_COMPLEX, std::complex(0.F, 1.F), std::complex(0.F, 1.F)) == std::complex(-1.F, 0.F));
}

TEST_CASE("equal long doubles give equal bytes, whatever was in their padding") {
    using Raw = std::array<std::byte, sizeof(long double)>;
    const auto doubled = [](std::byte filler) {
        const long double value = 1.5L;
        Raw raw;
        raw.fill(filler);
        std::memcpy(raw.data(), &value, std::numeric_limits<long double>::digits == 64 ? 10 : sizeof value);
        predefined_op(MPI_SUM).combine(raw.data(), raw.data(), raw.data(), 1, predefined_type(MPI_LONG_DOUBLE));
        return raw;
    };
    CHECK(doubled(std::byte{0x11}) == doubled(std::byte{0x22}));
}

TEST_CASE("Fortran logicals keep their compiler's value of true") {
    CHECK(combined(MPI_LAND, MPI_LOGICAL, -1, -1) == -1);
    CHECK(combined(MPI_LOR, MPI_LOGICAL, 0, 1) == 1);
    CHECK(combined(MPI_LXOR, MPI_LOGICAL, -1, -1) == 0);
}

TEST_CASE("MINLOC and MAXLOC break a tie with the lower index") {
    using Pair = std::pair<double, int>;
    CHECK(combined(MPI_MINLOC, MPI_DOUBLE_INT, Pair(1, 7), Pair(2, 3)) == Pair(1, 7));
    CHECK(combined(MPI_MAXLOC, MPI_DOUBLE_INT, Pair(1, 3), Pair(2, 7)) == Pair(2, 7));
    CHECK(combined(MPI_MINLOC, MPI_DOUBLE_INT, Pair(2, 7), Pair(2, 3)) == Pair(2, 3));
    CHECK(combined(MPI_MAXLOC, MPI_DOUBLE_INT, Pair(2, 3), Pair(2, 7)) == Pair(2, 3));
}

TEST_CASE("a predefined operation on a derived type leaves its gaps alone") {
    const Ref<Datatype> even = make_vector(3000, 1, 8, predefined_type(MPI_INT));
    std::vector<int> left(6000, 1);
    std::vector<int> right(6000, 20);
    std::vector<int> expected = right;
    for (std::size_t index = 0; index < expected.size(); index += 2) {
        left[index] = static_cast<int>(index);
        expected[index] += left[index];
    }
    predefined_op(MPI_SUM).check(*even);
    predefined_op(MPI_SUM).combine(left.data(), right.data(), right.data(), 1, *even);
    CHECK(right == expected);
}

TEST_CASE("a fragment of a stream accumulates into scattered pairs that have padding") {
    using Pair = std::pair<short, int>;
    const Datatype& pair = predefined_type(MPI_SHORT_INT);
    const Ref<Datatype> even = make_vector(2000, 1, 2 * pair.extent(), pair);
    std::vector<Pair> target(4000, {500, -1});
    std::vector<Pair> incoming;
    std::vector<Pair> expected = target;
    for (int index = 0; index < 1500; ++index) {
        incoming.emplace_back(index, index + 1);
        if (index > 500)
            expected[2 * std::size_t(100 + index)] = incoming.back();
    }
    std::vector<std::byte> stream(1500 * pair.size());
    pack({incoming.data(), 1500, &pair}, 0, stream.data(), std::ssize(stream));
    const Buffer buffer{target.data(), 1, even.get()};

    predefined_op(MPI_MAXLOC).accumulate(buffer, 100 * pair.size(), stream.data(), std::ssize(stream));
    CHECK((target == expected));
    predefined_op(MPI_NO_OP).accumulate(buffer, 0, stream.data(), pair.size());
    CHECK((target == expected));
    predefined_op(MPI_REPLACE).accumulate(buffer, 0, stream.data(), pair.size());
    CHECK((target.front() == incoming.front()));
}

TEST_CASE("a user's function gets its operands in order, wherever the result goes") {
    const Ref<Op> op = make<Op>(append_digit, true);
    for (const int result : {0, 1, 2}) {
        std::array<std::array<int, 2>, 3> arrays{{{1, 2}, {3, 4}, {0, 0}}};
        auto expected = arrays;
        expected[result] = {13, 24};
        op->combine(arrays[0].data(), arrays[1].data(), arrays[result].data(), 2, predefined_type(MPI_INT));
        CHECK(arrays == expected);
    }
}

TEST_CASE("a count beyond int reaches a user's function in pieces, unless it takes a large count") {
    static std::vector<std::pair<std::uintptr_t, Count>> calls;
    constexpr auto note = [](void*, void* in_out, auto* length, MPI_Datatype*) {
        calls.emplace_back(reinterpret_cast<std::uintptr_t>(in_out), *length);
    };
    constexpr Count most = 0x7fffffff;
    void* nowhere = displaced(nullptr, 8);
    calls.clear();
    make<Op>(static_cast<MPI_User_function*>(note), true)->combine(nullptr, nowhere, nowhere, most + 5, byte_type());
    make<Op>(static_cast<MPI_User_function_c*>(note), true)->combine(nullptr, nowhere, nowhere, most + 5, byte_type());
    CHECK((calls == decltype(calls){{8, most}, {8 + most, 5}, {8, most + 5}}));
}
