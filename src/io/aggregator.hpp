/// An aggregator's part in two-phase I/O: it takes the ranks' pieces of one window at a time, and accesses the file.
///
/// Its buffer is an image of that window. It takes part in a round even after a failure, so that nobody is left
/// waiting.
#pragma once

#include "io/coverage.hpp"
#include "io/exchange.hpp"
#include "io/file.hpp"

namespace cohort::io {

class Aggregator {
public:
    Aggregator(File& file, const Exchange& exchange) : file_(file), exchange_(exchange) {}

    /// Learns which ranks have pieces of `window`, which may be empty. It takes over `own`, which may be null.
    Task start_round(Range window, Piece* own);

    /// Puts the pieces of a write in the buffer. Where they overlap, the highest rank's bytes stay.
    Task assemble();
    Task write();

    /// Reads the pieces and replies.
    Task read();
    Count own_reply_bytes() const { return own_reply_bytes_; }

    std::optional<Error> failure;

private:
    struct Request {
        int rank;
        Piece piece;
    };
    using Requests = std::span<Request>;

    bool is_own(const Request& request) const { return request.rank == exchange_.requests.rank(); }
    std::byte* at(Count offset) const { return buffer_.buffer().data() + offset; }
    Requests leading_group(Requests requests) const;
    Task receive(Requests group);
    Task reply(Requests group, Count end_of_file);
    Task access_file(std::function<void()> calls);

    File& file_;
    const Exchange& exchange_;
    Range window_;
    std::vector<Request> requests_; ///< Those that are not empty, by rank.
    Scratch buffer_;
    Scratch staging_; ///< For the packed data of a group of requests.
    Coverage coverage_;
    Count own_reply_bytes_ = 0;
};

} // namespace cohort::io
