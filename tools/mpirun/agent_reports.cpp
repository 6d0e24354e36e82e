#include "mpirun/agent_reports.hpp"

#include "base/error.hpp"
#include "base/fields.hpp"
#include "base/types.hpp"
#include "mpirun/deadlock.hpp"

#include <cstring>
#include <span>

namespace cohort::tools {
namespace {

RetiredGenerations retired_generations_of(const WaitState& state) {
    RetiredGenerations retired(state.retired_generations.begin(), state.retired_generations.end());
    while (!retired.empty() && retired.back() == 0)
        retired.pop_back();
    return retired;
}

std::vector<Sample::Run> runs_in(const std::bitset<WaitReport::most_ranks>& ranks) {
    std::vector<Sample::Run> runs;
    std::size_t left = ranks.count();
    for (std::uint32_t rank = 0; left > 0; ++rank) {
        if (!ranks[rank])
            continue;
        if (runs.empty() || runs.back().end != rank)
            runs.push_back({rank, rank});
        ++runs.back().end;
        --left;
    }
    return runs;
}

} // namespace

bool is_retired(const ContextEdge& edge, const RetiredGenerations& of_its_process) {
    return edge.slot < of_its_process.size() && edge.generation < of_its_process[edge.slot];
}

Sample Sample::take(WaitState& state) {
    Sample sample;
    sample.retired = retired_generations_of(state);            // Before the packet counts, which it publishes.
    sample.numbers.idle_polls = state.idle_polls.fetch_add(0); // A read-modify-write, as in the detector.
    sample.numbers.packet_balance = state.packet_balance;
    sample.numbers.thread_activity = state.thread_activity;
    if (const std::unique_ptr<WaitReport> report = read_report(state); report && report->is_conclusive) {
        sample.numbers.is_conclusive = 1;
        sample.numbers.other_threads_may_act = report->other_threads_may_act ? 1 : 0;
        sample.waits_for = runs_in(report->waits_for);
        sample.context_edges.assign(report->context_edges.begin(),
                                    report->context_edges.begin() + report->context_edge_count);
    }
    if (std::optional<std::vector<PacketCount>> counts = state.packet_counts.load()) {
        sample.numbers.has_packet_counts = 1;
        sample.packet_counts = std::move(*counts);
    }
    sample.numbers.version = state.version; // Last, so that an unchanged one validates the rest.
    return sample;
}

std::string Sample::text() const {
    return pack_fields({field_of(std::vector{numbers}), field_of(waits_for), field_of(context_edges),
                        field_of(packet_counts), field_of(retired)});
}

Sample Sample::parse(std::string_view text) try {
    const Fields fields = unpack_fields(text, 5);
    return {items_in<Numbers>(fields[0], 1).front(), items_in<Run>(fields[1]), items_in<ContextEdge>(fields[2]),
            items_in<PacketCount>(fields[3]), items_in<std::uint32_t>(fields[4])};
} catch (const Error&) {
    return {};
}

AgentDescription AgentDescription::take(WaitStateTable& wait_states, bool has_exited) {
    AgentDescription description;
    description.lines = describe_each_rank(wait_states, {has_exited}, description.problem).front();
    description.retired = retired_generations_of(wait_states[0]);
    return description;
}

std::string AgentDescription::text() const {
    Fields fields{problem, field_of(retired)};
    for (const DescriptionLine& line : lines)
        fields.push_back(pack_fields(
            {line.before, field_of(std::vector{line.process, line.rank}), line.after, field_of(line.edges)}));
    return pack_fields(fields);
}

AgentDescription AgentDescription::parse(std::string_view text) try {
    const Fields fields = unpack_fields(text, 3);
    AgentDescription description{{}, fields[0], items_in<std::uint32_t>(fields[1])};
    for (const std::string& field : std::span(fields).subspan(2)) {
        const Fields parts = unpack_fields(field, 4);
        const std::vector<int> peer = items_in<int>(parts[1], 2);
        // Merging adds one to a rank, to see whether the next follows it.
        const auto bounded = [](int rank) { return std::clamp(rank, ReportLine::nobody, most_ranks); };
        description.lines.push_back(
            {parts[0], bounded(peer[0]), bounded(peer[1]), parts[2], items_in<ContextEdge>(parts[3])});
    }
    return description;
} catch (const Error&) {
    return saying("its agent's answer is malformed");
}

std::vector<std::string> merge_descriptions(const std::vector<AgentDescription>& descriptions) {
    const auto is_hopeless = [&](const ContextEdge& edge) {
        return edge.process >= 0 && edge.process < std::ssize(descriptions) &&
               is_retired(edge, descriptions[edge.process].retired);
    };
    std::vector<RankDescription> ranks;
    std::string problem;
    for (const AgentDescription& description : descriptions) {
        for (DescriptionLine& line : ranks.emplace_back(description.lines))
            if (!line.edges.empty() && std::ranges::all_of(line.edges, is_hopeless))
                line.after += finalized_note;
        if (problem.empty())
            problem = description.problem;
    }
    return merge_ranks(ranks, problem);
}

} // namespace cohort::tools
