/// The compiler wrappers: one program, which takes its language from the name that it is called by.
///
/// Build systems are written for the wrappers of Open MPI, MPICH and Intel MPI, so their options and variables work
/// here too. Every other argument reaches the compiler untouched.
#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "common/command.hpp"
#include "common/installation.hpp"
#include "registry/settings.hpp"
#include "wrappers/promotion.hpp"

#include <algorithm>
#include <cstdlib>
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
    std::string_view name; ///< As in the names of variables: COHORT_CC, OMPI_CC.
    const char* flags_variable;
    Words compiler_options;
    std::vector<Folder> headers;
    std::vector<Library> libraries;
};

std::vector<Language> languages() {
    const Library mpi{"mpi_abi", library_folder};
    return {
        {{"mpicc", "mpicc_abi"},
         &Settings::cc,
         COHORT_C_COMPILER,
         "CC",
         "OMPI_CFLAGS",
         {"-cc="},
         {header_folder},
         {mpi}},
        {{"mpicxx", "mpic++", "mpiCC", "mpicxx_abi"},
         &Settings::cxx,
         COHORT_CPP_COMPILER,
         "CXX",
         "OMPI_CXXFLAGS",
         {"-cxx=", "-CC="},
         {header_folder},
         {mpi}},
#ifdef COHORT_FORTRAN_COMPILER
        {{"mpifort", "mpif90", "mpif77"},
         &Settings::fc,
         COHORT_FORTRAN_COMPILER,
         "FC",
         "OMPI_FCFLAGS",
         {"-fc=", "-f77=", "-f90="},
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

constexpr std::string_view usage = R"(Usage: {} [OPTION]... [COMPILER'S ARGUMENT]...
Runs the compiler with the flags that find Cohort. See mpicc(1) for more.

  -show, --showme    Print the command, and run nothing
  --showme:command   Print the compiler
  --showme:compile   Print the flags for compiling
  --showme:link      Print the flags for linking
  --showme:incdirs   Print the folders of the headers
  --showme:libdirs   Print the folders of the libraries
  --showme:libs      Print the names of the libraries
  --showme:version   Print Cohort's version
  --showme:help      Print this
  {:<18} Run this compiler
  -echo              Print the command to standard error, and run it
  -nativelinking     Do not link Cohort's libraries
  -profile=NAME      Link libNAME ahead of Cohort's libraries
)";

/// A command line, with the wrapper's own options taken out.
struct Call {
    std::string wrapper; ///< The name that it was called by, without a suffix.
    Language language;
    Words arguments{};                  ///< For the compiler.
    std::optional<std::string> query{}; ///< What follows "--showme:".
    std::string compiler{};
    std::string profiling_library{};
    bool only_shows = false;
    bool echoes = false;
    bool links_mpi = true;
};

/// Notes an option of the wrapper's own in `call`. Returns false for an argument of the compiler's.
bool take_option(Call& call, const std::string& word) {
    const auto is_any_of = [&](const Words& names) { return std::ranges::count(names, word) != 0; };
    const auto starts_word = [&](const std::string& prefix) { return word.starts_with(prefix); };
    const auto after = [&](char separator) { return word.substr(word.find(separator) + 1); };

    if (is_any_of(
            {"-show", "--show", "-showme", "--showme", "-compile_info", "-compile-info", "-link_info", "-link-info"}))
        call.only_shows = true; // MPICH answers the last four with the whole command too.
    else if (starts_word("-showme:") || starts_word("--showme:"))
        call.query = after(':');
    else if (is_any_of({"-show-compile-info", "-show-link-info"}))
        call.query = split_at(word, "-")[1];
    else if (std::ranges::any_of(call.language.compiler_options, starts_word))
        call.compiler = after('=');
    else if (word == "-echo")
        call.echoes = true;
    else if (word == "-nativelinking")
        call.links_mpi = false;
    else if (starts_word("-profile=") && !std::filesystem::exists(after('=') + ".conf"))
        call.profiling_library = after('=');
    else if (starts_word("-profile=") || starts_word("-config="))
        fail(MPI_ERR_ARG,
             "{}: MPICH's configuration files are not read. Give their flags as arguments, and the compiler with {}",
             word, call.language.compiler_options.front());
    else if (is_any_of({"-static-mpi", "-static_mpi"}))
        fail(MPI_ERR_ARG,
             "{}: Cohort has only shared libraries. Leave the option out, and the program finds them by its run path",
             word);
    else // These ask for what Cohort always is: the standard ABI, thread safe, and whole in one library.
        return is_any_of({"-mpi-abi", "-mpi_abi", "-mt_mpi", "--openmpi:linkall"});
    return true;
}

Call parse(std::span<const std::string> words) {
    Call call{std::filesystem::path(words.front()).stem(), language_of(words.front())};
    for (std::size_t index = 1; index < words.size(); ++index)
        if (words[index - 1].starts_with("-X") || !take_option(call, words[index]))
            call.arguments.push_back(words[index]);
    if (call.arguments == Words{"-help"})
        call.query = "help";
    return call;
}

std::string value_of(const char* variable) {
    const char* value = std::getenv(variable);
    return value ? value : "";
}

/// A command may be several words, as in "ccache gcc", or one path with spaces.
Words words_of(const std::string& command) {
    return access(command.c_str(), X_OK) == 0 ? Words{command} : split_at(command, " \t");
}

struct Compiler {
    Words command;
    std::string variable{}; ///< The one that chose it, if any did.
};

/// The other MPIs' variables for this wrapper's compiler, strongest first.
Words foreign_variables(const Call& call) {
    Words names{std::string(call.language.name)};
    if (call.wrapper == "mpif77")
        names = {"F77", "FC"};
    else if (call.wrapper == "mpif90")
        names = {"F90", "FC"};
    else if (call.wrapper == "mpifort")
        names = {"FC", "F90"};
    Words variables;
    for (const char* family : {"OMPI_", "MPICH_", "I_MPI_"})
        for (const std::string& name : names)
            variables.push_back(family + name);
    return variables;
}

Compiler choose_compiler(const Call& call) {
    const Language& language = call.language;
    std::vector<Compiler> choices{
        {words_of(call.compiler)},
        {words_of(settings().*language.chosen_compiler), fmt::format("COHORT_{}", language.name)}};
    for (const std::string& variable : foreign_variables(call))
        choices.push_back({words_of(value_of(variable.c_str())), variable});
    for (const Compiler& choice : choices)
        if (!choice.command.empty())
            return choice;
    return {split_at(language.default_compiler, " ")};
}

void append(Words& words, std::span<const std::string> more) {
    words.insert(words.end(), more.begin(), more.end());
}

/// In Open MPI such a variable replaces the wrapper's flags. Here it follows them, so that one which names Open MPI's
/// folders does not hide Cohort's.
Words flags_in(const char* variable) {
    return split_at(value_of(variable), " \t");
}

Words compile_flags(const Language& language) {
    Words flags;
    for (const Folder& folder : language.headers)
        if (const std::string flag = "-I" + folder.path(); std::ranges::count(flags, flag) == 0)
            flags.push_back(flag);
    append(flags, flags_in("OMPI_CPPFLAGS"));
    append(flags, flags_in(language.flags_variable));
    return flags;
}

Words link_flags(const Call& call) {
    if (!call.links_mpi)
        return {};
    const Language& language = call.language;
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
    append(flags, flags_in("OMPI_LDFLAGS"));
    if (!call.profiling_library.empty())
        flags.push_back("-l" + call.profiling_library);
    for (const Library& library : language.libraries)
        flags.push_back(fmt::format("-l{}", library.name));
    append(flags, flags_in("OMPI_LIBS"));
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

int show(Words words, std::FILE* stream = stdout) {
    std::ranges::transform(words, words.begin(), quoted_for_shell);
    fmt::print(stream, "{}\n", join(words, " "));
    return 0;
}

/// What follows `prefix` in each of the flags that start with it.
Words operands_of(std::string_view prefix, const Words& flags) {
    Words operands;
    for (const std::string& flag : flags)
        if (flag.starts_with(prefix) && flag != prefix)
            operands.push_back(flag.substr(prefix.size()));
    return operands;
}

int answer(const std::string& query, const Call& call) {
    if (query == "command")
        return show(choose_compiler(call).command);
    if (query == "compile")
        return show(compile_flags(call.language));
    if (query == "link")
        return show(link_flags(call));
    if (query == "incdirs")
        return show(operands_of("-I", compile_flags(call.language)));
    if (query == "libdirs" || query == "libdirs_static")
        return show(operands_of("-L", link_flags(call)));
    if (query == "libs" || query == "libs_static")
        return show(operands_of("-l", link_flags(call)));
    if (query == "version")
        return show({"Cohort", COHORT_VERSION});
    if (query != "help")
        fail(MPI_ERR_ARG, "there is no query {}; --showme:help lists them", in_quotes("--showme:" + query));
    fmt::print(usage, call.wrapper, call.language.compiler_options.front() + "COMMAND");
    return 0;
}

[[noreturn]] void compile(const Call& call, const Compiler& compiler, const Words& command) {
    // A compiler that is itself a wrapper, as with MPICH_CC=mpicc, would otherwise choose itself for ever.
    if (!compiler.variable.empty())
        unsetenv(compiler.variable.c_str());
    try {
        if (call.language.chosen_compiler == &Settings::fc)
            check_promoted_buffers(command);
        exec_command(command);
    } catch (const Error& error) {
        // Another MPI's variable may be left over from a module that the user has forgotten.
        if (error.error_class == MPI_ERR_NO_SUCH_FILE &&
            std::ranges::count(foreign_variables(call), compiler.variable) != 0)
            fail(error.error_class, "{} (named by {})", error.message, compiler.variable);
        throw;
    }
}

int wrap(std::span<const std::string> words) {
    const Call call = parse(words);
    if (call.query)
        return answer(*call.query, call);

    const Compiler compiler = choose_compiler(call);
    Words command = compiler.command;
    append(command, compile_flags(call.language));
    append(command, call.arguments);
    if (!stops_before_linking(call.arguments) && (call.only_shows || has_input(call.arguments)))
        append(command, link_flags(call));
    if (call.only_shows)
        return show(command);
    if (call.echoes)
        show(command, stderr);
    // Only when alone: with other arguments, standard output may be the preprocessor's.
    if (call.arguments == Words{"-v"}) {
        show({call.wrapper, "for", "Cohort", "version", COHORT_VERSION});
        std::fflush(stdout);
    }
    compile(call, compiler, command);
}

} // namespace
} // namespace cohort::tools

int main(int argc, char** argv) {
    return cohort::tools::run_command(cohort::tools::wrap, argc, argv);
}
