#include "descriptor.hpp"

#include <gfortran_binding.h>

#include <numeric>

namespace cohort::fortran {
namespace {

/// The two kinds of descriptor number the types alike, except that these two are swapped.
unsigned char native_type(CFI_type_t standard_type) {
    const int type = standard_type & CFI_type_mask;
    return type == CFI_type_Character ? CFI_type_struct : type == CFI_type_struct ? CFI_type_Character : type;
}

} // namespace

Descriptor::Descriptor(const void* standard_descriptor) {
    const auto& array = *static_cast<const CFI_cdesc_t*>(standard_descriptor);
    first = static_cast<std::byte*>(array.base_addr);
    element_length = static_cast<std::ptrdiff_t>(array.elem_len);
    rank = array.rank;
    type = native_type(array.type);

    // The distances between components of derived types need not be multiples of their length.
    span = element_length;
    for (int i = 0; i < rank; ++i)
        if (span != 0 && array.dim[i].sm % span != 0)
            span = std::gcd(span, array.dim[i].sm);
    for (int i = 0; i < rank; ++i)
        dimensions[i] = {span == 0 ? 0 : array.dim[i].sm / span, 1, array.dim[i].extent};
}

} // namespace cohort::fortran
