#include "mpirun/hang_report.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "control/symbols.hpp"
#include "mpirun/deadlock.hpp"
#include "mpirun/outcome.hpp"

#include <algorithm>
#include <fstream>

namespace cohort::tools {
namespace {

/// Ranks that have the same Activity.
struct RankSet {
    std::set<int> ranks;
    /// For each report line, the peer of each rank: in the job, and in the communicator.
    std::vector<std::vector<int>> processes;
    std::vector<std::vector<int>> members;
};

/// The MPI call or other state of a rank, and the text before and after the peer in each of its report lines.
using Activity = std::pair<std::string, std::vector<std::pair<std::string, std::string>>>;

bool is_stopped(pid_t process) {
    std::string line;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line);
    const std::string_view after_name = std::string_view(line).substr(line.rfind(')') + 1);
    return after_name.starts_with(" T") || after_name.starts_with(" t");
}

/// As in "in MPI_Recv at ring.c:12".
std::string describe_call(const std::vector<Frame>& stack) {
    const auto entry = std::ranges::find_if(stack, is_entry_point);
    if (entry == stack.end())
        return "in an MPI call";
    const std::string_view symbol = std::string_view(entry->function).substr(entry->function.find("MPI_"));
    const std::string call = fmt::format("in {}", symbol.substr(0, symbol.find('.'))); // A symbol may end in ".cold".
    const auto caller = std::find_if_not(entry, stack.end(), is_part_of_mpi);
    if (caller != stack.end() && !caller->location.empty())
        return call + " at " + caller->location;
    return caller != stack.end() && !caller->function.empty() ? call + " called from " + caller->function : call;
}

std::string describe_without_report(const WaitState& state, bool exited) {
    if (exited)
        return state.finalized ? "finalized and exited" : "exited";
    if (state.process == 0)
        return "running, before MPI is initialized";
    if (is_stopped(state.process))
        return "stopped by a signal or a debugger";
    return state.finalized ? "running, after MPI is finalized" : "running: computing, polling or communicating";
}

/// "3" if all are the same, and otherwise in order, as in "1-7,0".
std::string sequence(const std::vector<int>& numbers) {
    if (std::ranges::count(numbers, numbers.front()) == std::ssize(numbers))
        return fmt::format("rank {}", numbers.front());
    constexpr std::size_t most_runs = 16;
    std::vector<std::string> runs = runs_of(numbers);
    if (runs.size() > most_runs) {
        runs.resize(most_runs);
        runs.emplace_back("...");
    }
    return fmt::format("ranks {} respectively", join(runs, ","));
}

void describe_rank_set(const Activity& activity, const RankSet& rank_set, std::vector<std::string>& lines) {
    lines.push_back(describe_ranks(rank_set.ranks) + ": " + activity.first);
    for (std::size_t index = 0; const auto& [before, after] : activity.second) {
        const std::vector<int>& processes = rank_set.processes[index];
        const std::vector<int>& members = rank_set.members[index++];
        std::string line = "  " + before;
        if (processes.front() != ReportLine::nobody)
            line += fmt::format(" {}{}", sequence(processes),
                                members == processes ? "" : fmt::format(" (there {})", sequence(members)));
        lines.push_back(after.empty() ? line : line.append(" ").append(after));
    }
}

} // namespace

std::vector<std::string> describe_job(WaitStateTable& wait_states, const std::vector<bool>& exited) {
    // All at once, since reading debug information takes long enough for the ranks to move on.
    std::vector<std::unique_ptr<WaitReport>> reports;
    std::vector<std::string> without_report;
    for (int rank = 0; rank < std::ssize(exited); ++rank) {
        reports.push_back(exited[rank] ? nullptr : read_report(wait_states[rank]));
        without_report.push_back(reports.back() ? "" : describe_without_report(wait_states[rank], exited[rank]));
    }

    std::vector<std::string> lines;
    std::optional<Symbols> symbols;
    try {
        symbols.emplace();
    } catch (const Error& error) {
        lines.push_back(error.message);
    }

    std::map<Activity, RankSet> rank_sets;
    std::vector<const std::pair<const Activity, RankSet>*> by_first_rank;
    for (int rank = 0; rank < std::ssize(exited); ++rank) {
        const WaitState& state = wait_states[rank];
        const WaitReport* report = reports[rank].get();
        std::span<const ReportLine> report_lines;
        Activity activity;
        if (report) {
            const std::span<void* const> stack = std::span(report->stack).first(report->stack_depth);
            activity.first = describe_call(symbols ? symbols->frames(state.process, stack) : std::vector<Frame>());
            activity.first += is_stopped(state.process) ? ", stopped by a signal or a debugger" : "";
            report_lines = std::span(report->lines).first(report->line_count);
        } else {
            activity.first = without_report[rank];
        }
        for (const ReportLine& report_line : report_lines)
            activity.second.emplace_back(report_line.before.data(), report_line.after.data());

        const auto [entry, is_new] = rank_sets.try_emplace(std::move(activity));
        if (is_new)
            by_first_rank.push_back(&*entry);
        RankSet& rank_set = entry->second;
        rank_set.ranks.insert(rank);
        rank_set.processes.resize(report_lines.size());
        rank_set.members.resize(report_lines.size());
        for (std::size_t index = 0; index < report_lines.size(); ++index) {
            rank_set.processes[index].push_back(report_lines[index].process);
            rank_set.members[index].push_back(report_lines[index].rank);
        }
    }
    for (const auto* entry : by_first_rank)
        describe_rank_set(entry->first, entry->second, lines);
    return lines;
}

} // namespace cohort::tools
