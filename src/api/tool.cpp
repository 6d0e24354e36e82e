/// The tool information interface: initialization, enumerations and categories.
#include "api/tool_entry.hpp"
#include "tool/control.hpp"
#include "tool/enumerations.hpp"
#include "tool/events.hpp"
#include "tool/performance.hpp"

namespace cohort::api {
namespace {

using Indices = std::vector<int>;

/// The indices of those in `range` whose `category_of` has the index `category`.
template <typename Range, typename Projection>
Indices members_of(int category, const Range& range, Projection category_of) {
    at_index(categories, category);
    Indices members;
    for (int index = 0; index < std::ssize(range); ++index)
        if (static_cast<int>(std::invoke(category_of, range[index])) == category)
            members.push_back(index);
    return members;
}

Indices controls_in(int category) {
    return members_of(category, tool::control_variables(), &Variable::category);
}

Indices counters_in(int category) {
    return members_of(category, variables(Variable::Kind::counter), &Variable::category);
}

Indices events_in(int category) {
    return members_of(category, event_types(), &EventType::category);
}

Indices categories_in(int category) {
    Indices members = members_of(category, categories, [](const CategoryDescription&) { return Category::all; });
    std::erase(members, category);
    return members;
}

void return_indices(const Indices& members, int length, int* indices) {
    if (const Count count = std::min<Count>(not_negative(length, "len"), std::ssize(members)); count > 0)
        std::copy_n(members.begin(), count, &required(indices, "indices"));
}

} // namespace

void T_init_thread(int required_level, int& provided) {
    constexpr std::array levels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE};
    if (std::ranges::count(levels, required_level) == 0)
        fail(MPI_T_ERR_INVALID, "no such thread level");
    define_predefined_handles();
    ++tool_initializations;
    provided = required_level;
}

void T_finalize() {
    if (tool_initializations == 1)
        tool::deliver_events();
    if (tool_initializations == 0) // The lock was dropped for the callbacks.
        fail(MPI_T_ERR_NOT_INITIALIZED, "finalized meanwhile");
    if (--tool_initializations > 0)
        return;
    tool::free_all_registrations();
    tool::free_all_control_handles();
    tool::performance_sessions().all.clear();
}

void T_enum_get_info(MPI_T_enum handle, int* count, char* name, int* name_length) {
    const tool::Enumeration& enumeration = tool::enumeration_behind(handle);
    return_if_wanted(static_cast<int>(enumeration.items.size()), count);
    return_string(enumeration.name, name, name_length);
}

void T_enum_get_item(MPI_T_enum handle, int index, int* value, char* name, int* name_length) {
    return_string(at_index(tool::enumeration_behind(handle).items, index), name, name_length);
    return_if_wanted(index, value);
}

void T_category_get_num(int& count) {
    count = categories.size();
}

/// They never do.
void T_category_changed(int& update_number) {
    update_number = 0;
}

void T_category_get_index(std::string_view name, int& index) {
    index = index_by_name(categories, [&](const CategoryDescription& category) { return category.name == name; });
}

void T_category_get_info(int index, char* name, int* name_length, char* description, int* description_length,
                         int* controls, int* performance_variables, int* subcategories) {
    const CategoryDescription& category = at_index(categories, index);
    return_string(category.name, name, name_length);
    return_string(category.meaning, description, description_length);
    return_if_wanted(static_cast<int>(controls_in(index).size()), controls);
    return_if_wanted(static_cast<int>(counters_in(index).size()), performance_variables);
    return_if_wanted(static_cast<int>(categories_in(index).size()), subcategories);
}

void T_category_get_num_events(int index, int& count) {
    count = static_cast<int>(events_in(index).size());
}

void T_category_get_cvars(int index, int length, int* indices) {
    return_indices(controls_in(index), length, indices);
}

void T_category_get_pvars(int index, int length, int* indices) {
    return_indices(counters_in(index), length, indices);
}

void T_category_get_events(int index, int length, int* indices) {
    return_indices(events_in(index), length, indices);
}

void T_category_get_categories(int index, int length, int* indices) {
    return_indices(categories_in(index), length, indices);
}

} // namespace cohort::api

#include "tool.inc"
