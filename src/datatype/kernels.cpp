#include "datatype/kernels.hpp"

#include "datatype/numbers.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

namespace cohort {
namespace {

using enum Representation;

// An operator updates its left operand, which is a number or a vector of numbers. Vectors go by reference because
// how they are passed by value depends on the instruction set.

struct Sum {
    [[gnu::always_inline]] static void apply(auto& left, const auto& right) { left = left + right; }
};

struct Product {
    [[gnu::always_inline]] static void apply(auto& left, const auto& right) { left = left * right; }
    /// Promotion to int could overflow.
    static void apply(std::uint16_t& left, const std::uint16_t& right) { left = unsigned{left} * right; }
};

struct Minimum {
    [[gnu::always_inline]] static void apply(auto& left, const auto& right) { left = left < right ? left : right; }
};

struct Maximum {
    [[gnu::always_inline]] static void apply(auto& left, const auto& right) { left = left > right ? left : right; }
};

struct And {
    [[gnu::always_inline]] static void apply(auto& left, const auto& right) { left &= right; }
};

struct Or {
    [[gnu::always_inline]] static void apply(auto& left, const auto& right) { left |= right; }
};

struct Xor {
    [[gnu::always_inline]] static void apply(auto& left, const auto& right) { left ^= right; }
};

/// A bitwise operator on C's truth values. Comparing vectors gives -1 for true, hence the mask.
template <typename Bitwise>
struct Logical {
    template <typename T>
    [[gnu::always_inline]] static void apply(T& left, const T& right) {
        left = T(left != 0) & 1;
        Bitwise::apply(left, T(T(right != 0) & 1));
    }
};

template <typename T>
struct Complex {
    T real;
    T imaginary;

    Complex operator*(const Complex& other) const {
        return {T(real * other.real - imaginary * other.imaginary), T(real * other.imaginary + imaginary * other.real)};
    }
};

template <typename T>
[[gnu::always_inline]] inline void load(T& value, const void* array, Count offset) {
    std::memcpy(&value, static_cast<const std::byte*>(array) + offset, sizeof value);
}

template <typename T>
[[gnu::always_inline]] inline void store(const T& value, void* array, Count offset) {
    std::memcpy(static_cast<std::byte*>(array) + offset, &value, sizeof value);
}

/// The padding of x87's format is cleared, so that equal results are equal byte for byte.
void store(const long double& value, void* array, Count offset) {
    constexpr std::size_t used = std::numeric_limits<long double>::digits == 64 ? 10 : sizeof value;
    std::byte* place = static_cast<std::byte*>(array) + offset;
    std::memcpy(place, &value, used);
    std::fill(place + used, place + sizeof value, std::byte{0});
}

template <typename T>
void store(const Complex<T>& value, void* array, Count offset) {
    store(value.real, array, offset);
    store(value.imaginary, array, offset + Count{sizeof(T)});
}

/// Combines one number, or one vector, at a byte offset.
template <typename Operation, typename T>
[[gnu::always_inline]] inline void step(const void* left, const void* right, void* result, Count offset) {
    T first;
    T second;
    load(first, left, offset);
    load(second, right, offset);
    Operation::apply(first, second);
    store(first, result, offset);
}

template <typename Operation, typename T>
void scalar_kernel(const void* left, const void* right, void* result, Count count) {
    for (Count index = 0; index < count; ++index)
        step<Operation, T>(left, right, result, index * Count{sizeof(T)});
}

template <typename Operation, typename T, Count Width>
[[gnu::always_inline]] inline void vector_loop(const void* left, const void* right, void* result, Count count) {
    using Vector [[gnu::vector_size(Width)]] = T;
    if (count == 1)
        return step<Operation, T>(left, right, result, 0);
    const Count bytes = count * Count{sizeof(T)};
    Count offset = 0;
    for (; offset + 2 * Width <= bytes; offset += 2 * Width) {
        step<Operation, Vector>(left, right, result, offset);
        step<Operation, Vector>(left, right, result, offset + Width);
    }
    for (; offset < bytes; offset += Count{sizeof(T)}) {
        step<Operation, T>(left, right, result, offset);
        asm volatile("" : "+r"(offset)); // Keeps the compiler from vectorising these last few elements all over again.
    }
}

struct Baseline {
    template <typename Operation, typename T>
    static void kernel(const void* left, const void* right, void* result, Count count) {
        vector_loop<Operation, T, 16>(left, right, result, count);
    }
};

#ifdef __x86_64__
struct Avx2 {
    template <typename Operation, typename T>
    [[gnu::target("avx2")]] static void kernel(const void* left, const void* right, void* result, Count count) {
        vector_loop<Operation, T, 32>(left, right, result, count);
    }
};
#else
using Avx2 = Baseline;
#endif

/// Complex numbers add like twice as many real ones.
template <Kernel RealSum>
void complex_sum(const void* left, const void* right, void* result, Count count) {
    RealSum(left, right, result, 2 * count);
}

/// MPI_MINLOC and MPI_MAXLOC. They go field by field, since the padding of a pair is not ours to touch.
template <typename Operation, typename Value, typename Index>
void location_kernel(const void* left, const void* right, void* result, Count count) {
    struct Pair {
        Value value;
        Index index;
    };
    for (Count offset = 0; count > 0; --count, offset += Count{sizeof(Pair)}) {
        const Count index_offset = offset + Count{offsetof(Pair, index)};
        Pair best;
        Pair other;
        load(best.value, left, offset);
        load(best.index, left, index_offset);
        load(other.value, right, offset);
        load(other.index, right, index_offset);
        const bool beaten = std::is_same_v<Operation, Minimum> ? other.value < best.value : other.value > best.value;
        if (beaten || (other.value == best.value && other.index < best.index))
            best = other;
        store(best.value, result, offset);
        store(best.index, result, index_offset);
    }
}

/// Fills in the kernels of one operator.
template <typename Instructions>
class Table {
public:
    explicit Table(Operator operation) {
        switch (operation) {
        case Operator::sum: arithmetic<Sum>(); break;
        case Operator::product: arithmetic<Product>(); break;
        case Operator::minimum: ordering<Minimum>(); break;
        case Operator::maximum: ordering<Maximum>(); break;
        case Operator::bitwise_and: integers<And>(); break;
        case Operator::bitwise_or: integers<Or>(); break;
        case Operator::bitwise_xor: integers<Xor>(); break;
        case Operator::logical_and: logicals<And>(); break;
        case Operator::logical_or: logicals<Or>(); break;
        case Operator::logical_xor: logicals<Xor>(); break;
        case Operator::minimum_location: locations<Minimum>(); break;
        case Operator::maximum_location: locations<Maximum>(); break;
        }
    }

