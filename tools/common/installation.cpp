#include "common/installation.hpp"

#include <filesystem>

namespace cohort::tools {

std::string Folder::path() const {
    const std::filesystem::path commands = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    const bool is_build_tree = exists(commands / "cohort-build-tree");
    return (commands / (is_build_tree ? in_build_tree : installed)).lexically_normal();
}

} // namespace cohort::tools
