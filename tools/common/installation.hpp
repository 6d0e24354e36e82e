/// Finds Cohort's files relative to the running executable, so that a tree still works after it is moved.
#pragma once

#include "configuration.hpp"

#include <string>
#include <string_view>

namespace cohort::tools {

/// One of Cohort's folders, relative to the commands' folder in each kind of tree.
struct Folder {
    std::string_view installed;
    std::string_view in_build_tree;

    std::string path() const;
};

inline constexpr Folder header_folder{COHORT_BINDIR_TO_INCLUDEDIR, "../include"};
inline constexpr Folder library_folder{COHORT_BINDIR_TO_LIBDIR, "../src"};
inline constexpr Folder foreign_folder{COHORT_BINDIR_TO_LIBDIR "/cohort", "../bindings/foreign"};

/// For LD_AUDIT: the library that makes binaries for other MPIs load Cohort. A build may lack it.
inline std::string audit_library() {
    return foreign_folder.path() + "/audit.so";
}

} // namespace cohort::tools
