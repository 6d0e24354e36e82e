/// Reads the subroutine calls out of the parse tree that gfortran prints for -fdump-fortran-original.
///
/// That format is not a promise. Whatever is not understood is left out or left empty, and is never an error.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cohort::tools {

struct ActualArgument {
    std::string variable;     ///< Without subscripts, as in "cells%mass". Empty for an expression.
    std::string type;         ///< Of the variable, such as "REAL".
    int kind = 0;             ///< Of the variable, if its type is an intrinsic one.
    std::optional<int> value; ///< Of an integer constant, or of a constant that holds just one integer.
};

struct FortranCall {
    std::string caller;
    std::string callee; ///< The specific name, in lower case.
    std::vector<ActualArgument> arguments;
};

std::vector<FortranCall> calls_in(std::string_view parse_tree);

} // namespace cohort::tools
