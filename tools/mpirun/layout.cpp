#include "mpirun/layout.hpp"

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "mpirun/allocation.hpp"
#include "mpirun/hosts.hpp"

#include <algorithm>

namespace cohort::tools {
namespace {

/// srun chooses the nodes and the number of ranks, unless an option needs them to be known beforehand.
std::vector<Host> allocated_hosts(const Job& job) {
    const bool must_know = job.mapping.avoids_this_host || !job.seats.empty() || job.input.is_for_all;
    return must_know && is_in_slurm_allocation() ? hosts_from_slurm() : hosts_from_other_batch_system();
}

void leave_out_this_host(std::vector<Host>& hosts) {
    std::erase_if(hosts,
                  [](const Host& host) { return is_this_machine(host) || host.name == variable("SLURMD_NODENAME"); });
    if (hosts.empty())
        fail(MPI_ERR_ARG, "--nolocal leaves no host to run on; name others with --host or --hostfile");
}

void assign_seats(Job& job) {
    if (job.size() == 0)
        job.programs.front().ranks = static_cast<int>(job.seats.size());
    if (job.size() > std::ssize(job.seats))
        fail(MPI_ERR_ARG, "the job has {} ranks, but its rank file or sequence of hosts places only {}", job.size(),
             job.seats.size());
    job.seats.resize(job.size());

    std::vector<Host> known = job.programs.front().hosts;
    if (known.empty())
        known = {{own_host_name()}};
    for (auto seat = job.seats.begin(); Program & program : job.programs) {
        std::vector<Host> used;
        for (const auto end = seat + program.ranks; seat != end; ++seat) {
            if (const std::optional<int> index = relative_host(seat->host)) {
                if (*index >= std::ssize(known))
                    fail(MPI_ERR_ARG, "rank {} is placed on host number {}, but the job has hosts 0-{}",
                         seat - job.seats.begin(), *index, known.size() - 1);
                seat->host = known[*index].name;
            }
            used.push_back({seat->host});
        }
        program.hosts = tally(used, "the rank file");
    }
}

/// Programs that have the same hosts share their slots.
void refuse_oversubscription(const Job& job) {
    std::map<std::string, int> ranks_on;
    for (const Program& program : job.programs) {
        const int per_host = job.mapping.ranks_per_host;
        const std::int64_t slots = per_host != 0 ? per_host * std::ssize(program.hosts) : total_slots(program.hosts);
        if (const int ranks = ranks_on[to_host_list(program.hosts)] += program.ranks; slots != 0 && ranks > slots)
            fail(MPI_ERR_ARG, "{} ranks do not fit {} slots, and --nooversubscribe is given", ranks, slots);
    }
}

/// This host takes the slots of all. The jobs that the job spawns then stay here too.
void move_to_this_host(Job& job) {
    const int per_host = job.mapping.ranks_per_host;
    for (Program& program : job.programs) {
        if (program.hosts.empty())
            continue;
        if (per_host != 0)
            for (Host& host : program.hosts)
                host.slots = per_host;
        program.hosts = {{"localhost", total_slots(program.hosts)}};
        job.mapping.ranks_per_host = 0;
    }
}

void report_hosts(const Job& job) {
    const std::vector<Host>& given = job.programs.front().hosts;
    const std::vector<Host> hosts = given.empty() ? hosts_from_slurm() : given;
    if (hosts.empty())
        warn("the job has only this host, {}", own_host_name());
    for (const Host& host : hosts)
        warn("host {} has {} slot{}", host.name, host.slots, host.slots == 1 ? "" : "s");
}

} // namespace

void settle_hosts(Job& job) {
    if (job.programs.front().hosts.empty()) {
        const std::vector<Host> allocated = allocated_hosts(job);
        for (Program& program : job.programs)
            if (program.hosts.empty())
                program.hosts = allocated;
    }
    if (job.mapping.avoids_this_host)
        for (Program& program : job.programs)
            leave_out_this_host(program.hosts);
    if (job.report_hosts)
        report_hosts(job);
    if (!job.seats.empty())
        assign_seats(job);
    if (job.mapping.forbids_oversubscription)
        refuse_oversubscription(job);
    if (job.launcher == Job::Launcher::ThisHost)
        move_to_this_host(job);
}

bool seats_have_cpus(const Job& job) {
    return std::ranges::any_of(job.seats, [](const Seat& seat) { return !seat.cpus.empty(); });
}

std::vector<Seat> seats_by_mapping(const Program& program, const Mapping& mapping) {
    std::vector<std::size_t> places;
    while (std::ssize(places) < program.ranks)
        for (std::size_t place = 0; place < program.hosts.size(); ++place)
            places.insert(places.end(), is_named(mapping.map_by, "node") ? 1 : program.hosts[place].slots, place);
    places.resize(program.ranks);

    if (mapping.rank_by) { // It keeps the number of ranks on each host, and changes their order.
        std::vector<int> counts(program.hosts.size());
        std::vector<std::pair<int, std::size_t>> turns;
        turns.reserve(places.size());
        for (const std::size_t place : places)
            turns.emplace_back(mapping.alternates_hosts() ? counts[place]++ : 0, place);
        std::ranges::sort(turns);
        std::ranges::transform(turns, places.begin(), [](const auto& turn) { return turn.second; });
    }
    std::vector<Seat> seats;
    seats.reserve(places.size());
    for (const std::size_t place : places)
        seats.push_back({program.hosts[place].name, ""});
    return seats;
}

} // namespace cohort::tools
