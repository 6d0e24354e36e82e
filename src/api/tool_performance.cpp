/// The tool information interface: performance variables. Each is one number, and none is bound to an object.
#include "api/tool_entry.hpp"
#include "tool/performance.hpp"

namespace cohort::api {
namespace {

std::span<const Variable> all_counters() {
    return variables(Variable::Kind::counter);
}

tool::Measurement& measurement(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return tool::performance_sessions()[session][handle];
}

/// MPI_T_PVAR_ALL_HANDLES stands for all that are neither continuous nor read-only.
template <typename Change>
void change_each(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const Change& change) {
    if (handle != MPI_T_PVAR_ALL_HANDLES)
        return change(measurement(session, handle));
    for (auto& [name, each] : tool::performance_sessions()[session].all)
        if (!tool::is_level(each.counter))
            change(each);
}

} // namespace

void T_pvar_get_num(int& count) {
    count = static_cast<int>(all_counters().size());
}

void T_pvar_get_index(std::string_view name, int variable_class, int& index) {
    index = index_by_name(all_counters(), [&](const Variable& counter) {
        return counter.name == name && tool::class_of_counter(counter) == variable_class;
    });
}

void T_pvar_get_info(int index, char* name, int* name_length, int* verbosity, int* variable_class,
                     MPI_Datatype* datatype, MPI_T_enum* enumeration, char* description, int* description_length,
                     int* binding, int* is_read_only, int* is_continuous, int* is_atomic) {
    const Variable& counter = at_index(all_counters(), index);
    const int is_level = tool::is_level(counter) ? 1 : 0;
    return_string(counter.name, name, name_length);
    return_string(counter.meaning, description, description_length);
    return_if_wanted(counter.needs_tracing ? MPI_T_VERBOSITY_USER_DETAIL : MPI_T_VERBOSITY_USER_BASIC, verbosity);
    return_if_wanted(tool::class_of_counter(counter), variable_class);
    return_if_wanted(tool::datatype_of_counter(counter), datatype);
    return_if_wanted(MPI_T_ENUM_NULL, enumeration);
    return_if_wanted(MPI_T_BIND_NO_OBJECT, binding);
    return_if_wanted(is_level, is_read_only);
    return_if_wanted(is_level, is_continuous);
    return_if_wanted(1 - is_level, is_atomic);
}

void T_pvar_session_create(MPI_T_pvar_session& session) {
    session = tool::performance_sessions().add({});
}

void T_pvar_session_free(MPI_T_pvar_session& session) {
    tool::performance_sessions().take(session);
    session = MPI_T_PVAR_SESSION_NULL;
}

void T_pvar_handle_alloc(MPI_T_pvar_session session, int index, void* /*object*/, MPI_T_pvar_handle& handle,
                         int& count) {
    tool::PerformanceSession& handles = tool::performance_sessions()[session];
    handle = handles.add(tool::Measurement(at_index(all_counters(), index)));
    count = 1;
}

void T_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle& handle) {
    tool::performance_sessions()[session].take(handle);
    handle = MPI_T_PVAR_HANDLE_NULL;
}

void T_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    change_each(session, handle, [](tool::Measurement& each) { each.set_running(true); });
}

void T_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    change_each(session, handle, [](tool::Measurement& each) { each.set_running(false); });
}

void T_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    change_each(session, handle, [](tool::Measurement& each) { each.reset(); });
}

void T_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* buffer) {
    measurement(session, handle).read(value_buffer(buffer));
}

void T_pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void* buffer) {
    measurement(session, handle).write(value_buffer(buffer));
}

void T_pvar_readreset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* buffer) {
    measurement(session, handle).read_and_reset(value_buffer(buffer));
}

} // namespace cohort::api

#include "tool_performance.inc"
