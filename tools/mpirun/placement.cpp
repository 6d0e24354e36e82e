#include "mpirun/placement.hpp"

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "base/quotes.hpp"
#include "mpirun/cpu_list.hpp"

#include <algorithm>
#include <climits>

namespace cohort::tools {
namespace {

using CpuSets = std::vector<hwloc_const_cpuset_t>;

/// The objects of a level, of which each `width` in a row count as one.
class Groups {
public:
    Groups(const CpuSets& objects, int width) {
        const std::size_t step = std::min<std::size_t>(width, objects.size());
        for (std::size_t first = 0; first + step <= objects.size(); first += step) {
            hwloc_cpuset_t group = owned_.emplace_back(hwloc_bitmap_alloc()).get();
            for (const hwloc_const_cpuset_t object : std::span(objects).subspan(first, step))
                hwloc_bitmap_or(group, group, object);
            cpusets_.push_back(group);
        }
    }

    const CpuSets& cpusets() const { return cpusets_; }

private:
    std::vector<CpuSet> owned_;
    CpuSets cpusets_;
};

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
        if (nearby.empty())
            fail(MPI_ERR_ARG, "--bind-to has no whole group of objects on the CPUs {}", to_text(targets[target]));
        if (std::ssize(nearby) < width)
            fail(MPI_ERR_ARG, "--map-by asks for PE={}, but the CPUs {} have room for only {}", width,
                 to_text(targets[target]), nearby.size());
        hwloc_cpuset_t share = shares.emplace_back(hwloc_bitmap_alloc()).get();
        for (int unit = 0; unit < width; ++unit)
            hwloc_bitmap_or(share, share, nearby[taken[target]++ % nearby.size()]);
    }
    return shares;
}

/// Takes the lists in turn, and round again. An empty one stands for all CPUs.
std::vector<CpuSet> listed_shares(const Machine& machine, const Mapping& mapping, int ranks) {
    std::vector<CpuSet> shares;
    for (int rank = 0; rank < ranks; ++rank) {
        const std::string list = mapping.cpu_lists.empty() ? "" : mapping.cpu_lists[rank % mapping.cpu_lists.size()];
        shares.push_back(resolve_cpu_list(machine, list.empty() ? "*" : list, mapping.counts_hwthreads));
    }
    return shares;
}

std::vector<CpuSet> mapped_shares(const Machine& machine, const Mapping& mapping, int ranks) {
    hwloc_obj_type_t target = mapping.map_by ? mapping.map_by->type : HWLOC_OBJ_MACHINE;
    hwloc_obj_type_t unit = mapping.bind_to ? mapping.bind_to->type : target;
    if (mapping.cpus_per_rank != 0) {
        unit = unit == HWLOC_OBJ_PU || (mapping.counts_hwthreads && !mapping.bind_to) ? HWLOC_OBJ_PU : HWLOC_OBJ_CORE;
        // "core:PE=4" means four cores in a row, not four within one.
        if (target == HWLOC_OBJ_CORE || target == HWLOC_OBJ_PU)
            target = HWLOC_OBJ_MACHINE;
    }
    CpuSets units = machine.level(unit);
    if (is_named(mapping.bind_to, "rr"))
        std::ranges::sort(units, {}, hwloc_bitmap_first);
    return map_round_robin(Groups(machine.level(target), mapping.map_width).cpusets(),
                           Groups(units, mapping.bind_to ? mapping.bind_width : mapping.map_width).cpusets(),
                           std::max(1, mapping.ranks_per_resource), std::max(1, mapping.cpus_per_rank), ranks);
}

/// Puts the shares in the order of the topology, or deals them from one object of the ranking's level after another.
std::vector<CpuSet> in_rank_order(const Machine& machine, const Mapping& mapping, std::vector<CpuSet> shares) {
    if (!mapping.rank_by || is_named(mapping.rank_by, "slot") || is_named(mapping.rank_by, "node"))
        return shares;
    hwloc_obj_type_t level =
        is_named(mapping.rank_by, "span") && mapping.map_by ? mapping.map_by->type : mapping.rank_by->type;
    if (level == HWLOC_OBJ_CORE || level == HWLOC_OBJ_PU)
        level = HWLOC_OBJ_MACHINE;
    const auto first_in = [](const CpuSets& objects, const CpuSet& share) {
        const auto meets = [&](hwloc_const_cpuset_t object) { return hwloc_bitmap_intersects(object, share.get()); };
        return std::ranges::find_if(objects, meets) - objects.begin();
    };
    const CpuSets processors = machine.level(HWLOC_OBJ_PU);
    std::multimap<std::ptrdiff_t, CpuSet> by_processor;
    for (CpuSet& share : shares) {
        const std::ptrdiff_t processor = first_in(processors, share);
        by_processor.emplace(processor, std::move(share));
    }
    const CpuSets objects = machine.level(level);
    std::map<std::ptrdiff_t, int> dealt;
    std::map<std::pair<int, std::ptrdiff_t>, CpuSet> by_turn;
    for (auto& [processor, share] : by_processor) {
        const std::ptrdiff_t object = first_in(objects, share);
        by_turn.emplace(std::pair(dealt[object]++, object), std::move(share));
    }
    std::ranges::transform(by_turn, shares.begin(), [](auto& turn) { return std::move(turn.second); });
    return shares;
}

} // namespace

void confine_to_cpu_set(Machine& machine, const Mapping& mapping) {
    if (!mapping.cpu_set.empty())
        machine.restrict_to(resolve_cpu_list(machine, mapping.cpu_set, mapping.counts_hwthreads).get());
}

int default_job_size(const Machine& machine, const Mapping& mapping, int usable_cpus) {
    if (mapping.ranks_per_host != 0)
        return mapping.ranks_per_host;
    if (mapping.ranks_per_resource != 0)
        return mapping.ranks_per_resource * static_cast<int>(machine.level(mapping.map_by->type).size());
    if (mapping.is_cpu_set_ordered)
        return static_cast<int>(mapping.cpu_lists.size());
    const bool by_thread = mapping.counts_hwthreads || (mapping.map_by && mapping.map_by->type == HWLOC_OBJ_PU);
    const int units = static_cast<int>(machine.level(by_thread ? HWLOC_OBJ_PU : HWLOC_OBJ_CORE).size());
    return std::max(1, std::min(units, usable_cpus) / std::max(1, mapping.cpus_per_rank));
}

std::vector<CpuSet> place_ranks(const Machine& machine, const Mapping& mapping, int ranks, int usable_cpus) {
    const bool is_binding_asked = mapping.bind_to || mapping.cpus_per_rank != 0;
    const bool has_level = is_binding_asked || (mapping.map_by && mapping.map_by->type != HWLOC_OBJ_MACHINE);
    const bool is_unbound =
        is_binding_asked ? mapping.bind_to && mapping.bind_to->type == HWLOC_OBJ_MACHINE : ranks > usable_cpus;
    if (!mapping.cpu_lists.empty() || (!mapping.cpu_set.empty() && (is_unbound || !has_level)))
        return listed_shares(machine, mapping, ranks);
    if (is_unbound)
        return {};
    return in_rank_order(machine, mapping,
                         has_level ? mapped_shares(machine, mapping, ranks) : equal_shares(machine, ranks));
}

void report_place(int rank, const std::string& program, hwloc_const_cpuset_t cpus) {
    warn("rank {} runs {} on CPUs {} of host {}", rank, printable(program), to_text(cpus), own_host_name());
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
