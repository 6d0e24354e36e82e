/// The tool information interface: control variables. None is bound to an object.
#include "api/tool_entry.hpp"
#include "p2p/request.hpp"
#include "tool/control.hpp"
#include "tool/enumerations.hpp"

namespace cohort::api {

void T_cvar_get_num(int& count) {
    count = static_cast<int>(tool::control_variables().size());
}

void T_cvar_get_index(std::string_view name, int& index) {
    index = index_by_name(tool::control_variables(), [&](const Variable* variable) { return variable->name == name; });
}

void T_cvar_get_info(int index, char* name, int* name_length, int* verbosity, MPI_Datatype* datatype,
                     MPI_T_enum* enumeration, char* description, int* description_length, int* binding, int* scope) {
    const Variable& variable = *at_index(tool::control_variables(), index);
    const bool is_setting = variable.kind == Variable::Kind::setting;
    return_string(variable.name, name, name_length);
    return_string(fmt::format("{} Values: {}.", variable.meaning, variable.allowed), description, description_length);
    return_if_wanted(is_setting ? MPI_T_VERBOSITY_USER_BASIC : MPI_T_VERBOSITY_TUNER_DETAIL, verbosity);
    return_if_wanted(tool::datatype_of_control(variable), datatype);
    return_if_wanted(tool::enumeration_named(variable.name), enumeration);
    return_if_wanted(MPI_T_BIND_NO_OBJECT, binding);
    return_if_wanted(tool::scope_of(variable), scope);
}

void T_cvar_handle_alloc(int index, void* /*object*/, MPI_T_cvar_handle& handle, int& count) {
    handle = tool::add_control_handle(*at_index(tool::control_variables(), index), count);
}

void T_cvar_handle_free(MPI_T_cvar_handle& handle) {
    tool::free_control_handle(handle);
    handle = MPI_T_CVAR_HANDLE_NULL;
}

void T_cvar_read(MPI_T_cvar_handle handle, void* buffer) {
    tool::read_control(handle, value_buffer(buffer));
}

void T_cvar_write(MPI_T_cvar_handle handle, const void* buffer) {
    // Only the program's own requests count, and until it completes them. Anything that depends on timing could refuse
    // the write on some ranks only, which would then choose different algorithms.
    const bool collective_is_active = HandleTable::any_of(Kind::request, [](const Object& object) {
        const auto& request = static_cast<const Request&>(object);
        return request.active && request.is_collective();
    });
    tool::write_control(handle, value_buffer(buffer), collective_is_active);
}

} // namespace cohort::api

#include "tool_control.inc"
