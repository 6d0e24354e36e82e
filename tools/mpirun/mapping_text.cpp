#include "mpirun/mapping_text.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "mpirun/cpu_list.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <climits>
#include <utility>

namespace cohort::tools {
namespace {

constexpr std::array levels{
    Level{"hwthread", HWLOC_OBJ_PU},     Level{"core", HWLOC_OBJ_CORE},       Level{"l1cache", HWLOC_OBJ_L1CACHE},
    Level{"l2cache", HWLOC_OBJ_L2CACHE}, Level{"l3cache", HWLOC_OBJ_L3CACHE}, Level{"numa", HWLOC_OBJ_NUMANODE},
    Level{"package", HWLOC_OBJ_PACKAGE},
};

bool is_one_of(std::string_view word, std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return equal_ignoring_case(word, name); });
}

/// `machine_names` are the option's words for the whole machine.
Level parse_level(std::string_view option, std::string_view word, std::initializer_list<const char*> machine_names) {
    std::vector<Level> choices;
    for (const char* name : machine_names)
        choices.push_back({name, HWLOC_OBJ_MACHINE});
    choices.insert(choices.end(), levels.begin(), levels.end());

    std::string usual = replace_all(replace_all(word, "dcache", "cache"), "ucache", "cache");
    if (is_one_of(word, {"socket"}))
        usual = "package";
    if (is_one_of(word, {"machine", "board"}))
        usual = choices.front().name;
    std::vector<std::string> names;
    for (const Level& level : choices) {
        if (equal_ignoring_case(usual, level.name))
            return level;
        names.emplace_back(level.name);
    }
    fail(MPI_ERR_ARG, "{} is {}, but must be one of {}", option, in_quotes(word), join(names, ", "));
}

int parse_count(std::string_view what, std::string_view text) {
    const std::optional<int> count = number_between(text, 1, SHRT_MAX);
    if (!count)
        fail(MPI_ERR_ARG, "the number of {} is {}, but must be from 1 to {}", what, in_quotes(text), SHRT_MAX);
    return *count;
}

bool starts_with_digit(std::string_view word) {
    return !word.empty() && std::isdigit(static_cast<unsigned char>(word.front()));
}

/// What follows `key`, in any case, if the word starts with it.
std::optional<std::string> after(std::string_view key, std::string_view word) {
    return equal_ignoring_case(word.substr(0, key.size()), key) ? std::optional(std::string(word.substr(key.size())))
                                                                : std::nullopt;
}

/// Splits at colons, and at the commas that are not inside a list of numbers.
std::vector<std::string> words_of(std::string_view text) {
    std::string marked(text);
    for (std::size_t place = 0; place < text.size(); ++place)
        if (text[place] == ',' &&
            !(starts_with_digit(text.substr(place + 1)) && place > 0 && starts_with_digit(text.substr(place - 1))))
            marked[place] = ':';
    return split_at(marked, ":");
}

/// Open MPI's modifiers that have no effect, since Cohort always allows what they permit.
bool is_ignored_modifier(std::string_view word) {
    return is_one_of(word, {"oversubscribe", "overload-allowed", "overload", "if-supported", "span", "noinherit"});
}

void parse_map_modifier(const std::string& word, Mapping& mapping) {
    if (const std::optional<std::string> count = after("pe=", word)) {
        mapping.cpus_per_rank = parse_count("CPUs for each rank", *count);
    } else if (const std::optional<std::string> list = after("pe-list=", word)) {
        check_cpu_list(*list);
        mapping.cpu_set = *list;
    } else if (const std::optional<std::string> file = after("file=", word)) {
        mapping.file = *file;
    } else if (starts_with_digit(word)) {
        mapping.map_width = parse_count("objects to map by", word);
    } else if (is_one_of(word, {"hwtcpus", "corecpus"})) {
        mapping.counts_hwthreads = is_one_of(word, {"hwtcpus"});
    } else if (is_one_of(word, {"oversubscribe", "nooversubscribe"})) {
        mapping.forbids_oversubscription = is_one_of(word, {"nooversubscribe"});
    } else if (is_one_of(word, {"nolocal"})) {
        mapping.avoids_this_host = true;
    } else if (is_one_of(word, {"ordered"})) {
        mapping.is_cpu_set_ordered = true;
    } else if (!is_ignored_modifier(word)) {
        fail(MPI_ERR_ARG,
             "--map-by has no modifier {}; it takes PE=N, PE-LIST=LIST, ORDERED, HWTCPUS, NOLOCAL, FILE=NAME and "
             "[NO]OVERSUBSCRIBE",
             in_quotes(word));
    }
}

} // namespace

