/// The registry: every setting, tunable and counter, with its name and its meaning.
///
/// It is the one source of the COHORT_* environment variables, of cohort-info and of docs/settings.md. Code reads the
/// values as plain fields (registry/settings.hpp, tunables.hpp, counters.hpp), and never by name.
#pragma once

#include "base/types.hpp"

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cohort {

struct Settings;

struct Variable {
    enum class Kind : std::uint8_t {
        setting, ///< Chooses behaviour, and stays from release to release.
        tunable, ///< A threshold that changes only speed and memory. It may change or go in any release.
        counter, ///< Counts what this process has done.
    };

    Kind kind;
    std::string_view name;
    std::string_view meaning;

    // For a setting or a tunable, whose name is that of its environment variable.
    std::string default_value{};
    std::string allowed{};
    /// Returns whether `text` is allowed.
    std::function<bool(std::string_view text, Settings& settings)> parse{};

    // For a counter.
    std::function<Count()> read{};

    /// The text in the environment, or else the default.
    std::string_view value() const;
};

/// In the order in which they are listed for users.
std::span<const Variable> variables(Variable::Kind kind);

/// A warning for each COHORT_* variable in the environment that the registry does not have.
std::vector<std::string> misspelt_settings();

} // namespace cohort
