#include "tool/control.hpp"

#include "engine/engine.hpp"
#include "registry/settings.hpp"
#include "tool/handles.hpp"

#include <algorithm>
#include <cstring>

namespace cohort::tool {
namespace {

struct ControlHandle {
    const Variable* variable;
    std::size_t count;
};

Handles<MPI_T_cvar_handle, ControlHandle>& handles() {
    static auto& table = *new Handles<MPI_T_cvar_handle, ControlHandle>;
    return table;
}

Settings current_settings() try { return peek_at_settings(); } catch (const Error& error) {
    throw Error(MPI_T_ERR_NOT_ACCESSIBLE, error.message);
}

void require_writable(const Variable& variable, bool collective_is_active) {
    using enum Variable::Change;
    if (variable.change == never || (variable.change == before_start && Engine::has_started()))
        fail(MPI_T_ERR_CVAR_SET_NEVER, "{} cannot change any more", variable.name);
    if (variable.change == between_collectives && collective_is_active)
        fail(MPI_T_ERR_CVAR_SET_NOT_NOW, "{} cannot change while a collective is active", variable.name);
}

} // namespace

std::span<const Variable* const> control_variables() {
    static const auto& table = *[] {
        auto* all = new std::vector<const Variable*>;
        for (const Variable::Kind kind : {Variable::Kind::setting, Variable::Kind::tunable})
            for (const Variable& variable : variables(kind))
                all->push_back(&variable);
        return all;
    }();
    return table;
}

MPI_Datatype datatype_of_control(const Variable& variable) {
    if (variable.text_in)
        return MPI_CHAR;
    return variable.choices.empty() ? MPI_COUNT : MPI_INT;
}

int scope_of(const Variable& variable) {
    if (variable.change == Variable::Change::never)
        return MPI_T_SCOPE_READONLY;
    const bool is_local = variable.kind == Variable::Kind::setting || variable.category == Category::progress ||
                          variable.category == Category::job;
    return is_local ? MPI_T_SCOPE_LOCAL : MPI_T_SCOPE_ALL_EQ;
}

MPI_T_cvar_handle add_control_handle(const Variable& variable, int& count) {
    constexpr std::size_t least_room_for_text = 256; // The environment may yet change.
    const std::size_t elements =
        variable.text_in ? std::max(least_room_for_text, (current_settings().*variable.text_in).size() + 1) : 1;
    count = static_cast<int>(elements);
    return handles().add({&variable, elements});
}

void free_control_handle(MPI_T_cvar_handle handle) {
    handles().take(handle);
}

void free_all_control_handles() {
    handles().all.clear();
}

void read_control(MPI_T_cvar_handle handle, void* buffer) {
    const auto [variable, count] = handles()[handle];
    const Settings values = current_settings();
    if (variable->text_in) {
        const std::string text = (values.*variable->text_in).substr(0, count - 1);
        std::memcpy(buffer, text.c_str(), text.size() + 1);
    } else if (const Count amount = variable->number_in(values); variable->choices.empty()) {
        std::memcpy(buffer, &amount, sizeof amount);
    } else {
        const auto choice = static_cast<int>(amount);
        std::memcpy(buffer, &choice, sizeof choice);
    }
}

void write_control(MPI_T_cvar_handle handle, const void* buffer, bool collective_is_active) {
    const Variable& variable = *handles()[handle].variable;
    require_writable(variable, collective_is_active);
    assert(datatype_of_control(variable) == MPI_COUNT);
    Count amount = 0;
    std::memcpy(&amount, buffer, sizeof amount);
    const std::string text = std::to_string(amount);
    if (Settings trial; !variable.parse(text, trial))
        fail(MPI_T_ERR_INVALID, "{} must be {}", variable.name, variable.allowed);
    override_value(variable, text);
    if (variable.tunable && Engine::has_started()) // Only this field, since I/O threads read others without the lock.
        tunables.*variable.tunable = amount;
}

} // namespace cohort::tool