void parse_map_by(std::string_view text, Mapping& mapping) {
    const std::vector<std::string> words = words_of(text);
    auto word = words.begin();
    const std::string first = words.empty() ? "" : words.front();
    const bool has_level = !text.starts_with(':') && first.find('=') == std::string::npos;
    if (has_level && words.size() >= 3 && equal_ignoring_case(first, "ppr")) {
        mapping.ranks_per_resource = parse_count("ranks for each resource", words[1]);
        word += 2;
    } else if (has_level && mapping.ranks_per_resource != 0) {
        if (!is_named(mapping.map_by, parse_level("--map-by", first, {"slot", "node"}).name))
            fail(MPI_ERR_ARG, "the mapping is both ppr:{}:{} and {}; give one, and order the ranks with --rank-by",
                 mapping.ranks_per_resource, mapping.map_by->name, in_quotes(first));
    }
    if (has_level && is_one_of(first, {"rankfile", "seq"})) {
        mapping.order = is_one_of(*word++, {"seq"}) ? Mapping::Order::HostSequence : Mapping::Order::RankFile;
    } else if (has_level) {
        mapping.map_by = parse_level("--map-by", word == words.end() ? "" : *word++, {"slot", "node"});
        mapping.map_width = 1;
    }
    if (mapping.ranks_per_resource != 0 && mapping.map_by->type == HWLOC_OBJ_MACHINE) {
        mapping.ranks_per_host = std::exchange(mapping.ranks_per_resource, 0);
        mapping.map_by.reset();
    }
    for (; word != words.end(); ++word)
        parse_map_modifier(*word, mapping);
}

void parse_bind_to(std::string_view text, Mapping& mapping) {
    mapping.cpu_lists.clear();
    mapping.bind_width = 1;
    if (const std::optional<std::string> lists = after("user:", text)) {
        for (const std::string& list : split_at(*lists, ","))
            check_cpu_list(mapping.cpu_lists.emplace_back('P' + replace_all(list, "+", ",")));
        if (mapping.cpu_lists.empty())
            fail(MPI_ERR_ARG, "--bind-to user: needs the CPUs of each rank, as in user:0+1,2+3");
        return;
    }
    const std::string_view level = text.substr(0, text.find(':'));
    if (is_one_of(level, {"rr"}))
        mapping.bind_to = Level{"rr", HWLOC_OBJ_PU};
    else if (!is_one_of(level, {"cpu-list", "cpulist"})) // --cpu-list binds by itself.
        mapping.bind_to = parse_level("--bind-to", level, {"none"});
    for (const std::string& modifier : split_at(text.substr(level.size()), ":,"))
        if (starts_with_digit(modifier))
            mapping.bind_width = parse_count("objects to bind to", modifier);
        else if (is_one_of(modifier, {"ordered"}))
            mapping.is_cpu_set_ordered = true;
        else if (!is_ignored_modifier(modifier))
            fail(MPI_ERR_ARG, "--bind-to has no modifier {}; --map-by slot:PE=N gives each rank N cores",
                 in_quotes(modifier));
}

void parse_rank_by(std::string_view text, Mapping& mapping) {
    const std::string_view level = text.substr(0, text.find(':'));
    mapping.rank_by = parse_level("--rank-by", level, {"slot", "node", "fill", "span"});
    for (const std::string& modifier : split_at(text.substr(level.size()), ":,")) {
        if (!is_one_of(modifier, {"fill", "span"}))
            fail(MPI_ERR_ARG, "--rank-by has no modifier {}; it takes FILL and SPAN", in_quotes(modifier));
        mapping.rank_by = parse_level("--rank-by", modifier, {"fill", "span"});
    }
}

std::string map_by_text(const Mapping& mapping) {
    std::string text = mapping.map_by ? mapping.map_by->name : "slot";
    if (mapping.ranks_per_resource != 0)
        text = fmt::format("ppr:{}:{}", mapping.ranks_per_resource, text);
    if (mapping.map_width != 1)
        text += fmt::format(":{}", mapping.map_width);
    if (mapping.cpus_per_rank != 0)
        text += fmt::format(":PE={}", mapping.cpus_per_rank);
    return mapping.counts_hwthreads ? text + ":HWTCPUS" : text;
}

std::string binding_text(const Mapping& mapping) {
    std::string text = "map=" + map_by_text(mapping);
    if (mapping.bind_to)
        text += fmt::format(" bind={}:{}", mapping.bind_to->name, mapping.bind_width);
    if (mapping.rank_by)
        text += fmt::format(" rank={}", mapping.rank_by->name);
    if (!mapping.cpu_set.empty())
        text += " set=" + mapping.cpu_set;
    for (const std::string& list : mapping.cpu_lists)
        text += " list=" + list;
    return text;
}

Mapping parse_binding(std::string_view text) {
    Mapping mapping;
    for (const std::string& word : split_at(text, " ")) {
        const std::string value = word.substr(word.find('=') + 1);
        if (word.starts_with("map="))
            parse_map_by(value, mapping);
        else if (word.starts_with("bind="))
            parse_bind_to(value, mapping);
        else if (word.starts_with("rank="))
            parse_rank_by(value, mapping);
        else if (word.starts_with("set="))
            mapping.cpu_set = value;
        else
            mapping.cpu_lists.push_back(value);
    }
    return mapping;
}

} // namespace cohort::tools
