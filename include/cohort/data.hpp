/// Describes a value or a contiguous range to MPI: its address, its count and its datatype. Part of <mpi.hpp>.
///
/// Misuse fails one static_assert that says what would be right, and causes no further compiler errors.
#pragma once

#include "handle.hpp"

#include <complex>
#include <cstddef>
#include <memory>
#include <ranges>
#include <type_traits>

namespace mpi {

/// A type whose bytes mean the same in another process.
template <typename T>
concept Plain = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T> &&
                !std::is_pointer_v<T> && !std::is_member_pointer_v<T> && !std::ranges::view<std::remove_cv_t<T>>;

namespace detail {

template <typename T, typename... Options>
concept OneOf = (std::is_same_v<T, Options> || ...);

template <std::size_t size>
MPI_Datatype datatype_of_bytes() {
    static const auto type = [] {
        auto created = result_of<MPI_Datatype>(MPI_Type_contiguous_c, MPI_Count{size}, MPI_BYTE);
        check(MPI_Type_commit(&created));
        return created;
    }();
    return type;
}

} // namespace detail

/// MPI's own datatype for T, or else a run of bytes. Do not free it.
template <typename T>
MPI_Datatype datatype() {
    using detail::OneOf;
    // clang-format off
    if constexpr (std::is_enum_v<T> && !OneOf<T, std::byte>) return datatype<std::underlying_type_t<T>>();
    else if constexpr (OneOf<T, std::byte>) return MPI_BYTE;
    else if constexpr (OneOf<T, bool>) return MPI_CXX_BOOL;
    else if constexpr (OneOf<T, char>) return MPI_CHAR;
    else if constexpr (OneOf<T, wchar_t>) return MPI_WCHAR;
    else if constexpr (OneOf<T, signed char>) return MPI_SIGNED_CHAR;
    else if constexpr (OneOf<T, unsigned char>) return MPI_UNSIGNED_CHAR;
    else if constexpr (OneOf<T, short>) return MPI_SHORT;
    else if constexpr (OneOf<T, unsigned short>) return MPI_UNSIGNED_SHORT;
    else if constexpr (OneOf<T, int>) return MPI_INT;
    else if constexpr (OneOf<T, unsigned>) return MPI_UNSIGNED;
    else if constexpr (OneOf<T, long>) return MPI_LONG;
    else if constexpr (OneOf<T, unsigned long>) return MPI_UNSIGNED_LONG;
    else if constexpr (OneOf<T, long long>) return MPI_LONG_LONG;
    else if constexpr (OneOf<T, unsigned long long>) return MPI_UNSIGNED_LONG_LONG;
    else if constexpr (OneOf<T, float>) return MPI_FLOAT;
    else if constexpr (OneOf<T, double>) return MPI_DOUBLE;
    else if constexpr (OneOf<T, long double>) return MPI_LONG_DOUBLE;
    else if constexpr (OneOf<T, std::complex<float>>) return MPI_CXX_FLOAT_COMPLEX;
    else if constexpr (OneOf<T, std::complex<double>>) return MPI_CXX_DOUBLE_COMPLEX;
    else if constexpr (OneOf<T, std::complex<long double>>) return MPI_CXX_LONG_DOUBLE_COMPLEX;
    else return detail::datatype_of_bytes<sizeof(T)>();
    // clang-format on
}

namespace detail {

template <typename T>
concept Contiguous = std::ranges::contiguous_range<T&> && std::ranges::sized_range<T&>;

template <typename T>
auto* first_of(T& data) {
    if constexpr (Contiguous<T>)
        return std::ranges::data(data);
    else
        return std::addressof(data);
}

/// The element type of `Data`, const if it cannot be written.
template <typename Data>
using Stored = std::remove_pointer_t<decltype(first_of(std::declval<Data&>()))>;

template <typename Data>
using Element = std::remove_cv_t<Stored<Data>>;

/// Whether the elements outlive an argument of this type, as a forwarding reference deduces it.
template <typename Data>
concept Lasting = std::is_lvalue_reference_v<Data> || std::ranges::borrowed_range<Data>;

struct Buffer {
    void* address;
    MPI_Count count;
    MPI_Datatype type;
};

template <typename Data>
[[gnu::always_inline]] inline Buffer input(Data& data) {
    if constexpr (std::ranges::range<Data&> && !Contiguous<Data>)
        static_assert(Contiguous<Data>, "mpi: a range must be contiguous, as std::vector and std::span are");
    else if constexpr (std::is_pointer_v<Data>)
        static_assert(Plain<Data>, "mpi: a pointer has no length; pass a std::span");
    else
        static_assert(Plain<Element<Data>>, "mpi: elements must be trivially copyable, and no pointers or views");

    MPI_Count count = 1;
    if constexpr (Contiguous<Data>)
        count = std::ranges::ssize(data);
    return {const_cast<Element<Data>*>(first_of(data)), count, datatype<Element<Data>>()};
}

template <typename Data>
[[gnu::always_inline]] inline Buffer output(std::remove_reference_t<Data>& data) {
    static_assert(!std::is_const_v<Stored<Data>>, "mpi: cannot receive into something const");
    static_assert(Lasting<Data>, "mpi: cannot receive into a temporary");
    return input(data);
}

template <typename Data>
[[gnu::always_inline]] inline Buffer lasting_input(std::remove_reference_t<Data>& data) {
    static_assert(Lasting<Data>, "mpi: a temporary would be gone before the request completes");
    return input(data);
}

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_to_fit(const char* call, MPI_Count in, MPI_Count out) {
    throw Error(MPI_ERR_COUNT, std::string(call) + ": an input of " + std::to_string(in) + " elements does not fit " +
                                   "an output of " + std::to_string(out) + " (MPI_ERR_COUNT)");
}

/// The two buffers of a collective.
struct Transfer {
    Buffer in;
    Buffer out;

    void require(bool fits, const char* call) const {
        if (!fits) [[unlikely]]
            fail_to_fit(call, in.count, out.count);
    }
    /// MPI_IN_PLACE if input and output are the same data.
    const void* source() const { return in.address == out.address ? MPI_IN_PLACE : in.address; }
};

template <typename Out, typename In>
[[gnu::always_inline]] inline Transfer transfer(In& in, std::remove_reference_t<Out>& out) {
    static_assert(std::is_same_v<Element<In>, Element<Out>>, "mpi: input and output must have the same elements");
    return {input(in), output<Out>(out)};
}

} // namespace detail
} // namespace mpi
