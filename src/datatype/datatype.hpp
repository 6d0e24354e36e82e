/// A datatype: where its bytes lie, which basic types they hold, and how the program made it.
///
/// Its type map never changes, and it keeps alive the types that it was made from.
#pragma once

#include "base/object.hpp"
#include "base/types.hpp"
#include "datatype/layout.hpp"
#include "objects/attributes.hpp"

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace cohort {

class Datatype;

/// The standard's groups of predefined types, which decide the operations that are defined on them.
enum class Family : std::uint8_t { none, integer, floating, complex, logical, byte, pair };

/// How a predefined type's value is stored. Types that agree in this share their reduction kernels.
// clang-format off
enum class Representation : std::uint8_t {
    none,
    int8, int16, int32, int64, int128,
    uint8, uint16, uint32, uint64,
    logical8, logical16, logical32, logical64, logical128,
    float16, float32, float64, float128, long_double,
    complex_float16, complex_float32, complex_float64, complex_float128, complex_long_double,
    short_int, int_int, long_int, float_int, double_int, long_double_int, float_float, double_double,
};
// clang-format on

/// Part of a type signature: `count` elements of one type.
struct SignatureEntry {
    Ref<const Datatype> type;
    Count count = 0;
};

/// The standard's type map, without its repetition.
struct TypeMap {
    Count size = 0;
    Count lower_bound = 0;
    Count extent = 0;
    Count true_lower_bound = 0;
    Count true_extent = 0;
    // A bound that was set by resizing, or by MPI_LB or MPI_UB, outranks the data's in any parent.
    bool has_lower_marker = false;
    bool has_upper_marker = false;
    Count alignment = 1;
    int depth = 0;           ///< How many constructors are nested.
    Count primitives = 0;    ///< What MPI_Get_elements counts: a pair has two.
    Count external_size = 0; ///< The size in external32.
    Loop layout;
    std::vector<SignatureEntry> signature; ///< Empty in a primitive type, and in one with no data.
};

/// What an array type takes of a dimension of `size` indices: a block of `length` at `start`, another every `period`
/// indices after it, and as much of the last one as fits.
struct Selection {
    Count size = 0;
    Count start = 0;
    Count length = 0;
    Count period = 0; ///< 0 if there is just one block.
};

/// The arguments of a type's constructor, as MPI_Type_get_contents returns them.
struct Contents {
    int combiner = MPI_COMBINER_NAMED;
    std::vector<int> integers;
    std::vector<MPI_Aint> addresses;
    std::vector<Count> large_counts;
    std::vector<Ref<Datatype>> types;
    std::vector<Selection> dimensions; ///< What those of an array type come to, the fastest first.
};

class Datatype : public Object {
public:
    /// A derived type, not yet committed.
    explicit Datatype(TypeMap map);
    /// A named type.
    Datatype(TypeMap map, Family family, Representation representation);

    Count size() const { return map_.size; }
    Count extent() const { return map_.extent; }
    Count lower_bound() const { return map_.lower_bound; }
    Count true_lower_bound() const { return map_.true_lower_bound; }
    Count true_extent() const { return map_.true_extent; }
    const TypeMap& map() const { return map_; }

    bool is_committed() const { return committed_; }
    bool is_predefined() const { return predefined_; }

    /// Whether any number of elements is one run of bytes, in order, that starts at the true lower bound.
    bool is_dense() const { return dense_; }

    /// All that a short message needs to know, in one load: the size if the type is committed and dense, starts at
    /// its buffer's address and is smaller than 2 GiB. Otherwise -1.
    Count plain_size() const { return plain_size_; }

    /// The one named type that all the data has, or null if there are several or there is no data.
    const Datatype* basic_type() const { return basic_type_; }
    /// The basic type's family.
    Family family() const { return family_; }
    /// The basic type's representation if this type is laid out just like it, and otherwise none.
    Representation representation() const { return representation_; }

    /// What an error message calls this type.
    std::string description() const;

    void commit();
    /// Commits the type and keeps it for ever. The program may not free it.
    void make_predefined();

private:
    std::int32_t plain_size_ = -1;
    bool committed_ = false;
    bool predefined_ = false;
    bool dense_ = false;
    Family family_ = Family::none;
    Representation representation_ = Representation::none;
    const Datatype* basic_type_ = nullptr;
    TypeMap map_;

public: // After the fields above, so that those share a cache line.
    std::string name;
    Contents contents;
    Attributes attributes;
};

/// Every named type. Each has its constant's value as its handle, and is never destroyed.
std::span<Datatype* const> predefined_types();

/// MPI_LB and MPI_UB, which MPI 3 removed. They have no data, and handles outside the ABI.
std::span<Datatype* const> bound_markers();

/// Throws an Error unless `handle` is the constant of a named type.
Datatype& predefined_type(MPI_Datatype handle);

namespace detail {
[[gnu::visibility("hidden")]] extern const Datatype* byte_type;
} // namespace detail

inline const Datatype& byte_type() {
    return *detail::byte_type;
}

} // namespace cohort
