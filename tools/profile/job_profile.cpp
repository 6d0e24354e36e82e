#include "profile/job_profile.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace cohort::profile {
namespace {

void add_sizes(SizeClass& total, const SizeClass& more) {
    add(total.messages, more.messages);
    add(total.bytes, more.bytes);
}

void add_files(FileTotals& total, const FileTotals& more) {
    add(total.operations, more.operations);
    add(total.bytes, more.bytes);
    add(total.time, more.time);
}

void parse_ranks(JobProfile& job, std::vector<std::string>& snapshots) {
    std::map<int, Snapshot> parsed;
    for (std::string& stored : snapshots) {
        const std::string bytes = std::exchange(stored, {});
        if (bytes.empty())
            continue;
        try {
            Snapshot snapshot = Snapshot::parse(bytes);
            const int rank = snapshot.summary.rank;
            job.damaged += parsed.try_emplace(rank, std::move(snapshot)).second ? 0 : 1;
        } catch (const Error&) {
            ++job.damaged;
        }
    }
    for (auto& [rank, snapshot] : parsed) {
        job.size = std::max(job.size, snapshot.summary.size);
        job.ranks.push_back({std::move(snapshot)});
    }
}

void take_roll(JobProfile& job) {
    std::set<std::string_view> hosts;
    int next = 0;
    for (const RankProfile& rank : job.ranks) {
        if (rank.rank() > next)
            job.missing.push_back({next, rank.rank() - 1});
        next = rank.rank() + 1;
        if (rank.was_cut_short())
            append_rank(job.cut_short, rank.rank());
        hosts.insert(rank.host());
        if (const char* program = rank.snapshot.summary.program.data(); std::ranges::count(job.programs, program) == 0)
            job.programs.emplace_back(program);
    }
    if (next < job.size)
        job.missing.push_back({next, job.size - 1});
    job.hosts = static_cast<int>(hosts.size());
}

void set_clocks(JobProfile& job) {
    std::vector<const Summary*> summaries(job.ranks.size());
    std::ranges::transform(job.ranks, summaries.begin(),
                           [](const RankProfile& rank) { return &rank.snapshot.summary; });
    const std::vector<RankClock> clocks = align_clocks(summaries);
    job.origin = job.ranks.empty() ? 0 : forever;
    for (auto clock = clocks.begin(); RankProfile & rank : job.ranks) {
        rank.clock = *clock++;
        job.origin = std::min(job.origin, rank.clock.aligned(rank.snapshot.summary.start));
    }
    for (const RankProfile& rank : job.ranks)
        job.duration = std::max(job.duration, job.since_start(rank, rank.snapshot.summary.end));
}

void merge_sites(JobProfile& job, const PlaceFinder& place_of) {
    std::map<std::pair<std::string, std::uint64_t>, std::string> places;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> indexes;
    for (RankProfile& rank : job.ranks) {
        std::map<std::size_t, Nanoseconds> own_times;
        for (const Site& site : rank.snapshot.sites) {
            const auto [place, is_new_place] =
                places.try_emplace({std::string(rank.snapshot.text_at(site.module)), site.address});
            if (is_new_place)
                place->second = place_of(place->first.first, site.address);
            const std::string_view function = rank.snapshot.text_at(site.function);
            const auto [entry, is_new] = indexes.try_emplace({function, place->second}, job.sites.size());
            if (is_new)
                job.sites.push_back({std::string(function), place->second});
            CallSite& merged = job.sites[entry->second];
            add(merged.calls, site.calls);
            add(merged.time, site.time);
            add(merged.bytes_sent, site.bytes_sent);
            merged.longest = std::max(merged.longest, site.longest);
            add(own_times[entry->second], site.time);
            add(rank.in_mpi, site.time);
            rank.sites.push_back(entry->second);
        }
        for (const auto& [index, time] : own_times)
            if (CallSite& site = job.sites[index]; site.most_rank == nobody || time > site.most_time) {
                site.most_time = time;
                site.most_rank = rank.rank();
            }
    }
}

/// The positions of `items`, the one with the most time first.
template <typename Item>
std::vector<std::size_t> costliest_first(const std::vector<Item>& items) {
    std::vector<std::size_t> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t index) { return std::pair(-items[index].time, index); });
    return order;
}

void sort_sites(JobProfile& job) {
    std::vector<CallSite> sorted;
    std::vector<std::size_t> new_indexes(job.sites.size());
    for (const std::size_t index : costliest_first(job.sites)) {
        new_indexes[index] = sorted.size();
        sorted.push_back(std::move(job.sites[index]));
    }
    job.sites = std::move(sorted);
    for (RankProfile& rank : job.ranks)
        for (std::size_t& index : rank.sites)
            index = new_indexes[index];
}

void merge_waits(JobProfile& job) {
    std::vector<Delay> delays;
    std::map<std::tuple<int, std::size_t, Cause>, std::size_t> indexes;
    for (RankProfile& rank : job.ranks)
        for (const Wait& wait : rank.snapshot.waits) {
            const std::size_t site = rank.sites[wait.site];
            const auto [entry, is_new] = indexes.try_emplace({wait.rank, site, wait.cause}, delays.size());
            if (is_new)
                delays.push_back({wait.rank, site, wait.cause});
            Delay& delay = delays[entry->second];
            add(delay.calls, wait.calls);
            append_rank(delay.waiting_ranks, rank.rank());
            for (Nanoseconds* total : {&delay.time, &rank.waiting, &job.waiting, &job.sites[site].waiting,
                                       &job.time_by_late_rank[wait.rank]})
                add(*total, wait.time);
        }
    for (const std::size_t index : costliest_first(delays))
        job.delays.push_back(std::move(delays[index]));
}

void add_totals(JobProfile& job, const RankProfile& rank) {
    const Summary& summary = rank.snapshot.summary;
    add(job.recorded_time, summary.recorded_time);
    add(job.in_mpi, rank.in_mpi);
    for (std::size_t width = 0; width < job.sizes.size(); ++width) {
        add_sizes(job.sizes[width], summary.sizes[width]);
        add_sizes(job.messages, summary.sizes[width]);
    }
    for (const Traffic& traffic : rank.snapshot.traffic)
        add_sizes(job.internal_messages, {traffic.internal_messages, traffic.internal_bytes});
    add_files(job.file_reads, summary.file_reads);
    add_files(job.file_writes, summary.file_writes);
    add(job.uncounted, summary.uncounted);
    add(job.events, std::ssize(rank.snapshot.events));
    add(job.dropped_events, summary.dropped_events);
    job.longest_dropped = std::max(job.longest_dropped, summary.shortest_event);
}

} // namespace

JobProfile JobProfile::merge(std::vector<std::string> snapshots, int size, const PlaceFinder& place_of) {
    JobProfile job;
    job.size = size;
    parse_ranks(job, snapshots);
    take_roll(job);
    set_clocks(job);
    merge_sites(job, place_of);
    sort_sites(job);
    merge_waits(job);
    for (const RankProfile& rank : job.ranks)
        add_totals(job, rank);
    return job;
}

Nanoseconds JobProfile::waited_for(int rank) const {
    const auto found = time_by_late_rank.find(rank);
    return found == time_by_late_rank.end() ? 0 : found->second;
}

std::string_view name_of(Cause cause) {
    return cause == Cause::late_sender     ? "late_sender"
           : cause == Cause::late_receiver ? "late_receiver"
                                           : "late_member";
}

} // namespace cohort::profile
