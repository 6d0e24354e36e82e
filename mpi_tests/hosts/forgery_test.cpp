/// Two real endpoints in one process, one of which sends what no rank would.
#include "p2p/packet.hpp"
#include "runtime/job.hpp"
#include "support/catch.hpp"
#include "transport/ofi/card.hpp"
#include "transport/ofi/endpoint.hpp"

#include <vector>

namespace cohort {
namespace {

std::vector<Tag> delivered;

void record(const Header& header, const std::byte* /*payload*/) {
    delivered.push_back(header.tag);
}

std::unique_ptr<ofi::Endpoint> open_as(ProcessId process) {
    Job::get().size = 3;
    Job::get().self = process;
    return ofi::Endpoint::open(is_well_formed);
}

} // namespace

TEST_CASE("a frame with the wrong key or a malformed header is dropped, and the next good one still arrives") {
    constexpr ProcessId receiver_id{0};
    constexpr ProcessId sender_id{1};
    const auto receiver = open_as(receiver_id);
    const auto sender = open_as(sender_id);
    const auto poll = [&] {
        sender->poll(record);
        receiver->poll(record);
    };

    // Each link numbers its packets from 0, so one that got through would be delivered in place of the good one.
    std::vector<std::unique_ptr<Link>> links;
    const auto send = [&](const std::string& card, const Header& header) {
        links.push_back(sender->connect(receiver_id, card));
        while (!links.back()->try_send(header, bytes_at(nullptr, 0), 0))
            poll();
    };
    ofi::Card stale = ofi::Card::decode(receiver->card());
    stale.key ^= 1;
    send(stale.encode(), {.kind = PacketKind::eager, .sender = sender_id, .tag = 1});
    send(receiver->card(), {.kind = PacketKind::announce, .sender = sender_id, .tag = 2});
    send(receiver->card(), {.kind = PacketKind{999}, .sender = sender_id, .tag = 3});
    send(receiver->card(), {.kind = PacketKind::eager, .sender = ProcessId{3}, .tag = 4});
    send(receiver->card(), {.kind = PacketKind::eager, .sender = sender_id, .tag = 5});
    while (delivered.empty())
        poll();
    CHECK(delivered == std::vector<Tag>{5});
}

} // namespace cohort
