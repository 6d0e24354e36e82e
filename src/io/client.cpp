#include "io/client.hpp"

#include "p2p/status.hpp"

namespace cohort::io {

Client::Client(Access& access, const Exchange& exchange, const Domains& domains)
    : access_(access), exchange_(exchange), domains_(domains),
      range_(exchange.outlines[exchange.requests.rank()].range) {
    if (range_.empty())
        return;
    Range rest = access.positions;
    for (int aggregator = domains.owner_of(range_.begin); !rest.empty(); ++aggregator) {
        const Count end = access.view->first_from(domains.domain(aggregator).end, rest);
        parts_.push_back({aggregator, {std::exchange(rest.begin, end), end}});
    }
    access.moved = access.stream.bytes(); // Until a reply is short.
}

void Client::start_round(Count round, Batch& requests, Batch& replies) {
    for (Part& part : parts_) {
        const Range window = domains_.window(part.aggregator, round);
        if (!range_.intersects(window))
            continue;
        if (!failure)
            failure = try_locally(exchange_.requests.members(), [&] { cut_piece(part, window); });
        if (is_own(part))
            continue;
        const int rank = exchange_.aggregators[part.aggregator];
        requests.send(rank, part.piece.header_buffer());
        if (part.piece.bytes() == 0)
            continue;
        requests.send(rank, part.piece.runs_buffer());
        if (exchange_.direction == Direction::write)
            requests.send(rank, part.piece.data_buffer());
        else
            replies.receive(rank, part.piece.data_buffer(), &part.reply);
    }
}

/// The piece stays empty if this throws.
void Client::cut_piece(Part& part, Range window) {
    const Range positions{part.left.begin, access_.view->first_from(window.end, part.left)};
    if (positions.empty())
        return;
    part.left.begin = positions.end;
    part.in_stream = {positions.begin - access_.positions.begin, positions.end - access_.positions.begin};
    if (std::byte* stream = access_.stream.data()) {
        part.piece.data = stream + part.in_stream.begin;
    } else {
        part.staging = Scratch(positions.bytes(), byte_type());
        part.piece.data = part.staging.buffer().data();
        if (exchange_.direction == Direction::write)
            access_.stream.produce(part.in_stream, part.piece.data);
    }
    access_.view->visit_series(positions, [&](Series series) {
        series.offset -= window.begin;
        part.piece.append(series);
        return true;
    });
}

Piece* Client::own_piece() {
    const auto own = std::ranges::find_if(parts_, [&](const Part& part) { return is_own(part); });
    return own == parts_.end() ? nullptr : &own->piece;
}

void Client::end_round(Count own_reply_bytes) {
    for (Part& part : parts_) {
        if (exchange_.direction == Direction::read && !part.in_stream.empty()) {
            const Count bytes = is_own(part) ? own_reply_bytes : bytes_in(part.reply);
            const Range filled{part.in_stream.begin, part.in_stream.begin + bytes};
            if (filled.end < part.in_stream.end)
                access_.moved = std::min(access_.moved, filled.end);
            if (!access_.stream.data())
                access_.stream.consume(filled, part.staging.buffer().data());
        }
        part = {part.aggregator, part.left};
    }
}

Count Client::next_round() const {
    Count round = no_round;
    for (const Part& part : parts_)
        if (!part.left.empty())
            round = std::min(round, domains_.round_of(access_.view->offset_of(part.left.begin)));
    return round;
}

} // namespace cohort::io
