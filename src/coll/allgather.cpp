#include "coll/collectives.hpp"

namespace cohort::coll {

/// Each block travels once around the ring of ranks.
Task allgather(Team team, Buffer all) {
    const Count block = all.count / team.size();
    for (int step = 0; step < team.size() - 1; ++step)
        co_await team.exchange(team.ahead(1), all.slice(team.behind(step) * block, block), team.behind(1),
                               all.slice(team.behind(step + 1) * block, block));
}

} // namespace cohort::coll
