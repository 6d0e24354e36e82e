#include "common/java.hpp"

#include "common/installation.hpp"

#include <cstdlib>
#include <filesystem>

namespace cohort::tools {
namespace {

std::string jar() {
    return Folder{COHORT_BINDIR_TO_LIBDIR, "../bindings/java"}.path() + "/mpi.jar";
}

} // namespace

void add_binding_if_java(std::vector<std::string>& command) {
    // Unlike the class path, the boot class path accumulates, and applies under -jar. Java 24 and later warn of JNI
    // unless it is allowed.
    if (std::filesystem::path(command.front()).filename() == "java" && std::filesystem::exists(jar()))
        command.insert(command.begin() + 1, {"-Xbootclasspath/a:" + jar(), "--enable-native-access=ALL-UNNAMED"});
}

std::vector<std::string> javac_with_binding(std::vector<std::string> arguments) {
    // The last class path that javac is given replaces the others, so each needs the jar.
    const std::string first = jar() + ':';
    constexpr std::string_view joined = "--class-path=";
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        std::string& word = arguments[index];
        if (word.starts_with(joined))
            word.insert(joined.size(), first);
        else if ((word == "-cp" || word == "-classpath" || word == "--class-path") && index + 1 < arguments.size())
            arguments[++index].insert(0, first);
    }
    const char* usual = std::getenv("CLASSPATH");
    arguments.insert(arguments.begin(), {"javac", "-cp", first + (usual ? usual : ".")});
    return arguments;
}

} // namespace cohort::tools
