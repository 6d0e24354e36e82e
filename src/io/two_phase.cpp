#include "io/two_phase.hpp"

#include "io/aggregator.hpp"
#include "io/client.hpp"
#include "registry/counters.hpp"
#include "registry/tunables.hpp"

#include <algorithm>

namespace cohort::io {
namespace {

/// From the first byte that any rank accesses to the last.
Range accessed_by_all(std::span<const Outline> outlines) {
    Range all{offset_limit, 0};
    for (const Outline& outline : outlines)
        if (!outline.range.empty())
            all = {std::min(all.begin, outline.range.begin), std::max(all.end, outline.range.end)};
    return all;
}

/// A rank posts all its messages before it acts as an aggregator, so no two wait for each other.
Task run_round(const Exchange& exchange, Client& client, Aggregator& aggregator, Count round, Range own_window) {
    Batch requests(exchange.requests);
    Batch replies(exchange.replies);
    client.start_round(round, requests, replies);
    co_await aggregator.start_round(own_window, client.own_piece());
    if (exchange.direction == Direction::write) {
        co_await aggregator.assemble();
        co_await requests; // The other aggregators need not wait for this one's system calls.
        co_await aggregator.write();
    } else {
        co_await aggregator.read();
        co_await requests;
        co_await replies;
    }
    client.end_round(aggregator.own_reply_bytes());
}

} // namespace

/// It pays if the ranks' ranges interleave, and some have short runs.
bool needs_two_phases(const Exchange& exchange) {
    std::vector<Outline> outlines = exchange.outlines;
    std::erase_if(outlines, [](const Outline& outline) { return outline.range.empty(); });
    if (outlines.empty() || exchange.hints.collective(exchange.direction) == Hints::Choice::enable)
        return !outlines.empty();
    std::ranges::sort(outlines, {}, [](const Outline& outline) { return outline.range.begin; });
    const auto interleave = [](const Outline& one, const Outline& next) { return one.range.intersects(next.range); };
    const Count long_run = std::max(tunables.io_long_run_bytes, exchange.hints.stripe_bytes);
    return std::ranges::adjacent_find(outlines, interleave) != outlines.end() &&
           std::ranges::min(outlines, {}, &Outline::mean_run_bytes).mean_run_bytes < long_run;
}

Task two_phase(File& file, Access& access, const Exchange& exchange) {
    ++counters.two_phase_accesses;
    const Team& team = exchange.requests;
    const std::vector<int>& aggregators = exchange.aggregators;
    const Domains domains(accessed_by_all(exchange.outlines), static_cast<int>(aggregators.size()), exchange.hints);
    const int own_index = static_cast<int>(std::ranges::find(aggregators, team.rank()) - aggregators.begin());
    Client client(access, exchange, domains);
    Aggregator aggregator(file, exchange);

    // Rounds in which nobody has data are skipped, so a sparse access costs no more than its data.
    constexpr Count failed = -1;
    Count round = 0;
    while (round != failed && round != Client::no_round) {
        const Range own_window = own_index < std::ssize(aggregators) ? domains.window(own_index, round) : Range();
        co_await run_round(exchange, client, aggregator, round, own_window);
        round = client.failure || aggregator.failure ? failed : client.next_round();
        co_await agree_on_minimum(team, {&round, 1});
    }
    if (round == failed) {
        access.moved = 0;
        const Task agreement = agree_on_error(team, client.failure ? client.failure : aggregator.failure);
        co_await agreement;
    }
}

} // namespace cohort::io
