/// Which shared libraries an executable names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cohort::tools {

/// The DT_NEEDED entries in the bytes of a 64-bit ELF file, as views of them. None if it is anything else.
std::vector<std::string_view> needed_libraries(std::string_view file);

/// Whether the file at `path` names Cohort's library, or its Fortran binding.
bool is_linked_with_cohort(const std::string& path);

} // namespace cohort::tools
