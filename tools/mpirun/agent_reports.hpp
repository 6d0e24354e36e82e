/// What an agent tells mpirun of its rank's wait state: samples for the deadlock detector, and its part of a hang
/// report.
///
/// The hosts of a job share their byte order. A malformed report reads as that of a rank which can go on.
#pragma once

#include "mpirun/hang_report.hpp"

#include <string_view>

namespace cohort::tools {

/// By slot, as in WaitState::retired_generations, but without the zeros at the end.
using RetiredGenerations = std::vector<std::uint32_t>;

bool is_retired(const ContextEdge& edge, const RetiredGenerations& of_its_process);

/// What the detector needs of a wait state.
struct Sample {
    static Sample take(WaitState& state);
    static Sample parse(std::string_view text);
    std::string text() const;

    struct Numbers {
        std::uint64_t idle_polls;
        std::uint64_t version;
        std::uint32_t packet_balance;
        std::uint32_t thread_activity;
        std::uint16_t is_conclusive; ///< The edges are there only if it is.
        std::uint16_t other_threads_may_act;
        std::uint32_t has_packet_counts;
    };
    /// Ranks from `first` up to, but not including, `end`.
    struct Run {
        std::uint32_t first;
        std::uint32_t end;
    };

    Numbers numbers = {};
    std::vector<Run> waits_for = {};
    std::vector<ContextEdge> context_edges = {};
    std::vector<PacketCount> packet_counts = {};
    RetiredGenerations retired = {};
};

struct AgentDescription {
    /// `wait_states` is an agent's, which has one entry.
    static AgentDescription take(WaitStateTable& wait_states, bool has_exited);
    static AgentDescription parse(std::string_view text);
    /// For a rank of which no more is known than `state`.
    static AgentDescription saying(std::string state) { return {{{std::move(state)}}}; }
    std::string text() const;

    RankDescription lines; ///< Never empty.
    std::string problem = {};
    RetiredGenerations retired = {};
};

/// The lines of the hang report. `descriptions` is by rank.
std::vector<std::string> merge_descriptions(const std::vector<AgentDescription>& descriptions);

} // namespace cohort::tools
