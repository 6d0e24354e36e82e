/// The tool information interface: events, whose elements are all MPI_Count, and their one source. Hints are ignored.
#include "api/tool_entry.hpp"
#include "objects/info.hpp"
#include "tool/enumerations.hpp"
#include "tool/events.hpp"

#include <cstring>

namespace cohort::api {
namespace {

constexpr std::array<std::string_view, 1> source_names{"process"};

std::span<const Count> elements_of(MPI_T_event_instance instance) {
    const tool::Event& event = tool::event_behind(instance);
    return std::span(event.elements).first(event_types()[static_cast<std::size_t>(event.kind)].elements.size());
}

} // namespace

void T_source_get_num(int& count) {
    count = source_names.size();
}

void T_source_get_info(int index, char* name, int* name_length, char* description, int* description_length,
                       MPI_T_source_order* ordering, Count* ticks_per_second, Count* max_ticks, MPI_Info* info) {
    return_string(at_index(source_names, index), name, name_length);
    return_string("All threads of this process, timed by CLOCK_MONOTONIC.", description, description_length);
    return_if_wanted(MPI_T_SOURCE_ORDERED, ordering);
    return_if_wanted(second, ticks_per_second);
    return_if_wanted(forever, max_ticks);
    return_empty_info(info);
}

void T_source_get_timestamp(int index, Count& timestamp) {
    at_index(source_names, index);
    timestamp = now();
}

void T_event_get_num(int& count) {
    count = static_cast<int>(event_types().size());
}

void T_event_get_index(std::string_view name, int& index) {
    index = index_by_name(event_types(), [&](const EventType& type) { return type.name == name; });
}

void T_event_get_info(int index, char* name, int* name_length, int* verbosity, MPI_Datatype* datatypes,
                      MPI_Aint* displacements, int* elements, MPI_T_enum* enumeration, MPI_Info* info,
                      char* description, int* description_length, int* binding) {
    const EventType& type = at_index(event_types(), index);
    const auto count = static_cast<int>(type.elements.size());
    const Count room = elements && (datatypes || displacements) ? not_negative(*elements, "num_elements") : 0;
    for (int element = 0; element < std::min<Count>(count, room); ++element) {
        if (datatypes)
            datatypes[element] = MPI_COUNT;
        if (displacements)
            displacements[element] = element * MPI_Aint{sizeof(Count)};
    }
    return_if_wanted(count, elements);
    return_string(type.name, name, name_length);
    return_string(type.meaning, description, description_length);
    return_if_wanted(MPI_T_VERBOSITY_USER_DETAIL, verbosity);
    return_if_wanted(tool::enumeration_named(type.name), enumeration);
    return_if_wanted(MPI_T_BIND_NO_OBJECT, binding);
    return_empty_info(info);
}

void T_event_handle_alloc(int index, void* /*object*/, const Info* /*hints*/, MPI_T_event_registration& registration) {
    at_index(event_types(), index);
    registration = tool::add_registration(static_cast<EventKind>(index));
}

void T_event_handle_free(MPI_T_event_registration registration, void* user_data,
                         MPI_T_event_free_cb_function* callback) {
    tool::free_registration(registration, callback, user_data);
}

void T_event_handle_set_info(MPI_T_event_registration registration, const Info* /*hints*/) {
    tool::check_registration(registration);
}

void T_event_handle_get_info(MPI_T_event_registration registration, MPI_Info& used) {
    tool::check_registration(registration);
    return_empty_info(&used);
}

void T_event_register_callback(MPI_T_event_registration registration, MPI_T_cb_safety safety, const Info* /*hints*/,
                               void* user_data, MPI_T_event_cb_function* callback) {
    tool::set_callback(registration, safety, callback, user_data);
    Lifetime::calls_need_preparing = true;
}

void T_event_callback_set_info(MPI_T_event_registration registration, MPI_T_cb_safety safety, const Info* /*hints*/) {
    tool::check_callback(registration, safety);
}

void T_event_callback_get_info(MPI_T_event_registration registration, MPI_T_cb_safety safety, MPI_Info& used) {
    tool::check_callback(registration, safety);
    return_empty_info(&used);
}

void T_event_set_dropped_handler(MPI_T_event_registration registration, MPI_T_event_dropped_cb_function* handler) {
    tool::set_dropped_handler(registration, handler);
}

void T_event_read(MPI_T_event_instance instance, int index, void* buffer) {
    const Count element = at_index(elements_of(instance), index);
    std::memcpy(value_buffer(buffer), &element, sizeof element);
}

void T_event_copy(MPI_T_event_instance instance, void* buffer) {
    if (const std::span<const Count> elements = elements_of(instance); !elements.empty())
        std::memcpy(value_buffer(buffer), elements.data(), elements.size_bytes());
}

void T_event_get_timestamp(MPI_T_event_instance instance, Count& timestamp) {
    timestamp = tool::event_behind(instance).time;
}

void T_event_get_source(MPI_T_event_instance instance, int& source) {
    tool::event_behind(instance);
    source = 0;
}

} // namespace cohort::api

#include "tool_event.inc"
