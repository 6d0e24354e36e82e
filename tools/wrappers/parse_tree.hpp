/// Reads variables, assignments and calls out of the parse tree that gfortran prints for -fdump-fortran-original.
///
/// That format is not stable. Whatever is not understood is left out or marked as unknown, and is never an error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cohort::tools {

struct IntrinsicType {
    std::string name; ///< Such as "REAL".
    int kind = 0;

    bool operator==(const IntrinsicType&) const = default;
};

/// The possible values of an expression or its elements: integers, or handles of mpi_f08.
struct Values {
    std::vector<int> constants;
    std::vector<std::size_t> variables; ///< Indices into ParseTree::variables, whose values are possible too.
    bool has_unknown = false;

    void add(const Values& more);

    std::optional<int> constant() const {
        return constants.size() == 1 && variables.empty() && !has_unknown ? std::optional(constants[0]) : std::nullopt;
    }
};

struct ActualArgument {
    std::string designator;           ///< Without subscripts, as in "cells%mass". Empty for an expression.
    std::vector<IntrinsicType> types; ///< Its own, or those of all its components.
    bool is_derived = false;
    std::optional<std::int64_t> elements; ///< Known for a whole variable with constant bounds.
    Values values;
};

struct FortranCall {
    std::string caller;
    std::string callee; ///< The specific name, in lower case.
    std::vector<ActualArgument> arguments;
    std::optional<std::vector<std::size_t>> dummies; ///< The callee's dummy arguments, if it is in the same file.
};

struct ParseTree {
    std::vector<Values> variables; ///< Each variable's possible values, except those that it gets through calls.
    std::vector<FortranCall> calls;
};

ParseTree read_parse_tree(std::string_view text);

} // namespace cohort::tools
