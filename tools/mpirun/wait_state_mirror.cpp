#include "mpirun/wait_state_mirror.hpp"

#include <utility>

namespace cohort::tools {

void WaitStateMirror::update(int rank, const Sample& sample, bool has_exited) {
    exited_.at(rank) = has_exited;
    retired_[rank] = sample.retired;
    WaitState& state = wait_states_[rank];
    state.idle_polls = sample.numbers.idle_polls;
    state.packet_balance = sample.numbers.packet_balance;
    state.thread_activity = sample.numbers.thread_activity;
    state.version = sample.numbers.version;
    for (std::size_t slot = 0; slot < retirable_slots; ++slot)
        state.retired_generations[slot] = slot < sample.retired.size() ? sample.retired[slot] : 0;
    if (sample.numbers.has_packet_counts != 0)
        state.packet_counts.store(sample.packet_counts);
    else
        state.packet_counts.forget();

    WaitReport& report = state.report;
    report.is_conclusive = sample.numbers.is_conclusive != 0;
    report.other_threads_may_act = sample.numbers.other_threads_may_act != 0;
    report.uses_network = true;
    if (!report.is_conclusive)
        return;
    report.waits_for.reset();
    const std::size_t ranks = std::min(exited_.size(), WaitReport::most_ranks);
    for (const Sample::Run& run : sample.waits_for)
        for (std::size_t other = run.first; other < std::min<std::size_t>(run.end, ranks); ++other)
            report.waits_for.set(other);
    for (const ContextEdge& edge : sample.context_edges) {
        if (edge.process < 0 || edge.process >= std::ssize(exited_))
            report.is_conclusive = false;
        else if (!is_retired(edge, retired_earlier_[edge.process]))
            report.waits_for.set(edge.process % WaitReport::most_ranks);
    }
}

std::set<int> WaitStateMirror::find_deadlock() {
    retired_earlier_ = retired_;
    const std::set<int> earlier = std::exchange(suspects_, detector_.find_deadlock(exited_));
    return suspects_ == earlier ? suspects_ : std::set<int>();
}

bool WaitStateMirror::shows_a_wait() const {
    for (int rank = 0; rank < std::ssize(exited_); ++rank)
        if (!exited_[rank] && wait_states_[rank].report.is_conclusive)
            return true;
    return false;
}

} // namespace cohort::tools
