/// A digest of a type signature, which is the sequence of basic types in some data, for two ranks to compare.
///
/// Equal signatures have equal digests, however their datatypes were built. Computing one takes time in the logarithm
/// of a count.
#pragma once

#include "analysis/misuse.hpp"
#include "datatype/datatype.hpp"

namespace cohort::analysis {

struct TypeSignature {
    /// Of arguments that are not valid. It agrees with any other, and the call itself will report them.
    TypeSignature() = default;
    /// Of the first `length` bytes of an endless row of `type`.
    TypeSignature(const Datatype& type, Count length);

    /// MPI_PACKED agrees with any types of its length, and so does MPI_BYTE, as working programs take for granted.
    bool agrees_with(const TypeSignature& other) const;

    /// As in "5 of MPI_INT".
    std::string describe() const;

    Count bytes = -1;
    Count count = 0; ///< In whole elements of the datatype.
    std::uint64_t digest = 0;
    std::uint64_t is_raw = 0;
    FixedText<96> type_name;
};

} // namespace cohort::analysis
