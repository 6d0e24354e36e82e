#include "datatype/kinds.hpp"

#include "base/error.hpp"

#include <array>
#include <cfloat>
#include <initializer_list>
#include <string>

namespace cohort {
namespace {

struct FloatingKind {
    int precision;
    int range;
    MPI_Datatype real;
    MPI_Datatype complex;
};

FloatingKind floating_kind(int precision, int range) {
    static_assert(MPI_UNDEFINED < 0, "so any kind is good enough for it");
    if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED)
        fail(MPI_ERR_ARG, "p and r are both MPI_UNDEFINED, but one of them must be given");
    const std::array kinds{
        FloatingKind{FLT_DIG, -FLT_MIN_10_EXP, MPI_REAL4, MPI_COMPLEX8},
        FloatingKind{DBL_DIG, -DBL_MIN_10_EXP, MPI_REAL8, MPI_COMPLEX16},
        FloatingKind{LDBL_DIG, -LDBL_MIN_10_EXP, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
        FloatingKind{33, 4931, MPI_REAL16, MPI_COMPLEX32},
    };
    for (const FloatingKind& kind : kinds)
        if (precision <= kind.precision && range <= kind.range)
            return kind;
    if (precision > kinds.back().precision)
        fail(MPI_ERR_ARG, "p is {}, but no real kind has a precision above {}", precision, kinds.back().precision);
    fail(MPI_ERR_ARG, "r is {}, but no real kind has a range above {}", range, kinds.back().range);
}

Datatype& with_size(int size, const char* class_name, std::initializer_list<MPI_Datatype> handles) {
    std::string sizes;
    for (MPI_Datatype handle : handles) {
        Datatype& type = predefined_type(handle);
        if (type.size() == size)
            return type;
        sizes += (sizes.empty() ? "" : ", ") + std::to_string(type.size());
    }
    fail(MPI_ERR_ARG, "size is {}, but the sizes of {} are {}", size, class_name, sizes);
}

} // namespace

Datatype& real_kind(int precision, int range) {
    return predefined_type(floating_kind(precision, range).real);
}

Datatype& complex_kind(int precision, int range) {
    return predefined_type(floating_kind(precision, range).complex);
}

Datatype& integer_kind(int range) {
    const std::array kinds{std::pair{2, MPI_INTEGER1}, std::pair{4, MPI_INTEGER2}, std::pair{9, MPI_INTEGER4},
                           std::pair{18, MPI_INTEGER8}, std::pair{38, MPI_INTEGER16}};
    for (const auto& [digits, handle] : kinds)
        if (range <= digits)
            return predefined_type(handle);
    fail(MPI_ERR_ARG, "r is {}, but no integer kind has a range above {}", range, kinds.back().first);
}

Datatype& sized_kind(int type_class, int size) {
    switch (type_class) {
    case MPI_TYPECLASS_INTEGER:
        return with_size(size, "INTEGER", {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16});
    case MPI_TYPECLASS_REAL: return with_size(size, "REAL", {MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16});
    case MPI_TYPECLASS_COMPLEX:
        return with_size(size, "COMPLEX", {MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32});
    case MPIX_TYPECLASS_LOGICAL:
        return with_size(size, "LOGICAL", {MPI_LOGICAL1, MPI_LOGICAL2, MPI_LOGICAL4, MPI_LOGICAL8, MPI_LOGICAL16});
    default: fail(MPI_ERR_ARG, "typeclass is {}, but must be MPI_TYPECLASS_INTEGER, _REAL or _COMPLEX", type_class);
    }
}

Datatype* pair_of(const Datatype& value, const Datatype& index) {
    for (Datatype* type : predefined_types()) {
        const std::vector<SignatureEntry>& halves = type->map().signature;
        if (!halves.empty() && halves.front().type.get() == &value && halves.back().type.get() == &index)
            return type;
    }
    return nullptr;
}

} // namespace cohort
