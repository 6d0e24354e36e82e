#include "mpirun/outcome.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include <sys/wait.h>

namespace cohort::tools {
namespace {

bool is_request_to_end(int signal) {
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
}

} // namespace

std::string describe_ranks(const std::set<int>& ranks) {
    return (ranks.size() == 1 ? "rank " : "ranks ") + join(runs_of(std::vector(ranks.begin(), ranks.end())), ",");
}

std::string signal_name(int signal) {
    const char* name = sigabbrev_np(signal);
    return name ? fmt::format("SIG{}", name) : fmt::format("signal {}", signal);
}

void Outcome::record(const RankEvent& event) {
    Rank& rank = rank_at(event.rank);
    switch (event.kind) {
    case RankEvent::Kind::Connected:
        rank.connected = true;
        rank.finalized = false; // A script may run one MPI program after another.
        break;
    case RankEvent::Kind::Finalized: rank.finalized = true; break;
    case RankEvent::Kind::AbortsRank:
        if (casualties && event.number >= 0 && event.number < most_ranks)
            casualties->name_for_abort(event.rank, event.number);
        break;
    case RankEvent::Kind::AbortedNamedRanks:
        if (casualties && !ignores_exits_) {
            casualties->record_abort(event.rank, std::max(event.number & 0xff, 1), event.message);
            break;
        }
        [[fallthrough]];
    case RankEvent::Kind::Aborted: {
        const int status = event.number & 0xff;
        rank.aborted = true;
        has_late_failure_ |= ignores_exits_;
        record_rank_failure(event.rank, status == 0 ? 1 : status,
                            event.message.empty() ? fmt::format("aborted with code {}", event.number) : event.message,
                            !ignores_exits_);
        must_end_ = true;
        break;
    }
    case RankEvent::Kind::Awaits:
        awaited_.emplace(event.number, event.rank);
        check_for_waits_on_absent_ranks();
        break;
    }
}

void Outcome::record_exit(int number, int wait_status) {
    Rank& rank = rank_at(number);
    rank.exited = true;
    rank.wait_status = wait_status;
    has_late_failure_ |= ignores_exits_ && WIFSIGNALED(wait_status) && !is_request_to_end(WTERMSIG(wait_status));
    if (ignores_exits_ || rank.aborted)
        return;

    if (WIFSIGNALED(wait_status)) {
        // A peer may abort because of a crash before the kernel reports that crash. So a crash is always listed.
        const int signal = WTERMSIG(wait_status);
        const std::string killed = fmt::format("killed by {} ({}{})", signal_name(signal), strsignal(signal),
                                               WCOREDUMP(wait_status) ? ", core dumped" : "");
        if (!casualties || !rank.finalized || signal == SIGKILL || is_request_to_end(signal))
            return record_death(number, 128 + signal, killed, true);
        casualties->record_exit(number); // It has survived, and then ended badly.
        return record_rank_failure(number, 128 + signal, killed, true);
    }

    const int code = WEXITSTATUS(wait_status);
    const std::string exited = fmt::format("exited with status {}", code);
    if (casualties && (rank.finalized || (!rank.connected && code == 0)))
        casualties->record_exit(number);
    if (rank.finalized) {
        if (code != 0)
            record_rank_failure(number, code, exited, failures_.empty());
    } else if (rank.connected || code != 0) {
        record_death(number, std::max(code, 1), rank.connected ? exited + " without finalizing MPI" : exited,
                     !must_end_);
    } else {
        absent_.insert(number);
        check_for_waits_on_absent_ranks();
    }
}

void Outcome::record_loss(int number, const std::string& cause) {
    rank_at(number).exited = true;
    if (!ignores_exits_)
        casualties->record_failure(number, 1, cause);
}

void Outcome::record_death(int rank, int status, const std::string& message, bool may_add_line) {
    if (casualties && !must_end_)
        return casualties->record_failure(rank, status, message);
    record_rank_failure(rank, status, message, may_add_line);
    must_end_ = true;
}

void Outcome::record_failure(int status, const std::string& message, std::vector<std::string> details) {
    if (must_end_)
        return;
    failures_.push_back({status, message, {}});
    details_ = std::move(details);
    must_end_ = true;
}

void Outcome::record_spawned_job(int status, const std::string& message) {
    if (casualties && status == Casualties::no_survivor_status)
        return;
    if (casualties && status == 0)
        casualties->record_spawned_survivor();
    if (status != 0 && failures_.empty())
        failures_.push_back({status, message, {}});
}

int Outcome::status() const {
    return has_no_survivor() ? casualties->status() : failures_.empty() ? 0 : failures_.front().status;
}

Outcome::Rank& Outcome::rank_at(int number) {
    if (number >= std::ssize(ranks_))
        ranks_.resize(number + 1);
    return ranks_.at(number);
}

void Outcome::record_rank_failure(int rank, int status, const std::string& message, bool may_add_line) {
    ++failed_ranks_;
    if (const auto same = std::ranges::find(failures_, message, &Failure::message); same != failures_.end())
        same->ranks.insert(rank);
    else if (may_add_line)
        failures_.push_back({status, message, {rank}});
}

void Outcome::check_for_waits_on_absent_ranks() {
    if (must_end_)
        return;
    for (const int rank : absent_) {
        const auto wait = awaited_.find(awaited_.contains(rank) ? rank : RankEvent::everyone);
        if (wait != awaited_.end()) {
            record_rank_failure(
                rank, 1, fmt::format("exited without initializing MPI, but rank {} waits for it", wait->second), true);
            must_end_ = true;
            return;
        }
    }
}

bool Outcome::is_settled() const {
    return std::ranges::all_of(ranks_, [](const Rank& rank) { return rank.exited || rank.aborted; });
}

std::vector<std::string> Outcome::report() const {
    constexpr std::size_t max_lines = 4;
    std::vector<std::string> lines;
    std::set<int> others;
    for (const Failure& failure : failures_) {
        if (lines.size() == max_lines)
            others.insert(failure.ranks.begin(), failure.ranks.end());
        else if (!failure.ranks.empty())
            lines.push_back(describe_ranks(failure.ranks) + ": " + failure.message);
        else if (!failure.message.empty())
            lines.push_back(failure.message);
    }
    if (!others.empty())
        lines.push_back(describe_ranks(others) + ": failed too, with other messages");
    lines.insert(lines.end(), details_.begin(), details_.end());
    return lines;
}

std::vector<std::string> Outcome::list_statuses() const {
    std::map<std::string, std::set<int>> ranks_by_end;
    for (int number = 0; const Rank& rank : ranks_)
        ranks_by_end[!rank.exited                    ? "no exit status"
                     : WIFSIGNALED(rank.wait_status) ? "ended by " + signal_name(WTERMSIG(rank.wait_status))
                                                     : fmt::format("exit status {}", WEXITSTATUS(rank.wait_status))]
            .insert(number++);
    std::vector<std::string> lines;
    lines.reserve(ranks_by_end.size());
    for (const auto& [end, ranks] : ranks_by_end)
        lines.push_back(describe_ranks(ranks) + ": " + end);
    return lines;
}

} // namespace cohort::tools
