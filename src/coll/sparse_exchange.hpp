/// An exchange in which no rank knows beforehand who sends to it: Fox's crystal router.
///
/// At each level of the Halving a rank hands the items for the other half to its partner there. That takes two rounds a
/// level, and no memory but for the items that pass through.
#pragma once

#include "coll/halving.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace cohort::coll {

/// Replaces `items` with those of all members whose `destination` is this rank, in no particular order.
template <typename Item>
Task sparse_exchange(Team team, std::vector<Item>& items) {
    static_assert(std::has_unique_object_representations_v<Item>);
    const Halving halving(team);
    for (int level = halving.levels() - 1; level >= 0; --level) {
        const Halves halves = halving[level];
        if (halves.other.empty())
            continue;
        const auto stays = [&](const Item& item) { return halves.own.contains(static_cast<int>(item.destination)); };
        const auto first_leaving = std::partition(items.begin(), items.end(), stays);
        const std::vector<Item> leaving(first_leaving, items.end());
        items.erase(first_leaving, items.end());

        const Ranks sources = halves.destinations();
        const std::size_t count = leaving.size();
        std::array<std::size_t, 2> counts{};
        Batch batch(team);
        batch.send(halves.partner(), bytes_at(&count, sizeof count));
        if (count > 0)
            batch.send(halves.partner(), bytes_of(leaving));
        Batch counting(team);
        for (int index = 0; index < sources.size(); ++index)
            counting.receive(sources.first + index, bytes_at(&counts.at(index), sizeof count));
        co_await counting;

        std::size_t end = items.size();
        items.resize(end + counts[0] + counts[1]);
        for (int index = 0; index < sources.size(); end += counts[index++])
            if (counts[index] > 0)
                batch.receive(sources.first + index, bytes_of(std::span(items).subspan(end, counts[index])));
        co_await batch;
    }
}

} // namespace cohort::coll
