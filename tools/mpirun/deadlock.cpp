#include "mpirun/deadlock.hpp"

#include <algorithm>
#include <map>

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
    report->stack_depth = std::clamp<int>(report->stack_depth, 0, report->stack.size());
    report->line_count = std::clamp<int>(report->line_count, 0, report->lines.size());
    for (ReportLine& line : report->lines)
        line.before.back() = line.after.back() = '\0';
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
        observations_[rank] = {.exited = exited[rank], .version = wait_states_[rank].version};
    for (int rank = 0; rank < std::ssize(observations_); ++rank)
        observations_[rank].idle_polls = wait_states_[rank].idle_polls.fetch_add(0);
}

std::set<int> DeadlockDetector::find_deadlock(const std::vector<bool>& exited) {
    std::map<int, std::unique_ptr<WaitReport>> stuck;
    std::vector<int> not_stuck;
    bool uses_network = false;
    std::uint32_t in_network = 0;
    for (int rank = 0; rank < std::ssize(observations_); ++rank) {
        in_network += wait_states_[rank].packet_balance; // Read first, so that an unchanged version validates it.
        if (observations_[rank].exited)
            continue;
        if (std::unique_ptr<WaitReport> report = report_if_stuck(rank)) {
            uses_network |= report->uses_network;
            stuck.emplace(rank, std::move(report));
        } else {
            not_stuck.push_back(rank);
        }
    }
    observe(exited);
    if (uses_network && (!not_stuck.empty() || in_network != 0))
        return {};

    while (!not_stuck.empty()) {
        const int unblocked = not_stuck.back();
        not_stuck.pop_back();
        std::erase_if(stuck, [&](const auto& entry) {
            const auto& [rank, report] = entry;
            if (report->waits_for[unblocked])
                not_stuck.push_back(rank);
            return report->waits_for[unblocked];
        });
    }

    std::set<int> deadlocked;
    for (const auto& [rank, report] : stuck)
        deadlocked.insert(rank);
    return deadlocked;
}

} // namespace cohort::tools
