/// The registry: every setting, tunable and counter, with its name and its meaning.
///
/// It is the one source of the COHORT_* environment variables, of MPI_T, of cohort-info and of docs/settings.md. Code
/// reads the values as plain fields (registry/settings.hpp, tunables.hpp, counters.hpp), and never by name.
#pragma once

#include "base/types.hpp"
#include "registry/categories.hpp"

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cohort {

struct Settings;
struct Tunables;

struct Variable {
    enum class Kind : std::uint8_t {
        setting, ///< Chooses behaviour, and stays from release to release.
        tunable, ///< A threshold that changes only speed and memory. It may change or go in any release.
        counter, ///< Counts what this process has done.
    };

    /// When a value that a tool writes takes effect.
    enum class Change : std::uint8_t {
        never,
        before_start,        ///< Of the engine.
        between_collectives, ///< One that is under way may read it again, and must find the same.
        at_any_time,
    };

    enum class Unit : std::uint8_t {
        events,
        bytes,
        nanoseconds,
        level, ///< How much there is now. The others are sums.
    };

    Kind kind;
    std::string_view name;
    std::string_view meaning;
    Category category;

    // For a setting or a tunable, whose name is that of its environment variable.
    std::string default_value{};
    std::string allowed{};
    /// Returns whether `text` is allowed.
    std::function<bool(std::string_view text, Settings& settings)> parse{};
    // It has one of these two.
    std::function<Count(const Settings& settings)> number_in{};
    std::string Settings::* text_in = nullptr;
    /// What the numbers from 0 stand for, if it is not an amount.
    std::span<const std::string_view> choices{};
    Change change = Change::never;
    Count Tunables::* tunable = nullptr;

    // For a counter.
    std::function<Count()> read{};
    Unit unit = Unit::events;
    bool needs_tracing = false; ///< Whether it advances only while `is_tracing`.

    /// The text that a tool has written, or else that in the environment, or else the default.
    std::string_view value() const;
};

/// In the order in which they are listed for users.
std::span<const Variable> variables(Variable::Kind kind);

/// Makes `text`, which must be allowed, the value of a setting or a tunable, whatever the environment says.
void override_value(const Variable& variable, std::string text);

/// A warning for each COHORT_* variable in the environment that the registry does not have.
std::vector<std::string> misspelt_settings();

} // namespace cohort
