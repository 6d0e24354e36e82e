#include "mpirun/executable.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "common/command.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <unistd.h>

namespace cohort::tools {
namespace {

namespace fs = std::filesystem;

bool is_executable(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

} // namespace

std::string own_executable() {
    return fs::read_symlink("/proc/self/exe");
}

std::optional<std::string> search_path(const std::string& name, std::string_view folders) {
    for (const std::string& folder : split_at(folders, ":"))
        if (const fs::path candidate = fs::path(folder) / name; is_executable(candidate))
            return fs::absolute(candidate);
    return std::nullopt;
}

std::optional<std::string> look_for_executable(const Program& program, const std::string& name) {
    const auto own_path = program.environment.find("PATH");
    const char* folders = own_path != program.environment.end() ? own_path->second.c_str() : std::getenv("PATH");
    if (std::optional<std::string> found = name.starts_with('/') ? std::nullopt : search_path(name, program.path))
        return found;
    if (name.find('/') == std::string::npos)
        if (std::optional<std::string> found = search_path(name, folders ? folders : "/usr/bin:/bin"))
            return found;
    for (const fs::path& candidate : {fs::path(program.directory) / name, fs::path(name)})
        if (std::error_code ignored; fs::exists(candidate, ignored))
            return is_executable(candidate) ? std::optional(fs::absolute(candidate).string()) : std::nullopt;
    return std::nullopt;
}

std::string find_executable(const Program& program) {
    std::error_code ignored;
    if (!program.directory.empty() && !fs::is_directory(program.directory, ignored))
        fail(MPI_ERR_ARG, "cannot start in {}: there is no such directory", in_quotes(program.directory));

    const std::string& name = program.command.front();
    if (const std::optional<std::string> found = look_for_executable(program, name))
        return *found;
    for (const fs::path& candidate : {fs::path(program.directory) / name, fs::path(name)})
        if (fs::exists(candidate, ignored))
            fail_to_run(name, fs::is_directory(candidate, ignored) ? EISDIR : EACCES);
    if (name.find('/') == std::string::npos)
        fail(MPI_ERR_NO_SUCH_FILE, "cannot run {}: it is neither in PATH nor in the working directory",
             in_quotes(name));
    fail_to_run(name, ENOENT);
}

} // namespace cohort::tools
