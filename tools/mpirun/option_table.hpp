/// What each of mpirun's options does to the job that is being read.
#pragma once

#include "mpirun/job.hpp"

#include <span>
#include <utility>

namespace cohort::tools {

/// The parser's state: the job so far, and the words that remain.
struct OptionReader {
    Program& program() { return job.programs.back(); }

    /// Takes the next word, for an option with two values.
    const std::string& second_value();
    /// Adds the current option to the notice of those that have no effect.
    void ignore(std::string_view detail = "");

    std::span<const std::string> rest;
    std::string option; ///< The current option, as the user spelt it.
    Job job;
    Program shared;                  ///< What the options for every program have said.
    std::vector<Host> host_sequence; ///< Every mention of a host, in order.
    std::optional<std::string> application_file;
    std::string default_map_by; ///< These two are from Open MPI's parameters, and yield to options.
    std::string default_bind_to;
    std::vector<std::string> ignored;
    bool is_quiet = false;                                     ///< Whether to leave out the notice of those.
    std::set<std::pair<std::size_t, std::string>> memberships; ///< Pairs of program number and process set.
};

struct Option {
    std::vector<const char*> names;
    bool has_value;
    void (*apply)(OptionReader& in, const std::string& value);
};

inline constexpr bool flag = false;
inline constexpr bool valued = true;

/// Those that have an effect, or ask for what Cohort does anyway.
std::vector<Option> own_options();
/// Those that tune or debug another MPI's insides.
std::vector<Option> ignored_options();
/// What to do instead, if this is another MPI's option that Cohort cannot honour.
std::optional<std::string_view> alternative_to(std::string_view name);

/// `source` names the option or variable, for messages.
int parse_timeout(std::string_view source, std::string_view text);

} // namespace cohort::tools
