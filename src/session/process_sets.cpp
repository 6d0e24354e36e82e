#include "session/process_sets.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "comm/locality.hpp"
#include "engine/engine.hpp"
#include "group/algebra.hpp"

#include <algorithm>

namespace cohort {
namespace {

constexpr std::string_view world = "mpi://WORLD";
constexpr std::string_view self = "mpi://SELF";
constexpr std::string_view shared = "mpix://SHARED";

const std::vector<Program>& launched_programs() {
    static const auto& programs = *new std::vector(engine().launcher.programs()); // Outlives the exit handlers.
    return programs;
}

bool has(const std::vector<std::string>& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

Group members_of(const Program& program) {
    return Group::range(ProcessId{program.first_rank}, program.size);
}

/// The names of the sets that `member` belongs to, or those of all sets.
std::vector<std::string> set_names(std::optional<ProcessId> member) {
    std::vector<std::string> names{std::string(world), std::string(self), std::string(shared)};
    for (const Program& program : launched_programs())
        for (const std::string& name : program.process_sets)
            if ((!member || members_of(program).contains(*member)) && !has(names, name))
                names.push_back(name);
    return names;
}

Group members_named(std::string_view name) {
    if (name == world)
        return Group::range(ProcessId{0}, engine().job.size);
    if (name == self)
        return Group::range(engine().self, 1);
    if (name == shared)
        return host_group();
    Group members;
    for (const Program& program : launched_programs())
        if (has(program.process_sets, name))
            members = union_of(members, members_of(program));
    return members;
}

} // namespace

std::vector<std::string> own_process_sets() {
    return set_names(engine().self);
}

std::optional<ProcessSet> find_process_set(std::string_view name) {
    for (const std::string_view built_in : {world, self, shared})
        if (equal_ignoring_case(name, built_in)) // Programs written for MPICH or Open MPI use lower case too.
            name = built_in;
    const std::vector<std::string> names = set_names(std::nullopt);
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        return std::nullopt;
    return ProcessSet{static_cast<int>(found - names.begin()), members_named(name)};
}

Group members_of_set(std::string_view name) {
    if (const std::optional<ProcessSet> set = find_process_set(name))
        return set->members;
    fail(MPI_ERR_ARG, "there is no process set \"{}\"; this job has {}", name, join(set_names(std::nullopt), ", "));
}

} // namespace cohort
