/// cohort-info: the version, the build, this machine as mpirun sees it, and the registry.
#include "base/error.hpp"
#include "base/host_name.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "common/command.hpp"
#include "common/cpu_quota.hpp"
#include "common/installation.hpp"
#include "common/machine.hpp"
#include "registry/events.hpp"
#include "registry/registry.hpp"
#include "registry/settings.hpp"

#include <pmix.h>

#include <filesystem>

namespace cohort::tools {
namespace {

void print_row(std::string_view label, std::string_view value) {
    fmt::print("  {:<18}{}\n", label, value);
}

void print_build() {
    fmt::print("Cohort {}, MPI {}.{}, standard ABI {}.{}\n\nBuild\n", COHORT_VERSION, MPI_VERSION, MPI_SUBVERSION,
               MPI_ABI_VERSION, MPI_ABI_SUBVERSION);
    print_row("Compiler", COHORT_BUILT_WITH);
#ifndef NDEBUG
    print_row("Assertions", "on, which slows the library");
#endif
    print_row("Headers", header_folder.path());
    print_row("Libraries", library_folder.path());
    print_row("PMIx", PMIx_Get_version());
    print_row("hwloc", HWLOC_VERSION);
    print_row("libfabric", COHORT_LIBFABRIC_VERSION);
}

void print_topology() {
    const Machine machine;
    fmt::print("\nTopology of {}, as far as this process may use it\n", own_host_name());
    for (const auto& [label, type] : {std::pair{"Packages", HWLOC_OBJ_PACKAGE},
                                      {"NUMA nodes", HWLOC_OBJ_NUMANODE},
                                      {"L3 caches", HWLOC_OBJ_L3CACHE},
                                      {"Cores", HWLOC_OBJ_CORE},
                                      {"Hardware threads", HWLOC_OBJ_PU}})
        print_row(label, std::to_string(machine.cpusets(type).size()));
    print_row("CPUs", to_text(machine.cpus()));
    const std::optional<int> quota = cpu_quota();
    print_row("CPU quota", quota ? std::to_string(*quota) : "none");
}

void print_indented(std::string_view paragraph) {
    constexpr std::size_t width = 74;
    std::string line;
    for (const std::string& word : split_at(paragraph, " ")) {
        if (line.size() + word.size() >= width)
            fmt::print("     {}\n", std::exchange(line, ""));
        line += " " + word;
    }
    fmt::print("     {}\n", line);
}

std::string_view name_of(Category category) {
    return categories.at(static_cast<std::size_t>(category)).name;
}

/// When MPI_T can write it.
std::string_view when_writable(const Variable& variable) {
    // As in Variable::Change.
    constexpr std::array words{"never", "before init", "between collectives", "at any time"};
    return words.at(static_cast<std::size_t>(variable.change));
}

/// Its class in MPI_T.
std::string class_of(const Variable& counter) {
    constexpr std::array words{"counter", "aggregate", "timer", "level"}; // As in Variable::Unit.
    return fmt::format("{}{}", words.at(static_cast<std::size_t>(counter.unit)),
                       counter.needs_tracing ? ", traced" : "");
}

std::string elements_of(const EventType& event) {
    const std::vector<std::string> names(event.elements.begin(), event.elements.end());
    return names.empty() ? "none" : join(names, ", ");
}

void print_variables(std::string_view heading, Variable::Kind kind) {
    fmt::print("\n{}\n", heading);
    for (const Variable& variable : variables(kind)) {
        const bool is_default = variable.value() == variable.default_value;
        fmt::print("  {}={}{}\n", variable.name, variable.value(),
                   is_default ? "" : fmt::format(" (default: {})", in_quotes(variable.default_value)));
        print_indented(fmt::format("{} Values: {}. Category: {}. Writable: {}.", variable.meaning, variable.allowed,
                                   name_of(variable.category), when_writable(variable)));
    }
}

void print_counters() {
    fmt::print("\nCounters of each rank\n");
    for (const Variable& counter : variables(Variable::Kind::counter)) {
        fmt::print("  {}\n", counter.name);
        print_indented(
            fmt::format("{} Category: {}. Class: {}.", counter.meaning, name_of(counter.category), class_of(counter)));
    }
}

void print_events_and_categories() {
    fmt::print("\nEvents\n");
    for (const EventType& event : event_types()) {
        fmt::print("  {}\n", event.name);
        print_indented(
            fmt::format("{} Category: {}. Elements: {}.", event.meaning, name_of(event.category), elements_of(event)));
    }
    fmt::print("\nCategories\n");
    for (const CategoryDescription& category : categories)
        print_row(category.name, category.meaning);
}

void print_markdown_table(std::string_view noun, Variable::Kind kind) {
    fmt::print("| {} | Default | Values | Meaning | Category | Writable |\n|---|---|---|---|---|---|\n", noun);
    const auto cell = [](std::string_view text) { return replace_all(text, "|", "\\|"); };
    for (const Variable& variable : variables(kind))
        fmt::print("| `{}` | {} | {} | {} | {} | {} |\n", variable.name,
                   variable.default_value.empty() ? "unset" : fmt::format("`{}`", variable.default_value),
                   cell(variable.allowed), cell(variable.meaning), name_of(variable.category), when_writable(variable));
}

void print_registry_as_markdown() {
    fmt::print(R"(# Settings

Settings are environment variables, and none is needed. `mpirun` passes them to every rank. An empty value means the
default. A bad value stops the job before it starts, and a misspelt name gets a warning. `cohort-info` shows the values
in force, and `cohort-info --markdown` writes this page. The categories, the classes and the column "Writable" are
those of [the tool interface](tools.md).

)");
    print_markdown_table("Setting", Variable::Kind::setting);
    fmt::print(R"(
## Tunables

These are the thresholds between protocols and algorithms, for experiments on a new machine. Unlike settings, they may
change or go in any release. Every rank must have the same values. K, M and G stand for powers of 1024.

)");
    print_markdown_table("Tunable", Variable::Kind::tunable);
    fmt::print(R"(
## Counters

Each rank counts what it has done, and `COHORT_TUNE_PRINT_COUNTERS=1` shows that, with times in nanoseconds. It leaves
out the traced counters, which advance only [while a tool asks](tools.md#cost).

| Counter | Meaning | Category | Class |
|---|---|---|---|
)");
    for (const Variable& counter : variables(Variable::Kind::counter))
        fmt::print("| `{}` | {} | {} | {} |\n", counter.name, counter.meaning, name_of(counter.category),
                   class_of(counter));
    fmt::print(R"(
## Events

[The tool interface](tools.md#events) explains their elements.

| Event | Meaning | Category | Elements |
|---|---|---|---|
)");
    for (const EventType& event : event_types())
        fmt::print("| `{}` | {} | {} | {} |\n", event.name, event.meaning, name_of(event.category), elements_of(event));
}

int inform(std::span<const std::string> words) {
    const std::string request = join(words.subspan(1), " ");
    if (request.empty()) {
        print_build();
        print_topology();
        print_variables("Settings", Variable::Kind::setting);
        print_variables("Tunables, which may change in any release", Variable::Kind::tunable);
        print_counters();
        print_events_and_categories();
        std::fflush(stdout);
        for (const std::string& warning : misspelt_settings())
            warn("{}", warning);
        read_settings();
    } else if (request == "--markdown") {
        print_registry_as_markdown();
    } else if (request == "--audit-library") {
        if (!std::filesystem::exists(audit_library()))
            fail(MPI_ERR_OTHER, "this build of Cohort has no {}", audit_library());
        fmt::print("{}\n", audit_library());
    } else if (request == "--version") {
        fmt::print("Cohort {}\n", COHORT_VERSION);
    } else if (request == "--help" || request == "-h") {
        fmt::print("Usage: cohort-info [--audit-library | --markdown | --version]\n"
                   "Shows Cohort's version and build, this machine's topology, and every setting, tunable, counter and "
                   "event.\n"
                   "  --audit-library  only the path that LD_AUDIT needs to run binaries for other MPIs on Cohort\n"
                   "  --markdown       only those four lists, as a Markdown page\n"
                   "  --version        only the version\n");
    } else {
        fail(MPI_ERR_ARG, "unknown option {}; cohort-info --help lists the options", in_quotes(request));
    }
    return 0;
}

} // namespace
} // namespace cohort::tools

int main(int argc, char** argv) {
    return cohort::tools::run_command(cohort::tools::inform, argc, argv);
}
