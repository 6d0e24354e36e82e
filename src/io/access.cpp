#include "io/access.hpp"

#include "comm/exchange.hpp"
#include "io/independent.hpp"
#include "io/two_phase.hpp"

#include <algorithm>

namespace cohort::io {
namespace {

/// An access that cannot be aggregated looks empty to the others.
Outline outline_of(const Access& access) {
    const Range positions = access.positions;
    if (positions.empty() || access.needs_calling_thread() || !access.view->ascends(positions))
        return {};
    return {{access.view->offset_of(positions.begin), access.view->offset_of(positions.end - 1) + 1},
            std::min(access.view->mean_run_bytes(), positions.bytes())};
}

} // namespace

Access::Access(const File& file, Direction way, const Buffer& buffer) : Access(file, way) {
    stream = Stream(buffer, view->representation, way);
    positions = {0, stream.bytes()};
    file.check_direction(direction);
    if (stream.bytes() % view->etype_bytes() != 0)
        fail(MPI_ERR_TYPE, "the buffer has {} bytes, which is no multiple of the {} of the view's etype",
             stream.bytes(), view->etype_bytes());
}

void Access::place_at(Count offset) {
    if (offset < 0)
        fail(MPI_ERR_ARG, "offset is {}, but must not be negative", offset);
    positions = {};
    if (stream.bytes() == 0 || (view->end() == 0 && direction == Direction::read))
        return;
    if (view->end() == 0)
        fail(MPI_ERR_ARG, "the buffer has {} bytes, but the view is empty", stream.bytes());
    if (offset > view->end() / view->etype_bytes() - etypes())
        fail(MPI_ERR_ARG, "{} etypes at offset {} reach beyond the end of the view", etypes(), offset);
    positions.begin = offset * view->etype_bytes();
    positions.end = positions.begin + stream.bytes();
}

/// The last rank has the total, and has heard from all, so their earlier uses of the pointer are over.
Count reserve_in_rank_order(File& file, Count etypes) {
    const Team team = file.comm->team(CollectiveKind::file_ordered, CallMode::blocking);
    const int last = team.size() - 1;
    Count up_to_here = etypes;
    const Buffer sum{&up_to_here, 1, &predefined_type(MPI_INT64_T)};
    coll::scan(team, sum, sum, predefined_op(MPI_SUM), coll::Prefix::inclusive).run();
    Count start = team.rank() == last ? file.shared.advance_pointer(up_to_here) : 0;
    coll::bcast(team, bytes_at(&start, sizeof start), last).run();
    return start + up_to_here - etypes;
}

Task access_independently(File& file, Access& access, CallMode mode) {
    if (access.positions.empty())
        co_return;
    const PendingAccesses::Scope pending(file.pending, mode);
    const auto move = [&] { move_independently(file.storage(), access); };
    if (!access.needs_calling_thread()) {
        co_await file.worker.run(mode, move);
        co_return;
    }
    std::optional<SharedState::Exclusion> exclusion;
    if (access.is_atomic)
        exclusion.emplace(file.shared, access.direction);
    const Unlocked unlocked;
    move();
}

Task access_collectively(File& file, Access& access, CallMode mode) {
    const PendingAccesses::Scope pending(file.pending, mode);
    const Task independent = access_independently(file, access, mode);
    if (access.hints.collective(access.direction) == Hints::Choice::disable) {
        co_await independent;
        co_return;
    }

    // All that could change while this is pending is taken before it first suspends.
    const auto kind = access.direction == Direction::read ? CollectiveKind::file_read : CollectiveKind::file_write;
    Exchange exchange{.direction = access.direction,
                      .requests = file.comm->team(kind, mode),
                      .replies = file.comm->team(CollectiveKind::file_read_reply, mode),
                      .aggregators = file.aggregators(),
                      .hints = access.hints};
    const Outline own = outline_of(access);
    // Its error is kept for the end, since the others may need this rank as an aggregator.
    Completion ahead;
    const bool goes_ahead = mode == CallMode::nonblocking && access.needs_calling_thread();
    if (goes_ahead)
        independent.start(ahead);

    bool has_two_phases = false;
    {
        PendingAccesses::Turn turn(file.pending, mode);
        co_await gather_into(exchange.outlines, exchange.requests, own);
        has_two_phases = needs_two_phases(exchange);
        if (has_two_phases) {
            co_await turn;
            co_await two_phase(file, access, exchange);
        }
    }
    if (goes_ahead)
        ahead.throw_if_failed();
    else if (!has_two_phases || own.range.empty())
        co_await independent;
}

} // namespace cohort::io
