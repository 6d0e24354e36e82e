#include "coll/collectives.hpp"

#include <bit>

namespace cohort::coll {

/// A binomial tree: counting from the root, a rank's parent is itself without its lowest set bit.
Task bcast(Team team, Buffer data, int root) {
    const int place = team.behind(root);
    const int subtree = place == 0 ? static_cast<int>(std::bit_ceil<unsigned>(team.size())) : place & -place;
    if (place != 0)
        co_await team.receive(team.behind(subtree), data);
    Batch batch(team);
    for (int distance = subtree / 2; distance > 0; distance /= 2)
        if (place + distance < team.size())
            batch.send(team.ahead(distance), data);
    co_await batch;
}

} // namespace cohort::coll
