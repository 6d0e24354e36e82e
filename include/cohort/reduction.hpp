/// Turns a function object into an MPI_Op: MPI's own where there is one. Part of <mpi.hpp>.
#pragma once

#include "data.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <new>

namespace mpi {

struct Minimum {
    template <typename T>
    T operator()(const T& left, const T& right) const {
        return std::min(left, right);
    }
};

struct Maximum {
    template <typename T>
    T operator()(const T& left, const T& right) const {
        return std::max(left, right);
    }
};

/// Lets MPI combine the ranks' values in any order, which can be faster. Without it they are combined in rank order.
template <typename Function>
struct Commutative {
    [[no_unique_address]] Function function;

    template <typename T>
    auto operator()(const T& left, const T& right) -> decltype(function(left, right)) {
        return function(left, right);
    }
};

template <typename Function>
Commutative(Function) -> Commutative<Function>;

namespace detail {

template <typename Function>
inline constexpr bool is_commutative = false;
template <typename Function>
inline constexpr bool is_commutative<Commutative<Function>> = true;

template <typename Function, template <typename> typename Standard, typename T>
concept Is = OneOf<Function, Standard<void>, Standard<T>>;

/// The standard defines each predefined operation for some types only.
template <typename T, typename Function>
auto predefined_operation() {
    constexpr bool truth = OneOf<T, bool>;
    constexpr bool integer = OneOf<T, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                                   unsigned long, long long, unsigned long long>;
    constexpr bool real = integer || OneOf<T, float, double, long double>;
    constexpr bool number = real || OneOf<T, std::complex<float>, std::complex<double>, std::complex<long double>>;
    // clang-format off
    if constexpr (number && Is<Function, std::plus, T>) return MPI_SUM;
    else if constexpr (number && Is<Function, std::multiplies, T>) return MPI_PROD;
    else if constexpr (real && OneOf<Function, Minimum>) return MPI_MIN;
    else if constexpr (real && OneOf<Function, Maximum>) return MPI_MAX;
    else if constexpr (integer && Is<Function, std::bit_and, T>) return MPI_BAND;
    else if constexpr (integer && Is<Function, std::bit_or, T>) return MPI_BOR;
    else if constexpr (integer && Is<Function, std::bit_xor, T>) return MPI_BXOR;
    else if constexpr ((integer || truth) && Is<Function, std::logical_and, T>) return MPI_LAND;
    else if constexpr ((integer || truth) && Is<Function, std::logical_or, T>) return MPI_LOR;
    // clang-format on
}

template <typename Function>
concept Stateless = std::is_empty_v<Function> && std::is_default_constructible_v<Function>;

/// An MPI_Op that calls `function`, for the blocking reductions made during this object's lifetime.
///
/// MPI tells an operation nothing but its operands. So a function with state is found through the calling thread, on
/// which Cohort runs the whole of a blocking collective.
template <typename T, typename Function>
class Reduction {
public:
    explicit Reduction([[maybe_unused]] Function& function) {
        static_assert(is_valid, "mpi: a reduction must take two elements and return one");
        if constexpr (!Stateless<Function>)
            outer_ = std::exchange(current_, &function);
    }
    Reduction(const Reduction&) = delete;
    Reduction& operator=(const Reduction&) = delete;
    ~Reduction() {
        if constexpr (!Stateless<Function>)
            current_ = outer_;
    }

    operator MPI_Op() const {
        if constexpr (!std::is_void_v<decltype(predefined_operation<T, Function>())>) {
            return predefined_operation<T, Function>();
        } else {
            static const auto op = result_of<MPI_Op>(MPI_Op_create_c, &apply, is_commutative<Function>);
            return op;
        }
    }

private:
    static constexpr bool is_valid = std::is_invocable_r_v<T, Function&, const T&, const T&>;

    static void apply(void* left, void* right, MPI_Count* count, MPI_Datatype*) {
        if constexpr (is_valid) {
            auto* const firsts = static_cast<std::byte*>(left);
            auto* const seconds = static_cast<std::byte*>(right);
            const std::size_t end = static_cast<std::size_t>(*count) * sizeof(T);
            for (std::size_t at = 0; at < end; at += sizeof(T)) {
                const T result = combine(Aligned(firsts + at).value(), Aligned(seconds + at).value());
                std::memcpy(seconds + at, std::addressof(result), sizeof(T));
            }
        }
    }

    /// MPI treats a struct as bytes, and does not align its own buffers for it.
    struct Aligned {
        explicit Aligned(const std::byte* source) { std::memcpy(bytes, source, sizeof(T)); }
        const T& value() const { return *std::launder(reinterpret_cast<const T*>(bytes)); }

        alignas(T) std::byte bytes[sizeof(T)];
    };

    static T combine(const T& left, const T& right) {
        if constexpr (Stateless<Function>)
            return static_cast<T>(Function()(left, right));
        else
            return static_cast<T>((*current_)(left, right));
    }

    static inline thread_local Function* current_ = nullptr;
    Function* outer_ = nullptr;
};

} // namespace detail
} // namespace mpi
