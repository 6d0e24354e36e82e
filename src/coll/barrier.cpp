#include "coll/collectives.hpp"

namespace cohort::coll {
namespace {

/// After round k, a rank has heard from 2^k others.
Task dissemination_barrier(Team team) {
    for (int distance = 1; distance < team.size(); distance *= 2)
        co_await team.exchange_empty(team.ahead(distance), team.behind(distance));
}

/// All report to rank 0, which then releases them, so each needs just one turn on a processor.
Task flat_barrier(Team team) {
    if (team.rank() != 0) {
        co_await team.exchange_empty(0, 0);
        co_return;
    }
    Batch batch(team);
    for (int rank = 1; rank < team.size(); ++rank)
        batch.receive(rank, no_data());
    co_await batch;
    for (int rank = 1; rank < team.size(); ++rank)
        batch.send(rank, no_data());
    co_await batch;
}

} // namespace

Task barrier(Team team) {
    return team.is_crowded() && team.size() > 2 ? flat_barrier(team) : dissemination_barrier(team);
}

} // namespace cohort::coll
