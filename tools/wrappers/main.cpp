/// The compiler wrappers: one program, which takes its language from the name that it is called by.
#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "common/command.hpp"
#include "common/installation.hpp"
#include "registry/settings.hpp"
#include "wrappers/promotion.hpp"

#include <algorithm>
#include <filesystem>

#include <unistd.h>

namespace cohort::tools {
namespace {

using Words = std::vector<std::string>;

struct Library {
    std::string_view name;
    Folder folder;
};

struct Language {
    std::vector<std::string_view> commands;
    std::string Settings::* chosen_compiler;
    std::string_view default_compiler;
    std::vector<Folder> headers;
    std::vector<Library> libraries;
};

std::vector<Language> languages() {
    const Library mpi{"mpi_abi", library_folder};
    return {
        {{"mpicc", "mpicc_abi"}, &Settings::cc, COHORT_C_COMPILER, {header_folder}, {mpi}},
        {{"mpicxx", "mpic++", "mpiCC", "mpicxx_abi"}, &Settings::cxx, COHORT_CPP_COMPILER, {header_folder}, {mpi}},
#ifdef COHORT_FORTRAN_COMPILER
        {{"mpifort", "mpif90", "mpif77"},
         &Settings::fc,
         COHORT_FORTRAN_COMPILER,
         {{COHORT_BINDIR_TO_INCLUDEDIR, "../bindings/fortran"}},
         {{"mpifort_abi", {COHORT_BINDIR_TO_LIBDIR, "../bindings/fortran"}}, mpi}},
#endif
    };
}

/// A suffix does not count, since packagers add one: mpicc.cohort.
Language language_of(const std::filesystem::path& command) {
    for (const Language& language : languages())
        if (std::ranges::count(language.commands, command.stem().string()) != 0)
            return language;
    fail(MPI_ERR_ARG, "the compiler wrapper takes its language from its name, and {} is none of its names",
         in_quotes(command.filename().string()));
}

/// The compiler's command. The setting may be several words, as in "ccache gcc", or one path with spaces.
Words compiler(const Language& language) {
    const std::string& chosen = settings().*language.chosen_compiler;
    if (access(chosen.c_str(), X_OK) == 0)
        return {chosen};
    const Words words = split_at(chosen, " \t");
    return words.empty() ? split_at(language.default_compiler, " ") : words;
}

void append(Words& words, std::span<const std::string> more) {
    words.insert(words.end(), more.begin(), more.end());
}

Words compile_flags(const Language& language) {
    Words flags;
    for (const Folder& folder : language.headers)
        if (const std::string flag = "-I" + folder.path(); std::ranges::count(flags, flag) == 0)
            flags.push_back(flag);
    return flags;
}

Words link_flags(const Language& language) {
    Words flags;
    for (const Library& library : language.libraries) {
        const std::string folder = library.folder.path();
        if (std::ranges::count(flags, "-L" + folder) != 0)
            continue;
        flags.push_back("-L" + folder);
        // Build systems know the -Wl form best, but the compiler splits it at every comma.
        const bool has_comma = folder.find(',') != std::string::npos;
        append(flags, has_comma ? Words{"-Xlinker", "-rpath", "-Xlinker", folder} : Words{"-Wl,-rpath," + folder});
    }
    for (const Library& library : language.libraries)
        flags.push_back(fmt::format("-l{}", library.name));
    return flags;
}

bool stops_before_linking(const Words& arguments) {
    const Words stops{"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"};
    for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
        const bool is_for_another_tool = argument != arguments.begin() && argument[-1].starts_with("-X");
        if (!is_for_another_tool && std::ranges::count(stops, *argument) != 0)
            return true;
    }
    return false;
}

/// Without input no link flags are added, or `mpicc -v` would try to link a program.
bool has_input(const Words& arguments) {
    return std::ranges::any_of(arguments, [](const std::string& argument) {
        return !argument.starts_with('-') || argument == "-" || argument.starts_with("-l") ||
               argument.starts_with("-Wl,");
    });
}

/// Quotes a word for a shell. The flag stays outside the quotes, the only form that CMake understands.
std::string quoted_for_shell(const std::string& word) {
    if (!word.empty() && word.find_first_of(" \t\n\"'\\$`&|;<>()*?[]{}#~!") == std::string::npos)
        return word;
    const std::size_t flag = word.starts_with("-Wl,") ? 4 : word.starts_with("-I") || word.starts_with("-L") ? 2 : 0;
    std::string rest = word.substr(flag);
    for (const std::string special : {"\\", "\"", "$", "`"})
        rest = replace_all(rest, special, fmt::format("\\{}", special));
    return fmt::format("{}\"{}\"", word.substr(0, flag), rest);
}

int show(Words words) {
    std::ranges::transform(words, words.begin(), quoted_for_shell);
    fmt::print("{}\n", join(words, " "));
    return 0;
}

int wrap(std::span<const std::string> words) {
    const Language language = language_of(words.front());
    Words arguments(words.begin() + 1, words.end());
    const auto take_option = [&](const std::string& name) {
        return std::erase(arguments, "-" + name) + std::erase(arguments, "--" + name) != 0;
    };

    if (take_option("showme:version"))
        return show({"Cohort", COHORT_VERSION});
    if (take_option("showme:compile"))
        return show(compile_flags(language));
    if (take_option("showme:link"))
        return show(link_flags(language));
    const bool only_show = take_option("show") || take_option("showme");

    Words command = compiler(language);
    append(command, compile_flags(language));
    append(command, arguments);
    if (!stops_before_linking(arguments) && (only_show || has_input(arguments)))
        append(command, link_flags(language));
    if (only_show)
        return show(command);
    if (language.chosen_compiler == &Settings::fc)
        check_promoted_buffers(command);
    exec_command(command);
}

} // namespace
} // namespace cohort::tools

int main(int argc, char** argv) {
    return cohort::tools::run_command(cohort::tools::wrap, argc, argv);
}
