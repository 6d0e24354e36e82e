/// The loops of the predefined reductions: one for each operator and representation.
///
/// Every instruction set gives the same bits, so ranks on different CPUs agree.
#pragma once

#include "datatype/datatype.hpp"

#include <array>
#include <cstdint>

namespace cohort {

/// Sets result[i] to left[i] op right[i]. The arrays need no alignment, and the result may be one of the operands.
using Kernel = void (*)(const void* left, const void* right, void* result, Count count);

/// By representation. Null where the operator has no meaning.
using Kernels = std::array<Kernel, static_cast<std::size_t>(Representation::double_double) + 1>;

enum class Operator : std::uint8_t {
    sum,
    product,
    minimum,
    maximum,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    logical_and,
    logical_or,
    logical_xor,
    minimum_location,
    maximum_location,
};

/// The baseline is the 16-byte vectors that every 64-bit CPU has: SSE2 or NEON.
enum class InstructionSet : std::uint8_t { baseline, avx2 };

InstructionSet best_instruction_set();

Kernels kernels_for(Operator operation, InstructionSet instructions);

} // namespace cohort
