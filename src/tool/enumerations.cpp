#include "tool/enumerations.hpp"

#include "registry/events.hpp"
#include "tool/control.hpp"
#include "tool/handles.hpp"

namespace cohort::tool {
namespace {

using Enumerations = Handles<MPI_T_enum, Enumeration>;

Enumerations describe_enumerations() {
    Enumerations table;
    for (const Variable* variable : control_variables())
        if (!variable->choices.empty())
            table.add({variable->name, variable->choices});
    for (const EventType& type : event_types())
        if (!type.elements.empty())
            table.add({type.name, type.elements});
    return table;
}

/// The handles stay valid for good.
Enumerations& enumerations() {
    static auto& table = *new Enumerations(describe_enumerations());
    return table;
}

} // namespace

MPI_T_enum enumeration_named(std::string_view name) {
    for (const auto& [handle, enumeration] : enumerations().all)
        if (enumeration.name == name)
            return handle;
    return MPI_T_ENUM_NULL;
}

const Enumeration& enumeration_behind(MPI_T_enum handle) {
    return enumerations()[handle];
}

} // namespace cohort::tool
