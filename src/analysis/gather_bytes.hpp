/// Brings a string of any length from every member to rank 0, which holds only one of them at a time.
#pragma once

#include "coll/team.hpp"

#include <functional>
#include <string>

namespace cohort::analysis {

/// At rank 0, calls `take(rank, bytes)` in the order of the ranks.
inline Task gather_bytes(Team team, std::string own, std::function<void(int, const std::string&)> take) {
    Count length = std::ssize(own);
    if (team.rank() != 0) {
        co_await team.receive(0, no_data()); // Or else the short ones would all pile up there.
        co_await team.send(0, bytes_at(&length, sizeof length));
        co_await team.send(0, bytes_at(own.data(), length));
        co_return;
    }
    take(0, own);
    for (int rank = 1; rank < team.size(); ++rank) {
        co_await team.exchange(rank, no_data(), rank, bytes_at(&length, sizeof length));
        own.resize(length);
        co_await team.receive(rank, bytes_at(own.data(), length));
        take(rank, own);
    }
}

} // namespace cohort::analysis
