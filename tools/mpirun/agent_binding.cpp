#include "mpirun/agent_binding.hpp"

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "mpirun/layout.hpp"
#include "mpirun/mapping_text.hpp"
#include "mpirun/placement.hpp"
#include "mpirun/translation.hpp"

#include <algorithm>
#include <climits>

namespace cohort::tools {
namespace {

CpuSet share_of(Machine& machine, const AgentSettings& settings) {
    if (settings.binding.empty())
        return nullptr;
    const Mapping mapping = parse_binding(settings.binding);
    confine_to_cpu_set(machine, mapping);
    const Position& position = settings.position;
    if (!position.local_rank && mapping.cpu_lists.size() != 1) {
        warn("rank {} is not bound, since some ranks have no agent", position.rank.value_or(0));
        return nullptr;
    }
    const int local_rank = position.local_rank.value_or(0);
    std::vector<CpuSet> shares =
        place_ranks(machine, mapping, std::max(position.local_size.value_or(0), local_rank + 1),
                    /*usable_cpus=*/INT_MAX);
    return shares.empty() ? nullptr : std::move(shares[local_rank]);
}

} // namespace

bool needs_agents_to_bind(const Job& job) {
    const Mapping& mapping = job.mapping;
    if (!mapping.cpu_set.empty() || !mapping.cpu_lists.empty() || seats_have_cpus(job))
        return true;
    const bool binds = mapping.bind_to ? mapping.bind_to->type != HWLOC_OBJ_MACHINE
                                       : maps_within_host(mapping) || mapping.cpus_per_rank != 0;
    return binds && (mapping.rank_by || mapping.counts_hwthreads || mapping.map_width != 1 || mapping.bind_width != 1 ||
                     is_named(mapping.bind_to, "rr") || !job.seats.empty());
}

CpuSet bind_in_agent(const AgentSettings& settings, const std::string& program) {
    if (settings.binding.empty() && !settings.report_map)
        return nullptr;
    Machine machine;
    CpuSet share = share_of(machine, settings);
    const int rank = settings.position.rank.value_or(0);
    if (settings.report_map)
        report_place(rank, program, share ? share.get() : machine.cpus());
    if (share && settings.report_bindings)
        warn("rank {} is bound to CPUs {} of host {}", rank, to_text(share.get()), own_host_name());
    return hwloc_topology_is_thissystem(machine.topology()) ? std::move(share) : nullptr;
}

} // namespace cohort::tools
