#include "transport/ofi/delivery_check.hpp"

#include "transport/ofi/frame.hpp"

#include <algorithm>

#include <sys/socket.h>

namespace cohort::ofi {
namespace {

using Query = DeliveryCheck::Query;
static_assert(std::has_unique_object_representations_v<Query>);

/// So that a process with thousands of busy peers does not run out of descriptors.
constexpr int most_open_connections = 16;

/// A provider needs several polls to set up a connection, however far apart they are.
constexpr unsigned polls_for_each_answer = 4;

/// A process that has long been idle polls only ten times a second.
constexpr Nanoseconds least_answer_timeout = second;

bool try_write(int socket, const Query& query) {
    return send(socket, &query, sizeof query, MSG_NOSIGNAL) == sizeof query;
}

std::optional<Query> try_read(int socket, std::uint64_t key) {
    Query query{};
    if (recv(socket, &query, sizeof query, 0) != sizeof query || query.key != key)
        return std::nullopt;
    return query;
}

} // namespace

DeliveryCheck::DeliveryCheck(const IpAddress& address, std::uint16_t port, Query query, Nanoseconds timeout)
    : address_(address), port_(port), query_(query), interval_(timeout / intervals) {}

bool DeliveryCheck::finds_loss(Nanoseconds time, bool is_in_doubt, std::uint32_t& confirmed) {
    if (std::exchange(last_confirmed_, confirmed) != confirmed || !is_in_doubt) {
        disconnect();
        interval_start_ = time;
        short_answers_ = 0;
    } else if (const std::optional<std::uint32_t> received = try_get_answer(time)) {
        if (is_after(*received, confirmed))
            confirmed = *received;
        else
            ++short_answers_;
    }
    return short_answers_ >= intervals - 1;
}

std::optional<std::uint32_t> DeliveryCheck::try_get_answer(Nanoseconds time) {
    if (!connection_) {
        if (time - interval_start_ >= interval_ && open_connections_ < most_open_connections &&
            (connection_ = TcpConnection::open(address_, port_))) {
            ++open_connections_;
            interval_start_ = time;
        }
        return std::nullopt;
    }
    if (!has_asked_ && connection_->state() == TcpConnection::State::connected)
        has_asked_ = try_write(connection_->descriptor(), query_);
    const std::optional<Query> answer = has_asked_ ? try_read(connection_->descriptor(), query_.key) : std::nullopt;
    if (answer || time - interval_start_ > std::max(interval_, least_answer_timeout))
        disconnect();
    return answer ? std::optional(answer->received) : std::nullopt;
}

void DeliveryCheck::disconnect() {
    if (std::exchange(connection_, std::nullopt))
        --open_connections_;
    has_asked_ = false;
}

void DeliveryCheckServer::serve(const std::function<std::uint32_t(GlobalId)>& received_from) {
    if (++polls_ % polls_for_each_answer != 0)
        return;
    for (int served = 0; served < SOMAXCONN; ++served) {
        const Descriptor connection = listener_.accept();
        if (!connection)
            return;
        if (std::optional<Query> query = try_read(connection.get(), key_)) {
            query->received = received_from(query->sender);
            try_write(connection.get(), *query);
        }
    }
}

} // namespace cohort::ofi
