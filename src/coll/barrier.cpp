#include "coll/flags.hpp"

namespace cohort::coll {
namespace {

/// After round k, a rank has heard from 2^k others.
Task barrier_dissemination(Team team) {
    for (int distance = 1; distance < team.size(); distance *= 2)
        co_await team.exchange_empty(team.ahead(distance), team.behind(distance));
}

/// Every rank signals rank 0, which then releases them all, so each needs just one time slice. With `leaders`, rank 0
/// runs a barrier with the other hosts' leaders in between.
Task barrier_linear(Team team, const Membership* leaders) {
    if (team.rank() != 0) {
        co_await team.exchange_empty(0, 0);
        co_return;
    }
    Batch batch(team);
    for (int rank = 1; rank < team.size(); ++rank)
        batch.receive(rank, no_data());
    co_await batch;
    if (leaders)
        co_await barrier_dissemination(team.with(*leaders));
    for (int rank = 1; rank < team.size(); ++rank)
        batch.send(rank, no_data());
    co_await batch;
}

} // namespace

Task barrier_by_messages(const Team& team) {
    if (const Hosts* hosts = team.hosts())
        return barrier_linear(team.with(hosts->node_local), &hosts->leaders);
    return prefers_linear(team, 0) ? barrier_linear(team, nullptr) : barrier_dissemination(team);
}

Task barrier(const Team& team) {
    return may_use_flags(team) ? allreduce_on_flags(team, no_data(), no_data(), nullptr) : barrier_by_messages(team);
}

} // namespace cohort::coll
