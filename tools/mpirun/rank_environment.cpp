#include "mpirun/rank_environment.hpp"

#include "base/text.hpp"
#include "common/installation.hpp"
#include "mpirun/executable.hpp"
#include "mpirun/needed_libraries.hpp"
#include "mpirun/prrte.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include <unistd.h>

namespace cohort::tools {
namespace {

struct PositionVariable {
    const char* name;
    std::optional<int> Position::* value;
};

constexpr std::array<PositionVariable, 12> position_variables{{
    {"COHORT_RANK", &Position::rank},
    {"COHORT_SIZE", &Position::size},
    {"COHORT_LOCAL_RANK", &Position::local_rank},
    {"COHORT_LOCAL_SIZE", &Position::local_size},
    {"OMPI_COMM_WORLD_RANK", &Position::rank},
    {"OMPI_COMM_WORLD_SIZE", &Position::size},
    {"OMPI_COMM_WORLD_LOCAL_RANK", &Position::local_rank},
    {"OMPI_COMM_WORLD_LOCAL_SIZE", &Position::local_size},
    {"PMI_RANK", &Position::rank},
    {"PMI_SIZE", &Position::size},
    {"MPI_LOCALRANKID", &Position::local_rank},
    {"MPI_LOCALNRANKS", &Position::local_size},
}};

/// Without a PMI server, each copy of a program on MPICH's or Intel's own library would run as a job of one rank. Their
/// PMI client fails on a PMI_PORT that is not "host:port", and prints it. So this text must have no colon.
constexpr const char* pmi_port_refusal =
    "[cohort] this program uses its own MPICH or Intel MPI, which the mpirun of Cohort cannot start. Start it with the "
    "mpiexec of that MPI, or link it dynamically and leave out --own-mpi";

/// Such a program is spared the audit library, which has side effects in glibc: valgrind, for one, reports false
/// errors. It may stand behind a tool and that tool's options.
bool runs_binary_for_cohort(const Program& program) {
    constexpr std::size_t most_words = 16;
    const auto words = std::span(program.command).first(std::min(program.command.size(), most_words));
    return std::ranges::any_of(words, [&](const std::string& word) {
        const std::optional<std::string> path =
            word.starts_with('-') ? std::nullopt : look_for_executable(program, word);
        return path && is_linked_with_cohort(*path);
    });
}

void set_audit_library(Program& program, bool is_wanted) {
    const std::string library = audit_library();
    const auto own = program.environment.find("LD_AUDIT");
    const std::string_view inherited = program.inherits("LD_AUDIT") ? variable("LD_AUDIT") : "";
    std::vector<std::string> entries = split_at(own != program.environment.end() ? own->second : inherited, ":");
    const bool was_listed = std::erase(entries, library) != 0;
    if (is_wanted && library.find(':') == std::string::npos && access(library.c_str(), F_OK) == 0)
        entries.insert(entries.begin(), library);
    else if (!was_listed)
        return;
    program.environment["LD_AUDIT"] = join(entries, ":");
    if (entries.empty()) {
        program.environment.erase("LD_AUDIT");
        program.withheld.insert("LD_AUDIT");
    }
}

} // namespace

Environment variables_of(const Position& position) {
    Environment variables;
    for (const auto& [name, member] : position_variables)
        if (const std::optional<int>& value = position.*member)
            variables[name] = std::to_string(*value);
    if (position.size != 1)
        variables["PMI_PORT"] = pmi_port_refusal;
    return variables;
}

std::string export_position(int size) {
    std::string command = "export";
    for (const auto& [name, member] : position_variables)
        if (member == &Position::rank)
            command += fmt::format(" {}=$PMIX_RANK", name);
    for (const auto& [name, value] : variables_of({.size = size == 0 ? std::nullopt : std::optional(size)}))
        command += fmt::format(" {}='{}'", name, value);
    return command + "; ";
}

void prepare_environment(Job& job) {
    for (const PositionVariable& stale : position_variables)
        unsetenv(stale.name);
    for (const char* name : {"PMI_FD", "PMI_ID", "PMI_PORT"})
        unsetenv(name);
    for (const auto& [name, value] : job.prrte_settings) // Here the mpiruns of spawned jobs find them too.
        setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
    for (Program& program : job.programs)
        if (job.keeps_own_mpi || !runs_binary_for_cohort(program))
            set_audit_library(program, !job.keeps_own_mpi);
    // Ranks without agents inherit whatever their launcher has.
    if (job.keeps_own_mpi && variable("LD_AUDIT") == audit_library())
        unsetenv("LD_AUDIT");
}

std::vector<std::string> withheld_variables(const Program& program) {
    std::vector<std::string> names;
    for (const auto& [name, value] : to_environment(environ))
        if (!program.inherits(name) && !program.environment.contains(name) && !describes_launch(name) &&
            !name.starts_with("MPIRUN_"))
            names.push_back(name);
    return names;
}

} // namespace cohort::tools
