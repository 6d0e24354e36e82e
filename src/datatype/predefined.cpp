/// The named datatypes. Fortran's have the sizes that its compilers give them by default.
#include "base/error.hpp"
#include "datatype/constructors.hpp"
#include "datatype/datatype.hpp"

#include <array>
#include <type_traits>

namespace cohort {
namespace {

static_assert(sizeof(long) == 8 && sizeof(MPI_Aint) == 8, "the tables below are those of a 64-bit system");

using enum Representation;

constexpr Representation plain_char = std::is_signed_v<char> ? int8 : uint8;

// The ABI gives the named types handles in one small range, which starts at the null handle.
constexpr std::size_t handle_range = 256;
std::array<Datatype*, handle_range> by_handle;
std::array<Datatype*, handle_range> in_order;
std::size_t type_count = 0;

std::size_t slot_of(MPI_Datatype handle) {
    return reinterpret_cast<std::uintptr_t>(handle) - reinterpret_cast<std::uintptr_t>(MPI_DATATYPE_NULL);
}

void define(MPI_Datatype handle, const char* name, TypeMap map, Family family, Representation representation) {
    auto* type = new Datatype(std::move(map), family, representation);
    type->handle = reinterpret_cast<std::uintptr_t>(handle);
    type->name = name;
    by_handle[slot_of(handle)] = in_order[type_count++] = type;
}

/// `external_size` is 0 where external32 keeps the size.
void primitive(MPI_Datatype handle, const char* name, Family family, Representation representation, Count size,
               Count external_size = 0) {
    TypeMap map;
    map.size = map.extent = map.true_extent = size;
    map.alignment = family == Family::complex ? size / 2 : size;
    map.primitives = 1;
    map.external_size = external_size > 0 ? external_size : size;
    map.layout = run_of_bytes(size);
    define(handle, name, std::move(map), family, representation);
}

void pair(MPI_Datatype handle, const char* name, Representation representation, MPI_Datatype value_handle,
          MPI_Datatype index_handle) {
    const Datatype& value = predefined_type(value_handle);
    const Datatype& index = predefined_type(index_handle);
    TypeBuilder builder;
    builder.add_block(0, 1, value);
    builder.add_block(std::max(value.size(), index.map().alignment), 1, index);
    TypeMap map = std::move(builder).finish();
    map.depth = 0;
    define(handle, name, std::move(map), Family::pair, representation);
}

#define NAMED(constant) constant, #constant

void define_c_types() {
    // The standard defines no arithmetic on MPI_CHAR, but programs rely on it and other libraries allow it.
    primitive(NAMED(MPI_CHAR), Family::integer, plain_char, 1);
    primitive(NAMED(MPI_SIGNED_CHAR), Family::integer, int8, 1);
    primitive(NAMED(MPI_UNSIGNED_CHAR), Family::integer, uint8, 1);
    primitive(NAMED(MPI_SHORT), Family::integer, int16, 2);
    primitive(NAMED(MPI_UNSIGNED_SHORT), Family::integer, uint16, 2);
    primitive(NAMED(MPI_INT), Family::integer, int32, 4);
    primitive(NAMED(MPI_UNSIGNED), Family::integer, uint32, 4);
    primitive(NAMED(MPI_LONG), Family::integer, int64, 8, 4);
    primitive(NAMED(MPI_UNSIGNED_LONG), Family::integer, uint64, 8, 4);
    primitive(NAMED(MPI_LONG_LONG_INT), Family::integer, int64, 8);
    primitive(NAMED(MPI_UNSIGNED_LONG_LONG), Family::integer, uint64, 8);
    primitive(NAMED(MPI_INT8_T), Family::integer, int8, 1);
    primitive(NAMED(MPI_UINT8_T), Family::integer, uint8, 1);
    primitive(NAMED(MPI_INT16_T), Family::integer, int16, 2);
    primitive(NAMED(MPI_UINT16_T), Family::integer, uint16, 2);
    primitive(NAMED(MPI_INT32_T), Family::integer, int32, 4);
    primitive(NAMED(MPI_UINT32_T), Family::integer, uint32, 4);
    primitive(NAMED(MPI_INT64_T), Family::integer, int64, 8);
    primitive(NAMED(MPI_UINT64_T), Family::integer, uint64, 8);
    primitive(NAMED(MPI_AINT), Family::integer, int64, 8);
    primitive(NAMED(MPI_COUNT), Family::integer, int64, 8);
    primitive(NAMED(MPI_OFFSET), Family::integer, int64, 8);
    primitive(NAMED(MPI_FLOAT), Family::floating, float32, 4);
    primitive(NAMED(MPI_DOUBLE), Family::floating, float64, 8);
    primitive(NAMED(MPI_LONG_DOUBLE), Family::floating, long_double, 16);
    primitive(NAMED(MPI_C_COMPLEX), Family::complex, complex_float32, 8);
    primitive(NAMED(MPI_C_DOUBLE_COMPLEX), Family::complex, complex_float64, 16);
    primitive(NAMED(MPI_C_LONG_DOUBLE_COMPLEX), Family::complex, complex_long_double, 32);
    primitive(NAMED(MPI_CXX_FLOAT_COMPLEX), Family::complex, complex_float32, 8);
    primitive(NAMED(MPI_CXX_DOUBLE_COMPLEX), Family::complex, complex_float64, 16);
    primitive(NAMED(MPI_CXX_LONG_DOUBLE_COMPLEX), Family::complex, complex_long_double, 32);
    primitive(NAMED(MPI_C_BOOL), Family::logical, uint8, 1);
    primitive(NAMED(MPI_CXX_BOOL), Family::logical, uint8, 1);
    primitive(NAMED(MPI_WCHAR), Family::none, uint32, 4, 2);
    primitive(NAMED(MPI_BYTE), Family::byte, uint8, 1);
    primitive(NAMED(MPI_PACKED), Family::none, uint8, 1);
    pair(NAMED(MPI_SHORT_INT), short_int, MPI_SHORT, MPI_INT);
    pair(NAMED(MPI_2INT), int_int, MPI_INT, MPI_INT);
    pair(NAMED(MPI_LONG_INT), long_int, MPI_LONG, MPI_INT);
    pair(NAMED(MPI_FLOAT_INT), float_int, MPI_FLOAT, MPI_INT);
    pair(NAMED(MPI_DOUBLE_INT), double_int, MPI_DOUBLE, MPI_INT);
    pair(NAMED(MPI_LONG_DOUBLE_INT), long_double_int, MPI_LONG_DOUBLE, MPI_INT);
}

void define_fortran_types() {
    primitive(NAMED(MPI_CHARACTER), Family::integer, plain_char, 1);
    primitive(NAMED(MPI_INTEGER), Family::integer, int32, 4);
    primitive(NAMED(MPI_INTEGER1), Family::integer, int8, 1);
    primitive(NAMED(MPI_INTEGER2), Family::integer, int16, 2);
    primitive(NAMED(MPI_INTEGER4), Family::integer, int32, 4);
    primitive(NAMED(MPI_INTEGER8), Family::integer, int64, 8);
    primitive(NAMED(MPI_INTEGER16), Family::integer, int128, 16);
    primitive(NAMED(MPI_REAL), Family::floating, float32, 4);
    primitive(NAMED(MPI_DOUBLE_PRECISION), Family::floating, float64, 8);
    primitive(NAMED(MPI_REAL2), Family::floating, float16, 2);
    primitive(NAMED(MPI_REAL4), Family::floating, float32, 4);
    primitive(NAMED(MPI_REAL8), Family::floating, float64, 8);
    primitive(NAMED(MPI_REAL16), Family::floating, float128, 16);
    primitive(NAMED(MPI_COMPLEX), Family::complex, complex_float32, 8);
    primitive(NAMED(MPI_DOUBLE_COMPLEX), Family::complex, complex_float64, 16);
    primitive(NAMED(MPI_COMPLEX4), Family::complex, complex_float16, 4);
    primitive(NAMED(MPI_COMPLEX8), Family::complex, complex_float32, 8);
    primitive(NAMED(MPI_COMPLEX16), Family::complex, complex_float64, 16);
    primitive(NAMED(MPI_COMPLEX32), Family::complex, complex_float128, 32);
    primitive(NAMED(MPI_LOGICAL), Family::logical, logical32, 4);
    primitive(NAMED(MPI_LOGICAL1), Family::logical, logical8, 1);
    primitive(NAMED(MPI_LOGICAL2), Family::logical, logical16, 2);
    primitive(NAMED(MPI_LOGICAL4), Family::logical, logical32, 4);
    primitive(NAMED(MPI_LOGICAL8), Family::logical, logical64, 8);
    primitive(NAMED(MPI_LOGICAL16), Family::logical, logical128, 16);
    pair(NAMED(MPI_2INTEGER), int_int, MPI_INTEGER, MPI_INTEGER);
    pair(NAMED(MPI_2REAL), float_float, MPI_REAL, MPI_REAL);
    pair(NAMED(MPI_2DOUBLE_PRECISION), double_double, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION);
}

#undef NAMED

Datatype* new_marker(MPI_Datatype handle, const char* name, bool TypeMap::* bound) {
    TypeMap map;
    map.*bound = true;
    auto* type = new Datatype(std::move(map), Family::none, none);
    type->handle = reinterpret_cast<std::uintptr_t>(handle);
    type->name = name;
    return type;
}

/// Runs before every ordinary static initialiser, so that no use of a named type needs a guard.
[[gnu::constructor(101)]] void define_types() {
    define_c_types();
    define_fortran_types();
    detail::byte_type = &predefined_type(MPI_BYTE);
}

} // namespace

const Datatype* detail::byte_type = nullptr;

std::span<Datatype* const> predefined_types() {
    return {in_order.data(), type_count};
}

std::span<Datatype* const> bound_markers() {
    static const std::array markers{new_marker(MPI_ABI_LB, "MPI_LB", &TypeMap::has_lower_marker),
                                    new_marker(MPI_ABI_UB, "MPI_UB", &TypeMap::has_upper_marker)};
    return markers;
}

Datatype& predefined_type(MPI_Datatype handle) {
    const std::size_t slot = slot_of(handle);
    if (slot >= by_handle.size() || !by_handle[slot])
        fail(MPI_ERR_TYPE, "{} is not a predefined datatype", static_cast<const void*>(handle));
    return *by_handle[slot];
}

} // namespace cohort
