/// Gives all ranks of a collective call the same outcome, so that none goes on to wait for one that has failed.
#pragma once

#include "coll/team.hpp"

#include <optional>
#include <span>

namespace cohort {

/// Replaces each value with the least that any member has in its place.
Task agree_on_minimum(const Team& team, std::span<Count> values);

/// An argument that all members must give alike.
struct CommonArgument {
    const char* name = "";
    Count value = 0;
};

/// Throws the failure of the lowest rank that has one, on every rank. Without one it throws if `common` differs.
/// No member leaves before all have arrived.
Task agree_on_error(Team team, std::optional<Error> failure, CommonArgument common = {});

/// Says in the message where `error` has occurred, for the other members.
Error at_own_rank(const Membership& members, Error error);

/// Runs `attempt`, and returns its error for the members to agree on. A fault passes, since they could not.
template <typename Attempt>
std::optional<Error> try_locally(const Membership& members, const Attempt& attempt) {
    try {
        attempt();
        return std::nullopt;
    } catch (Error& error) {
        if (error.is_fault())
            throw;
        return at_own_rank(members, std::move(error));
    }
}

} // namespace cohort
