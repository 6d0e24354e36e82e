#include "mpirun/deadlock.hpp"

#include <algorithm>

namespace cohort::tools {

std::unique_ptr<WaitReport> read_report(const WaitState& state) {
    const std::uint64_t version = state.version;
    if (version % 2 == 0)
        return nullptr;
    auto report = std::make_unique<WaitReport>();
    copy_report(state.report, *report);
    std::atomic_thread_fence(std::memory_order_acquire); // Keeps the copy before the second reading.
    if (state.version != version)
        return nullptr;

    // A program with a stray pointer may have written anything there.
    report->line_count = std::clamp<int>(report->line_count, 0, report->lines.size());
    report->thread_count = std::clamp<int>(report->thread_count, 0, report->threads.size());
    report->context_edge_count = std::clamp<int>(report->context_edge_count, 0, report->context_edges.size());
    int lines_left = report->line_count;
    for (WaitingThread& thread : report->threads) {
        thread.stack_depth = std::clamp<int>(thread.stack_depth, 0, thread.stack.size());
        thread.line_count = std::clamp(thread.line_count, 0, lines_left);
        lines_left -= thread.line_count;
    }
    for (ReportLine& line : report->lines) {
        line.before.back() = line.after.back() = '\0';
        line.first_edge = std::clamp(line.first_edge, 0, report->context_edge_count);
        line.edge_count = std::clamp(line.edge_count, 0, report->context_edge_count - line.first_edge);
    }
    return report;
}

std::unique_ptr<WaitReport> DeadlockDetector::report_if_stuck(int rank) const {
    const WaitState& state = wait_states_[rank];
    // Two polls are needed, since the first that has ended after the previous sample may have begun before it.
    if (state.idle_polls < observations_[rank].idle_polls + 2)
        return nullptr;
    std::unique_ptr<WaitReport> report = read_report(state);
    return report && report->is_conclusive && state.version == observations_[rank].version ? std::move(report)
                                                                                           : nullptr;
}

void DeadlockDetector::observe(const std::vector<bool>& exited) {
    // All versions are read before any poll count, so a poll that begins later begins after all those waits did. The
    // count is read with a read-modify-write, which makes the packets that the versions published visible to that poll.
    for (int rank = 0; rank < std::ssize(observations_); ++rank)
        observations_[rank] = {.exited = exited[rank],
                               .version = wait_states_[rank].version,
                               .thread_activity = wait_states_[rank].thread_activity};
    for (int rank = 0; rank < std::ssize(observations_); ++rank)
        observations_[rank].idle_polls = wait_states_[rank].idle_polls.fetch_add(0);
}

/// `is_balanced` says whether the packet balances of all ranks add up to zero.
void DeadlockDetector::drop_ranks_with_packets_coming(Reports& stuck, bool is_balanced) const {
    if (std::ranges::none_of(stuck, [](const auto& entry) { return entry.second->uses_network; }))
        return;
    std::map<std::pair<int, int>, std::uint32_t> sent; // By sender and receiver.
    std::map<std::pair<int, int>, std::uint32_t> received;
    bool has_all_counts = true;
    bool all_stand_still = true;
    for (int rank = 0; rank < std::ssize(observations_); ++rank) {
        const WaitState& state = wait_states_[rank];
        const std::optional<std::vector<PacketCount>> counts = state.packet_counts.load();
        if (state.version != observations_[rank].version)
            stuck.erase(rank);
        const bool stands_still = observations_[rank].exited || stuck.contains(rank);
        all_stand_still &= stands_still;
        if (!counts) {
            // What a running rank has sent matters only if it has retired a context, to which no edge then leads.
            const auto is_retired = [](const auto& generations) { return generations != 0; };
            has_all_counts &= !stands_still && std::ranges::none_of(state.retired_generations, is_retired);
            continue;
        }
        for (const PacketCount& count : *counts) {
            if (stuck.contains(count.peer))
                sent[{rank, count.peer}] = count.sent;
            if (stuck.contains(rank))
                received[{count.peer, rank}] = count.received;
        }
    }
    if (!has_all_counts) {
        const auto has_threads = [](const auto& entry) { return entry.second->other_threads_may_act; };
        if (!all_stand_still || !is_balanced || std::ranges::any_of(stuck, has_threads))
            stuck.clear();
        return;
    }
    for (const auto& [pair, count] : sent)
        if (static_cast<std::int32_t>(count - received[pair]) > 0) // A running sender's count may be out of date.
            stuck.erase(pair.second);
}

void DeadlockDetector::drop_ranks_that_can_go_on(Reports& stuck) const {
    std::vector<int> not_stuck;
    for (int rank = 0; rank < std::ssize(observations_); ++rank)
        if (!observations_[rank].exited && !stuck.contains(rank))
            not_stuck.push_back(rank);
    while (!not_stuck.empty()) {
        const std::size_t unblocked = not_stuck.back() % WaitReport::most_ranks;
        not_stuck.pop_back();
        std::erase_if(stuck, [&](const auto& entry) {
            const auto& [rank, report] = entry;
            if (report->waits_for[unblocked])
                not_stuck.push_back(rank);
            return report->waits_for[unblocked];
        });
    }
}

std::set<int> DeadlockDetector::find_deadlock(const std::vector<bool>& exited) {
    Reports stuck;
    std::uint32_t in_network = 0;
    for (int rank = 0; rank < std::ssize(observations_); ++rank) {
        in_network += wait_states_[rank].packet_balance; // Read first, so that an unchanged version validates it.
        if (std::unique_ptr<WaitReport> report = observations_[rank].exited ? nullptr : report_if_stuck(rank))
            stuck.emplace(rank, std::move(report));
    }
    drop_ranks_with_packets_coming(stuck, in_network == 0);

    std::erase_if(stuck, [&](const auto& entry) {
        const auto& [rank, report] = entry;
        return report->other_threads_may_act &&
               wait_states_[rank].thread_activity != observations_[rank].thread_activity;
    });
    drop_ranks_that_can_go_on(stuck);
    std::erase_if(quiet_samples_, [&](const auto& entry) { return !stuck.contains(entry.first); });
    for (const auto& [rank, report] : stuck)
        ++quiet_samples_[rank];

    std::erase_if(stuck, [](const auto& entry) { return entry.second->other_threads_may_act; });
    drop_ranks_that_can_go_on(stuck);
    observe(exited);

    std::set<int> deadlocked;
    for (const auto& [rank, report] : stuck)
        deadlocked.insert(rank);
    return deadlocked;
}

std::set<int> DeadlockDetector::stalled_ranks() const {
    std::set<int> stalled;
    bool is_due = false;
    for (const auto& [rank, samples] : quiet_samples_) {
        stalled.insert(rank);
        is_due |= samples >= samples_to_stall;
    }
    return is_due ? stalled : std::set<int>();
}

} // namespace cohort::tools
