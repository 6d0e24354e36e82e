#include "profile/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

namespace cohort::profile {
namespace {

/// A twentieth of the ranks' time, and more than a scheduler's noise.
bool matters(Nanoseconds time, const JobProfile& job) {
    return time >= std::max(job.recorded_time / 20, 20 * millisecond);
}

std::string imbalance(const JobProfile& job) {
    Nanoseconds total = 0;
    for (const RankProfile& rank : job.ranks)
        add(total, rank.outside_mpi());
    const Nanoseconds mean = total / std::ssize(job.ranks);
    const Nanoseconds busy = mean + mean / 5;
    RankRuns busy_ranks;
    Nanoseconds waited = 0;
    Nanoseconds most = 0;
    for (const RankProfile& rank : job.ranks)
        if (rank.outside_mpi() > busy && job.waited_for(rank.rank()) > job.waiting / job.size / 2) {
            most = std::max(most, rank.outside_mpi());
            append_rank(busy_ranks, rank.rank());
            add(waited, job.waited_for(rank.rank()));
        }
    if (!matters(waited, job))
        return "";
    return fmt::format("Imbalance: {} spent up to {} outside MPI, where the mean is {}, and the others waited. Even "
                       "shares of the work could save up to {}.",
                       ranks_text(busy_ranks), time_text(most), time_text(mean), time_text(most - mean));
}

std::string tiny_messages(const JobProfile& job) {
    constexpr int tiny_width = 8;
    constexpr Nanoseconds longest_interval = 100 * microsecond;
    Count tiny = 0;
    for (const SizeClass& sizes : std::span(job.sizes).first<tiny_width + 1>())
        add(tiny, sizes.messages);
    if (tiny < 10'000 || tiny < job.messages.messages / 5 * 4 || job.recorded_time / tiny > longest_interval)
        return "";
    return fmt::format("Many tiny messages: {} of them, {} of all, have under {} bytes. Each has a fixed cost, so "
                       "fewer and longer ones would be quicker.",
                       count_text(tiny), percent_text(tiny, job.messages.messages), 1 << tiny_width);
}

std::string late_receives(const JobProfile& job) {
    const auto is_late_receive = [](const Delay& delay) { return delay.cause == Cause::late_receiver; };
    Nanoseconds total = 0;
    for (const Delay& delay : job.delays)
        add(total, is_late_receive(delay) ? delay.time : 0);
    if (!matters(total, job))
        return "";
    const Delay& worst = *std::ranges::find_if(job.delays, is_late_receive);
    return fmt::format("Late receives: senders waited {} for receives to be posted, most at {} for rank {}. Post them "
                       "earlier, with MPI_Irecv.",
                       time_text(total), place_text(job.sites[worst.site].place, 40), worst.late_rank);
}

/// Ranks must share if some set of CPUs holds all that more ranks than it has CPUs may use.
std::string shared_cpus(const JobProfile& job) {
    using Cpus = decltype(Summary::cpus);
    std::map<std::string_view, std::vector<const RankProfile*>> hosts;
    for (const RankProfile& rank : job.ranks)
        if (rank.snapshot.summary.cpus.any())
            hosts[rank.host()].push_back(&rank);
    std::string first;
    int crowded_hosts = 0;
    for (const auto& [host, ranks] : hosts) {
        std::unordered_set<Cpus> tried;
        for (const RankProfile* candidate : ranks) {
            const Cpus& cpus = candidate->snapshot.summary.cpus;
            if (!tried.insert(cpus).second)
                continue;
            RankRuns confined;
            std::size_t count = 0;
            for (const RankProfile* rank : ranks)
                if ((rank->snapshot.summary.cpus & ~cpus).none()) {
                    append_rank(confined, rank->rank());
                    ++count;
                }
            if (count <= cpus.count())
                continue;
            if (crowded_hosts++ == 0)
                first = fmt::format("{} had {} among them on {}", ranks_text(confined),
                                    counted(static_cast<Count>(cpus.count()), "CPU"), name_text(host, 30));
            break;
        }
    }
    if (crowded_hosts == 0)
        return "";
    return fmt::format("Shared cores: {}{}. A rank may be late only because it was not running.", first,
                       crowded_hosts == 1 ? "" : ", and likewise on " + counted(crowded_hosts - 1, "more host"));
}

} // namespace

std::vector<Finding> findings_of(const JobProfile& job) {
    std::vector<Finding> findings{{"imbalance", imbalance(job)},
                                  {"tiny_messages", tiny_messages(job)},
                                  {"late_receives", late_receives(job)},
                                  {"shared_cores", shared_cpus(job)}};
    std::erase_if(findings, [](const Finding& finding) { return finding.text.empty(); });
    return findings;
}

std::vector<std::string> caveats_of(const JobProfile& job) {
    std::vector<std::string> lines;
    if (!job.missing.empty() || job.damaged != 0)
        lines.push_back((job.missing.empty() ? "Left out" : "No profile from " + ranks_text(job.missing)) +
                        (job.damaged == 0 ? "." : ": " + counted(job.damaged, "damaged record") + "."));
    if (!job.cut_short.empty())
        lines.push_back(fmt::format("Cut short before MPI_Finalize: {}. An unfinished call counts as time in MPI only.",
                                    ranks_text(job.cut_short)));
    if (job.uncounted != 0)
        lines.push_back(fmt::format("Not counted, since a table was full: {} calls, waits or messages.",
                                    count_text(job.uncounted)));
    return lines;
}

std::string dropped_text(const JobProfile& job) {
    if (job.dropped_events == 0)
        return "";
    return fmt::format("The trace has {} and dropped {}, of up to {} each; COHORT_PROFILE_EVENTS is its limit.",
                       counted(job.events, "call"), count_text(job.dropped_events), time_text(job.longest_dropped));
}

} // namespace cohort::profile
