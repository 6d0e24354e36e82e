/// Follows the datatypes in one Fortran source through assignments, arguments and MPI's type constructors.
///
/// The analysis is flow-insensitive: a variable may hold any value that is assigned to it anywhere.
#pragma once

#include "wrappers/parse_tree.hpp"

#include <set>

namespace cohort::tools {

struct DatatypeOrigins {
    std::set<int> predefined; ///< The predefined datatypes that it may be, or be built from.
    bool is_constructed = false;
    bool is_struct = false;
    std::optional<int> items; ///< How many of those it holds, if it is contiguous and the number is known.
};

class DatatypeFlow {
public:
    explicit DatatypeFlow(const ParseTree& tree);

    /// Nothing if the datatype may come from code that cannot be followed.
    std::optional<DatatypeOrigins> origins(const Values& datatype) const;

private:
    struct Construction {
        Values old_type;
        bool is_struct;
        std::optional<int> copies; ///< The count of MPI_Type_contiguous, if known.
    };
    struct Variable {
        Values values;
        std::vector<Construction> constructions;
    };

    void follow(const FortranCall& call, std::size_t position);

    std::vector<Variable> variables_;
};

} // namespace cohort::tools
