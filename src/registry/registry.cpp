#include "registry/registry.hpp"

#include "base/quotes.hpp"
#include "base/text.hpp"
#include "registry/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <map>
#include <numeric>
#include <utility>

#include <unistd.h>

namespace cohort {
namespace {

/// By name. Null until a tool writes one, and never destroyed.
std::map<std::string_view, std::string>* overrides = nullptr;

/// These tell a rank's script its position, and are not settings.
constexpr std::array<std::string_view, 4> set_by_mpirun{"COHORT_RANK", "COHORT_SIZE", "COHORT_LOCAL_RANK",
                                                        "COHORT_LOCAL_SIZE"};

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column < row.size(); ++column) {
            const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
            diagonal = std::exchange(row[column], std::min({replaced, row[column] + 1, row[column - 1] + 1}));
        }
    }
    return row.back();
}

/// The name of a setting or a tunable, and its distance from `name`.
std::pair<std::size_t, std::string_view> nearest_to(std::string_view name) {
    std::pair<std::size_t, std::string_view> nearest{SIZE_MAX, ""};
    for (const Variable::Kind kind : {Variable::Kind::setting, Variable::Kind::tunable})
        for (const Variable& variable : variables(kind))
            nearest = std::min(nearest, {edit_distance(name, variable.name), variable.name});
    return nearest;
}

} // namespace

std::string_view Variable::value() const {
    if (overrides && overrides->contains(name))
        return overrides->at(name);
    const char* text = std::getenv(std::string(name).c_str());
    return text && *text ? std::string_view(text) : default_value;
}

std::span<const Variable> variables(Variable::Kind kind) {
    // Never destroyed: a program may call MPI from an exit handler. Start-up does not need the counters.
    if (kind == Variable::Kind::counter) {
        static const auto& table = *new std::vector(describe_counters());
        return table;
    }
    static const auto& tables = *new std::array{describe_settings(), describe_tunables()};
    return tables[static_cast<std::size_t>(kind)];
}

void override_value(const Variable& variable, std::string text) {
    if (!overrides)
        overrides = new std::map<std::string_view, std::string>;
    const std::string& kept = (*overrides)[variable.name] = std::move(text);
    if (Settings* values = settings_if_read())
        variable.parse(kept, *values);
}

std::optional<Count> parse_amount(std::string_view text) {
    Count amount = 0;
    const auto [rest, problem] = std::from_chars(text.begin(), text.end(), amount);
    constexpr std::array<std::string_view, 4> units{"", "k", "m", "g"};
    const auto is_the_unit = [unit = std::string_view(rest, text.end())](std::string_view known) {
        return equal_ignoring_case(unit, known);
    };
    const auto power = std::ranges::find_if(units, is_the_unit) - units.begin();
    if (problem != std::errc{} || amount < 0 || power == std::ssize(units) ||
        __builtin_mul_overflow(amount, Count{1} << (10 * power), &amount))
        return std::nullopt;
    return amount;
}

std::vector<std::string> misspelt_settings() {
    std::vector<std::string> warnings;
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view assignment = *entry;
        const std::string_view name = assignment.substr(0, assignment.find('='));
        if (!name.starts_with("COHORT_") || std::ranges::count(set_by_mpirun, name) != 0)
            continue;
        if (const auto [distance, nearest] = nearest_to(name); distance > 3)
            warnings.push_back(fmt::format("{} is not a setting; cohort-info lists them", printable(name)));
        else if (distance > 0)
            warnings.push_back(fmt::format("{} is not a setting; did you mean {}?", printable(name), nearest));
    }
    return warnings;
}

} // namespace cohort
