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

/// The text before and after the peer in each of a rank's lines.
using Activity = std::vector<std::pair<std::string, std::string>>;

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
    for (std::size_t index = 0; const auto& [before, after] : activity) {
        std::string line = (index == 0 ? describe_ranks(rank_set.ranks) + ": " : "  ") + before;
        const std::vector<int>& processes = rank_set.processes[index];
        const std::vector<int>& members = rank_set.members[index++];
        if (processes.front() != ReportLine::nobody)
            line += fmt::format(" {}{}", sequence(processes),
                                members == processes ? "" : fmt::format(" (there {})", sequence(members)));
        lines.push_back(after.empty() ? line : line.append(" ").append(after));
    }
}

RankDescription describe_waits(const WaitReport& report, pid_t process, std::optional<Symbols>& symbols) {
    RankDescription description;
    int next_line = 0;
    const auto add_lines = [&](int count, const std::string& indent) {
        for (const ReportLine& line : std::span(report.lines).subspan(next_line, count)) {
            const auto edges = std::span(report.context_edges).subspan(line.first_edge, line.edge_count);
            description.push_back({indent + line.before.data(),
                                   line.process,
                                   line.rank,
                                   line.after.data(),
                                   {edges.begin(), edges.end()}});
        }
        next_line += count;
    };
    const bool has_several = report.thread_count != 1;
    if (has_several)
        description.push_back({"in MPI on several threads"});
    for (const WaitingThread& thread : std::span(report.threads).first(report.thread_count)) {
        const std::span<void* const> stack = std::span(thread.stack).first(thread.stack_depth);
        const std::string call = describe_call(symbols ? symbols->frames(process, stack) : std::vector<Frame>());
        description.push_back({has_several ? "a thread " + call : call});
        add_lines(thread.line_count, has_several ? "  " : "");
    }
    add_lines(report.line_count - next_line, "");
    if (is_stopped(process))
        description.front().before += ", stopped by a signal or a debugger";
    if (report.other_threads_may_act)
        description.push_back({"has another thread that may yet call MPI"});
    return description;
}

} // namespace

std::vector<RankDescription> describe_each_rank(WaitStateTable& wait_states, const std::vector<bool>& exited,
                                                std::string& problem) {
    // All at once, since reading debug information takes long enough for the ranks to move on.
    std::vector<std::unique_ptr<WaitReport>> reports;
    std::vector<RankDescription> descriptions(exited.size());
    for (int rank = 0; rank < std::ssize(exited); ++rank) {
        reports.push_back(exited[rank] ? nullptr : read_report(wait_states[rank]));
        if (!reports.back())
            descriptions[rank].push_back({describe_without_report(wait_states[rank], exited[rank])});
    }

    std::optional<Symbols> symbols;
    try {
        symbols.emplace();
    } catch (const Error& error) {
        problem = error.message;
    }
    for (int rank = 0; rank < std::ssize(exited); ++rank)
        if (reports[rank])
            descriptions[rank] = describe_waits(*reports[rank], wait_states[rank].process, symbols);
    return descriptions;
}

std::vector<std::string> merge_ranks(const std::vector<RankDescription>& descriptions, const std::string& problem) {
    std::map<Activity, RankSet> rank_sets;
    std::vector<const std::pair<const Activity, RankSet>*> by_first_rank;
    for (int rank = 0; const RankDescription& description : descriptions) {
        Activity activity;
        for (const DescriptionLine& line : description)
            activity.emplace_back(line.before, line.after);

        const auto [entry, is_new] = rank_sets.try_emplace(std::move(activity));
        if (is_new)
            by_first_rank.push_back(&*entry);
        RankSet& rank_set = entry->second;
        rank_set.ranks.insert(rank++);
        rank_set.processes.resize(description.size());
        rank_set.members.resize(description.size());
        for (std::size_t index = 0; index < description.size(); ++index) {
            rank_set.processes[index].push_back(description[index].process);
            rank_set.members[index].push_back(description[index].rank);
        }
    }
    std::vector<std::string> lines;
    if (!problem.empty())
        lines.push_back(problem);
    for (const auto* entry : by_first_rank)
        describe_rank_set(entry->first, entry->second, lines);
    return lines;
}

std::vector<std::string> describe_job(WaitStateTable& wait_states, const std::vector<bool>& exited) {
    std::string problem;
    const std::vector<RankDescription> descriptions = describe_each_rank(wait_states, exited, problem);
    return merge_ranks(descriptions, problem);
}

} // namespace cohort::tools
