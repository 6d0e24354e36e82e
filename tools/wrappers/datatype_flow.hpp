/// Follows the datatypes in one Fortran source through assignments, arguments and MPI's type constructors.
///
/// The order of statements is ignored: a variable may hold anything that it is given anywhere.
#pragma once

#include "wrappers/parse_tree.hpp"

#include <set>

namespace cohort::tools {

struct DatatypeOrigins {
    std::set<int> predefined; ///< The handles of all that it may be, or be made of.
    bool is_constructed = false;
    bool is_struct = false;
    std::optional<int> items; ///< How many of them it has, if it can only be that many in a row.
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
        std::optional<int> copies; ///< Of a contiguous type.
    };
    struct Variable {
        Values values;
        std::vector<Construction> constructions;
    };

    void follow(const FortranCall& call, std::size_t position);

    std::vector<Variable> variables_;
};

} // namespace cohort::tools
