#include "io/aggregator.hpp"

#include "base/bytes.hpp"
#include "io/list_io.hpp"

namespace cohort::io {
namespace {

void reserve(Scratch& memory, Count bytes) {
    if (memory.buffer().count >= bytes)
        return;
    memory = Scratch();
    memory = Scratch(bytes, byte_type());
}

} // namespace

Task Aggregator::start_round(Range window, Piece* own) {
    window_ = window;
    requests_.clear();
    for (int rank = 0; rank < exchange_.requests.size(); ++rank)
        if (exchange_.outlines[rank].range.intersects(window))
            requests_.push_back({rank, {}});
    Batch headers(exchange_.requests);
    for (Request& request : requests_) {
        if (is_own(request))
            request.piece = std::move(*own);
        else
            headers.receive(request.rank, request.piece.header_buffer());
    }
    co_await headers;
    for (const Request& request : requests_)
        request.piece.check(window.bytes());
    std::erase_if(requests_, [](const Request& request) { return request.piece.bytes() == 0; });
    if (!requests_.empty())
        reserve(buffer_, window.bytes());
}

/// All requests, unless they overlap so much, or have so many runs, that they would take too much memory at once.
Aggregator::Requests Aggregator::leading_group(Requests requests) const {
    std::size_t count = 1;
    for (Count bytes = requests.front().piece.footprint(); count < requests.size(); ++count)
        if ((bytes += requests[count].piece.footprint()) > exchange_.hints.buffer_bytes * 3 / 2)
            break;
    return requests.first(count);
}

/// Receives the runs, and gives each piece memory for its data. That of a write arrives too.
Task Aggregator::receive(Requests group) {
    Count bytes = 0;
    for (const Request& request : group)
        bytes += is_own(request) ? 0 : request.piece.bytes();
    reserve(staging_, bytes);
    Batch batch(exchange_.requests);
    for (std::byte* next = staging_.buffer().data(); Request & request : group) {
        if (is_own(request))
            continue;
        request.piece.data = std::exchange(next, next + request.piece.bytes());
        batch.receive(request.rank, request.piece.runs_buffer());
        if (exchange_.direction == Direction::write)
            batch.receive(request.rank, request.piece.data_buffer());
    }
    co_await batch;
    for (const Request& request : group)
        request.piece.check(window_.bytes());
}

Task Aggregator::assemble() {
    coverage_.reset(requests_.empty() ? 0 : window_.bytes());
    for (Requests rest = requests_, group; !rest.empty(); rest = rest.subspan(group.size())) {
        group = leading_group(rest);
        co_await receive(group);
        for (Request& request : group) {
            request.piece.visit_runs([&](Range run, const std::byte* data) {
                copy_bytes(at(run.begin), data, run.bytes());
                coverage_.add(run);
            });
            request.piece = {};
        }
    }
}

Task Aggregator::write() {
    if (requests_.empty())
        return {};
    return access_file([this] {
        ListIo list(file_.storage(), Direction::write);
        coverage_.visit_runs(0, [&](Range run) { list.add(window_.begin + run.begin, at(run.begin), run.bytes()); });
        list.flush();
    });
}

Task Aggregator::read() {
    const Storage& storage = file_.storage();
    const Count bridged = exchange_.hints.sieve_limit() > 0 ? storage.sieving_distance() : 0;
    for (Requests rest = requests_, group; !rest.empty(); rest = rest.subspan(group.size())) {
        group = leading_group(rest);
        co_await receive(group);
        coverage_.reset(window_.bytes());
        for (const Request& request : group)
            request.piece.visit_runs([&](Range run, const std::byte*) { coverage_.add(run); });

        Count end_of_file = window_.bytes();
        const auto read_run = [&](Range run) {
            if (run.begin >= end_of_file)
                return;
            if (const Count bytes = storage.read(window_.begin + run.begin, at(run.begin), run.bytes());
                bytes < run.bytes())
                end_of_file = run.begin + bytes;
        };
        const auto read_runs = [&] { coverage_.visit_runs(bridged, read_run); };
        co_await access_file(read_runs);
        co_await reply(group, failure ? 0 : end_of_file);
    }
}

/// `end_of_file` counts from the start of the window.
Task Aggregator::reply(Requests group, Count end_of_file) {
    Batch batch(exchange_.replies);
    // The others can take in their replies while this rank packs its own.
    for (const bool own : {false, true}) {
        for (Request& request : group) {
            if (is_own(request) != own)
                continue;
            Count filled = 0;
            request.piece.visit_runs([&](Range run, std::byte* data) {
                const Count bytes = std::clamp<Count>(end_of_file - run.begin, 0, run.bytes());
                copy_bytes(data, at(run.begin), bytes);
                filled += bytes;
            });
            if (own)
                own_reply_bytes_ = filled;
            else
                batch.send(request.rank, bytes_at(request.piece.data, filled));
            request.piece = {};
        }
    }
    co_await batch;
}

Task Aggregator::access_file(std::function<void()> calls) {
    try {
        co_await file_.worker.run(exchange_.requests.mode(), std::move(calls));
    } catch (Error& error) {
        failure = at_own_rank(exchange_.requests.members(), std::move(error));
    }
}

} // namespace cohort::io