    const Kernels& kernels() const { return kernels_; }

private:
    template <typename Operation, typename T>
    static constexpr Kernel vectorised = &Instructions::template kernel<Operation, T>;

    Kernel& at(Representation representation) { return kernels_[static_cast<std::size_t>(representation)]; }

    /// In two's complement only comparisons care about the sign, and unsigned arithmetic cannot overflow.
    template <typename Operation>
    void integers() {
        at(int8) = at(uint8) = vectorised<Operation, std::uint8_t>;
        at(int16) = at(uint16) = vectorised<Operation, std::uint16_t>;
        at(int32) = at(uint32) = vectorised<Operation, std::uint32_t>;
        at(int64) = at(uint64) = vectorised<Operation, std::uint64_t>;
        at(int128) = scalar_kernel<Operation, Uint128>;
    }

    template <typename Operation>
    void reals() {
        at(float16) = scalar_kernel<Operation, Half>;
        at(float32) = vectorised<Operation, float>;
        at(float64) = vectorised<Operation, double>;
        at(float128) = scalar_kernel<Operation, Quad>;
        at(long_double) = scalar_kernel<Operation, long double>;
    }

    template <typename Operation>
    void arithmetic() {
        integers<Operation>();
        reals<Operation>();
        if constexpr (std::is_same_v<Operation, Sum>) {
            at(complex_float16) = complex_sum<scalar_kernel<Sum, Half>>;
            at(complex_float32) = complex_sum<vectorised<Sum, float>>;
            at(complex_float64) = complex_sum<vectorised<Sum, double>>;
            at(complex_float128) = complex_sum<scalar_kernel<Sum, Quad>>;
            at(complex_long_double) = complex_sum<scalar_kernel<Sum, long double>>;
        } else {
            at(complex_float16) = scalar_kernel<Product, Complex<Half>>;
            at(complex_float32) = scalar_kernel<Product, Complex<float>>;
            at(complex_float64) = scalar_kernel<Product, Complex<double>>;
            at(complex_float128) = scalar_kernel<Product, Complex<Quad>>;
            at(complex_long_double) = scalar_kernel<Product, Complex<long double>>;
        }
    }

    template <typename Operation>
    void ordering() {
        reals<Operation>();
        at(int8) = vectorised<Operation, std::int8_t>;
        at(int16) = vectorised<Operation, std::int16_t>;
        at(int32) = vectorised<Operation, std::int32_t>;
        at(int64) = vectorised<Operation, std::int64_t>;
        at(int128) = scalar_kernel<Operation, Int128>;
        at(uint8) = vectorised<Operation, std::uint8_t>;
        at(uint16) = vectorised<Operation, std::uint16_t>;
        at(uint32) = vectorised<Operation, std::uint32_t>;
        at(uint64) = vectorised<Operation, std::uint64_t>;
    }

    /// Fortran's .TRUE. is 1 or -1, depending on the compiler. Working bitwise keeps whichever it is.
    template <typename Bitwise>
    void logicals() {
        integers<Logical<Bitwise>>();
        at(logical8) = vectorised<Bitwise, std::uint8_t>;
        at(logical16) = vectorised<Bitwise, std::uint16_t>;
        at(logical32) = vectorised<Bitwise, std::uint32_t>;
        at(logical64) = vectorised<Bitwise, std::uint64_t>;
        at(logical128) = scalar_kernel<Bitwise, Uint128>;
    }

    template <typename Operation>
    void locations() {
        at(short_int) = location_kernel<Operation, short, int>;
        at(int_int) = location_kernel<Operation, int, int>;
        at(long_int) = location_kernel<Operation, long, int>;
        at(float_int) = location_kernel<Operation, float, int>;
        at(double_int) = location_kernel<Operation, double, int>;
        at(long_double_int) = location_kernel<Operation, long double, int>;
        at(float_float) = location_kernel<Operation, float, float>;
        at(double_double) = location_kernel<Operation, double, double>;
    }

    Kernels kernels_{};
};

} // namespace

InstructionSet best_instruction_set() {
#ifdef __x86_64__
    __builtin_cpu_init(); // This may run in a static initialiser.
    if (__builtin_cpu_supports("avx2"))
        return InstructionSet::avx2;
#endif
    return InstructionSet::baseline;
}

Kernels kernels_for(Operator operation, InstructionSet instructions) {
    if (instructions == InstructionSet::avx2)
        return Table<Avx2>(operation).kernels();
    return Table<Baseline>(operation).kernels();
}

} // namespace cohort
