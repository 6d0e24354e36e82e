/// The part that every rank has in two-phase I/O: it cuts its access into pieces, and sends them to the aggregators.
#pragma once

#include "io/access.hpp"
#include "io/domains.hpp"
#include "io/exchange.hpp"

namespace cohort::io {

class Client {
public:
    Client(Access& access, const Exchange& exchange, const Domains& domains);

    /// Posts the messages of a round. The piece for this rank itself has none.
    void start_round(Count round, Batch& requests, Batch& replies);
    /// That piece, or null.
    Piece* own_piece();
    /// Once the messages have completed. In a read, `own_reply_bytes` says how much of that piece has been filled.
    void end_round(Count own_reply_bytes);
    /// The next in which this rank has data, or `no_round`.
    Count next_round() const;

    static constexpr Count no_round = offset_limit;

    std::optional<Error> failure;

private:
    /// The part of the access that lies in one aggregator's domain.
    struct Part {
        int aggregator; ///< Its index among them.
        Range left;     ///< The positions that no piece has had yet.

        // For the current round.
        Piece piece{};
        Range in_stream{};
        Scratch staging{};
        MPI_Status reply{};
    };

    bool is_own(const Part& part) const { return exchange_.aggregators[part.aggregator] == exchange_.requests.rank(); }
    void cut_piece(Part& part, Range window);

    Access& access_;
    const Exchange& exchange_;
    const Domains& domains_;
    Range range_;
    std::vector<Part> parts_;
};

} // namespace cohort::io
