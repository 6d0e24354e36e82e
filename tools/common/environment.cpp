#include "common/environment.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace cohort::tools {

std::vector<char*> c_strings(std::span<const std::string> words) {
    std::vector<char*> pointers;
    for (const std::string& word : words)
        pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

Environment to_environment(char** assignments) {
    Environment variables;
    for (; *assignments; ++assignments) {
        const std::string_view assignment = *assignments;
        if (const std::size_t equals = assignment.find('='); equals != std::string_view::npos)
            variables.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
    }
    return variables;
}

std::vector<std::string> to_assignments(const Environment& variables) {
    std::vector<std::string> assignments;
    for (const auto& [name, value] : variables)
        assignments.push_back(fmt::format("{}={}", name, value));
    return assignments;
}

} // namespace cohort::tools
