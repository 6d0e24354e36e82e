#include "wrappers/datatype_flow.hpp"

#include "base/text.hpp"
#include "wrappers/signatures.hpp"

#include <algorithm>
#include <map>

#include <mpi.h>

namespace cohort::tools {

DatatypeFlow::DatatypeFlow(const ParseTree& tree) {
    for (const Values& values : tree.variables)
        variables_.push_back({values, {}});
    for (const FortranCall& call : tree.calls)
        for (std::size_t position = 0; position < call.arguments.size(); ++position)
            follow(call, position);
}

void DatatypeFlow::follow(const FortranCall& call, std::size_t position) {
    const Values& actual = call.arguments[position].values;
    if (call.dummies && position < call.dummies->size()) {
        const std::size_t dummy = (*call.dummies)[position];
        variables_[dummy].values.add(actual);
        for (const std::size_t variable : actual.variables)
            variables_[variable].values.variables.push_back(dummy);
        return;
    }

    const std::string_view callee = generic_name(call.callee);
    const auto reads = [&](const DatatypeInput& input) {
        return input.datatype == position && equal_ignoring_case(input.function, callee);
    };
    if (std::ranges::any_of(datatype_inputs, reads))
        return;
    const auto* constructor = std::ranges::find_if(type_constructors, [&](const TypeConstructor& each) {
        return each.new_type == position && equal_ignoring_case(each.function, callee);
    });
    for (const std::size_t variable : actual.variables) {
        if (constructor == type_constructors.end()) {
            variables_[variable].values.has_unknown = true;
            continue;
        }
        Construction made{call.arguments[constructor->old_type].values, callee == "mpi_type_create_struct", {}};
        if (callee == "mpi_type_contiguous")
            made.copies = call.arguments[0].values.constant();
        else if (callee == "mpi_type_dup")
            made.copies = 1;
        variables_[variable].constructions.push_back(std::move(made));
    }
}

std::optional<DatatypeOrigins> DatatypeFlow::origins(const Values& datatype) const {
    DatatypeOrigins found;
    std::set<std::optional<int>> item_counts;
    std::map<std::size_t, std::optional<int>> visited;
    std::vector<std::pair<const Values*, std::optional<int>>> pending{{&datatype, 1}};
    while (!pending.empty()) {
        const auto [values, items] = pending.back();
        pending.pop_back();
        if (values->has_unknown)
            return {};
        for (const int handle : values->constants)
            if (handle != reinterpret_cast<std::intptr_t>(MPI_DATATYPE_NULL)) {
                found.predefined.insert(handle);
                item_counts.insert(items);
            }
        for (const std::size_t variable : values->variables) {
            if (const auto [earlier, is_new] = visited.try_emplace(variable, items); !is_new) {
                if (earlier->second != items)
                    item_counts.insert(std::nullopt);
                continue;
            }
            const auto& [assigned, constructions] = variables_[variable];
            if (assigned.constants.empty() && assigned.variables.empty() && constructions.empty())
                return {}; // Such as a dummy argument of a procedure that only other files call.
            pending.emplace_back(&assigned, items);
            for (const Construction& made : constructions) {
                found.is_constructed = true;
                found.is_struct |= made.is_struct;
                int product = 0;
                const bool is_known = items && made.copies && !__builtin_mul_overflow(*items, *made.copies, &product);
                pending.emplace_back(&made.old_type, is_known ? std::optional(product) : std::nullopt);
            }
        }
    }
    if (item_counts.size() == 1)
        found.items = *item_counts.begin();
    return found;
}

} // namespace cohort::tools
