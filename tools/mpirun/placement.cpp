#include "mpirun/placement.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

namespace cohort::tools {
namespace {

using CpuSets = std::vector<hwloc_const_cpuset_t>;

constexpr std::array levels{
    Level{"hwthread", HWLOC_OBJ_PU},     Level{"core", HWLOC_OBJ_CORE},       Level{"l1cache", HWLOC_OBJ_L1CACHE},
    Level{"l2cache", HWLOC_OBJ_L2CACHE}, Level{"l3cache", HWLOC_OBJ_L3CACHE}, Level{"numa", HWLOC_OBJ_NUMANODE},
    Level{"package", HWLOC_OBJ_PACKAGE},
};

/// `machine_names` are the option's words for the whole machine.
Level parse_level(std::string_view option, std::string_view word, std::initializer_list<const char*> machine_names) {
    std::vector<Level> choices;
    for (const char* name : machine_names)
        choices.push_back({name, HWLOC_OBJ_MACHINE});
    choices.insert(choices.end(), levels.begin(), levels.end());

    std::vector<std::string> names;
    for (const Level& level : choices) {
        if (equal_ignoring_case(equal_ignoring_case(word, "socket") ? "package" : word, level.name))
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

/// Open MPI's modifiers that have no effect, since Cohort always allows what they permit.
bool is_ignored_modifier(std::string_view word) {
    return std::ranges::any_of(std::array{"oversubscribe", "overload-allowed", "if-supported", "span"},
                               [&](const char* known) { return equal_ignoring_case(word, known); });
}

/// The CPUs of each object of a level. Virtual machines may lack a level: a missing package, NUMA node or L3 cache
/// counts as the whole machine, and a missing lower level as one object for each CPU.
CpuSets cpusets_of(const Machine& machine, hwloc_obj_type_t type) {
    const CpuSets cpusets = machine.cpusets(type);
    const bool is_upper = type == HWLOC_OBJ_PACKAGE || type == HWLOC_OBJ_NUMANODE || type == HWLOC_OBJ_L3CACHE;
    return cpusets.empty() ? machine.cpusets(is_upper ? HWLOC_OBJ_MACHINE : HWLOC_OBJ_PU) : cpusets;
}

std::vector<CpuSet> equal_shares(const Machine& machine, int ranks) {
    hwloc_obj_t root = hwloc_get_root_obj(machine.topology());
    std::vector<hwloc_cpuset_t> spread(ranks);
    hwloc_distrib(machine.topology(), &root, 1, spread.data(), ranks, INT_MAX, 0);
    std::vector<CpuSet> shares(spread.begin(), spread.end());

    // hwloc hands out the remainder too, but ranks in lockstep gain nothing from some having more threads.
    const int smallest = hwloc_bitmap_weight(std::ranges::min(spread, {}, hwloc_bitmap_weight));
    for (hwloc_cpuset_t share : spread)
        while (hwloc_bitmap_weight(share) > smallest) {
            const hwloc_obj* last = hwloc_get_obj_inside_cpuset_by_type(machine.topology(), share, HWLOC_OBJ_PU,
                                                                        hwloc_bitmap_weight(share) - 1);
            hwloc_bitmap_clr(share, last->os_index);
        }
    return shares;
}

/// Maps ranks to `targets` (--map-by), `ranks_per_target` at a time. Within its target, each rank is bound to the next
/// `width` of the `units` (--bind-to), wrapping round.
std::vector<CpuSet> map_round_robin(const CpuSets& targets, const CpuSets& units, int ranks_per_target, int width,
                                    int ranks) {
    std::vector<CpuSet> shares;
    std::vector<std::size_t> taken(targets.size());
    for (int rank = 0; rank < ranks; ++rank) {
        const std::size_t target = rank / ranks_per_target % targets.size();
        CpuSets nearby = units;
        std::erase_if(nearby,
                      [&](hwloc_const_cpuset_t unit) { return !hwloc_bitmap_intersects(unit, targets[target]); });
        if (std::ssize(nearby) < width)
            fail(MPI_ERR_ARG, "--map-by asks for PE={}, but the CPUs {} have room for only {}", width,
                 to_text(targets[target]), nearby.size());
        hwloc_cpuset_t share = shares.emplace_back(hwloc_bitmap_alloc()).get();
        for (int unit = 0; unit < width; ++unit)
            hwloc_bitmap_or(share, share, nearby[taken[target]++ % nearby.size()]);
    }
    return shares;
}

} // namespace

void parse_map_by(std::string_view text, Mapping& mapping) {
    const std::vector<std::string> words = split_at(text, ":,");
    auto word = words.begin();
    const bool has_level = !text.starts_with(':');
    if (has_level && words.size() >= 3 && equal_ignoring_case(*word, "ppr")) {
        mapping.ranks_per_resource = parse_count("ranks for each resource", words[1]);
        word += 2;
    }
    if (has_level)
        mapping.map_by = parse_level("--map-by", word == words.end() ? "" : *word++, {"slot", "node"});
    if (mapping.ranks_per_resource != 0 && mapping.map_by->type == HWLOC_OBJ_MACHINE) {
        mapping.ranks_per_host = std::exchange(mapping.ranks_per_resource, 0);
        mapping.map_by.reset();
    }
    for (; word != words.end(); ++word)
        if (equal_ignoring_case(word->substr(0, 3), "pe="))
            mapping.cpus_per_rank = parse_count("CPUs for each rank", word->substr(3));
        else if (!is_ignored_modifier(*word))
            fail(MPI_ERR_ARG, "--map-by has no modifier {}; it takes PE=N and OVERSUBSCRIBE", in_quotes(*word));
}

void parse_bind_to(std::string_view text, Mapping& mapping) {
    const std::string_view level = text.substr(0, text.find(':'));
    mapping.bind_to = parse_level("--bind-to", level, {"none"});
    for (const std::string& modifier : split_at(text.substr(level.size()), ":,"))
        if (!is_ignored_modifier(modifier))
            fail(MPI_ERR_ARG, "--bind-to has no modifier {}; --map-by slot:PE=N gives each rank N cores",
                 in_quotes(modifier));
}

std::string map_by_text(const Mapping& mapping) {
    std::string text = mapping.map_by ? mapping.map_by->name : "slot";
    if (mapping.ranks_per_resource != 0)
        text = fmt::format("ppr:{}:{}", mapping.ranks_per_resource, text);
    return mapping.cpus_per_rank == 0 ? text : fmt::format("{}:PE={}", text, mapping.cpus_per_rank);
}

int default_job_size(const Machine& machine, const Mapping& mapping, int usable_cpus) {
    if (mapping.ranks_per_host != 0)
        return mapping.ranks_per_host;
    if (mapping.ranks_per_resource != 0)
        return mapping.ranks_per_resource * static_cast<int>(cpusets_of(machine, mapping.map_by->type).size());
    const bool by_thread = mapping.map_by && mapping.map_by->type == HWLOC_OBJ_PU;
    const int units = static_cast<int>(cpusets_of(machine, by_thread ? HWLOC_OBJ_PU : HWLOC_OBJ_CORE).size());
    return std::max(1, std::min(units, usable_cpus) / std::max(1, mapping.cpus_per_rank));
}

std::vector<CpuSet> place_ranks(const Machine& machine, const Mapping& mapping, int ranks, int usable_cpus) {
    const bool is_binding_asked = mapping.bind_to || mapping.cpus_per_rank != 0;
    if (is_binding_asked ? mapping.bind_to && mapping.bind_to->type == HWLOC_OBJ_MACHINE : ranks > usable_cpus)
        return {};
    hwloc_obj_type_t target = mapping.map_by ? mapping.map_by->type : HWLOC_OBJ_MACHINE;
    if (!is_binding_asked && target == HWLOC_OBJ_MACHINE)
        return equal_shares(machine, ranks);

    hwloc_obj_type_t unit = mapping.bind_to ? mapping.bind_to->type : target;
    if (mapping.cpus_per_rank != 0) {
        unit = unit == HWLOC_OBJ_PU ? HWLOC_OBJ_PU : HWLOC_OBJ_CORE;
        // "core:PE=4" means four cores in a row, not four within one.
        if (target == HWLOC_OBJ_CORE || target == HWLOC_OBJ_PU)
            target = HWLOC_OBJ_MACHINE;
    }
    return map_round_robin(cpusets_of(machine, target), cpusets_of(machine, unit),
                           std::max(1, mapping.ranks_per_resource), std::max(1, mapping.cpus_per_rank), ranks);
}

bool overlap(std::span<const CpuSet> shares) {
    const CpuSet used(hwloc_bitmap_alloc());
    for (const CpuSet& share : shares) {
        if (hwloc_bitmap_intersects(used.get(), share.get()))
            return true;
        hwloc_bitmap_or(used.get(), used.get(), share.get());
    }
    return false;
}

} // namespace cohort::tools
