/// cohort-info: the version, the build, this machine as mpirun sees it, and every setting.
#include "base/error.hpp"
#include "base/host_name.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "common/command.hpp"
#include "common/cpu_quota.hpp"
#include "common/installation.hpp"
#include "common/machine.hpp"
#include "registry/settings.hpp"

#include <pmix.h>

namespace cohort::tools {
namespace {

void print_row(std::string_view label, std::string_view value) {
    fmt::print("  {:<18}{}\n", label, value);
}

void print_build() {
    fmt::print("Cohort {}, MPI {}.{}, standard ABI {}.{}\n\nBuild\n", COHORT_VERSION, MPI_VERSION, MPI_SUBVERSION,
               MPI_ABI_VERSION, MPI_ABI_SUBVERSION);
    print_row("Compiler", COHORT_BUILT_WITH);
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

void print_settings() {
    fmt::print("\nSettings\n");
    for (const Setting& setting : settings_table()) {
        const bool is_default = setting.value() == setting.default_value;
        fmt::print("  {}={}{}\n", setting.name, setting.value(),
                   is_default ? "" : fmt::format(" (default: {})", in_quotes(setting.default_value)));
        print_indented(fmt::format("{} Values: {}.", setting.meaning, setting.allowed));
    }
}

void print_settings_as_markdown() {
    fmt::print(R"(# Settings

Settings are environment variables, and none is needed. `mpirun` passes them to every rank. An empty value means the
default. A bad value stops the job before it starts, and a misspelt name gets a warning. `cohort-info` shows the values
in force, and `cohort-info --markdown` writes this page.

| Setting | Default | Values | Meaning |
|---|---|---|---|
)");
    const auto cell = [](std::string_view text) { return replace_all(text, "|", "\\|"); };
    for (const Setting& setting : settings_table())
        fmt::print("| `{}` | {} | {} | {} |\n", setting.name,
                   setting.default_value.empty() ? "unset" : fmt::format("`{}`", setting.default_value),
                   cell(setting.allowed), cell(setting.meaning));
}

int inform(std::span<const std::string> words) {
    const std::string request = join(words.subspan(1), " ");
    if (request.empty()) {
        print_build();
        print_topology();
        print_settings();
        std::fflush(stdout);
        for (const std::string& warning : misspelt_settings())
            warn("{}", warning);
        read_settings();
    } else if (request == "--markdown") {
        print_settings_as_markdown();
    } else if (request == "--version") {
        fmt::print("Cohort {}\n", COHORT_VERSION);
    } else if (request == "--help" || request == "-h") {
        fmt::print("Usage: cohort-info [--markdown | --version]\n"
                   "Shows Cohort's version and build, this machine's topology, and every setting.\n"
                   "  --markdown  only the settings and their defaults, as a Markdown page\n"
                   "  --version   only the version\n");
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
