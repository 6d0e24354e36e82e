/// Two real transports in one process, one of which sends what no rank would.
#include "base/host_name.hpp"
#include "p2p/packet.hpp"
#include "support/catch.hpp"
#include "transport/ofi/address.hpp"
#include "transport/ofi/transport.hpp"

#include <vector>

namespace cohort {
namespace {

std::vector<Tag> delivered;

void record(const Header& header, const std::byte* /*payload*/) {
    delivered.push_back(header.tag);
}

/// One of three ranks on a host, which connects only where the test does.
struct Process final : ProcessDirectory {
    explicit Process(ProcessId id) {
        job.rank = number(id);
        job.size = 3;
        job.host_name = own_host_name();
        transport = ofi::open_transport(job, /*for_other_hosts=*/false, *this, record, is_well_formed);
    }

    std::optional<ProcessId> find(GlobalId process) const override {
        return number(process) < job.size ? std::optional(ProcessId{number(process)}) : std::nullopt;
    }
    ProcessName name_of(ProcessId process) const override { return {job.id, number(process)}; }
    bool is_foreign(ProcessId /*process*/) const override { return false; }
    bool is_local(ProcessId /*process*/) const override { return true; }
    bool request_connection(ProcessId /*process*/) override { return true; }
    void report_failure(ProcessId /*process*/, Error error) override { FAIL(error.message); }

    Job job;
    std::unique_ptr<Transport> transport;
};

} // namespace

TEST_CASE("a frame with the wrong key or a malformed header is dropped, and the next good one still arrives") {
    constexpr ProcessId receiver_id{0};
    constexpr GlobalId sender_id{1};
    const Process receiver(receiver_id);
    const Process sender(ProcessId{1});
    const auto poll = [&] {
        sender.transport->poll();
        receiver.transport->poll();
    };

    // Each connection numbers its packets from 0, so one that got through would be delivered in place of the good one.
    const auto send = [&](const std::string& address, const Header& header) {
        Connection* connection = sender.transport->connect(receiver_id, address);
        while (!connection->try_send(header, bytes_at(nullptr, 0), 0))
            poll();
    };
    const std::string address = receiver.transport->address();
    ofi::Address stale = ofi::Address::decode(address);
    stale.key ^= 1;
    send(stale.encode(), {.kind = PacketKind::eager, .sender = sender_id, .tag = 1});
    send(address, {.kind = PacketKind::request_to_send, .sender = sender_id, .tag = 2});
    send(address, {.kind = PacketKind{999}, .sender = sender_id, .tag = 3});
    send(address, {.kind = PacketKind::eager, .sender = GlobalId{3}, .tag = 4});
    send(address, {.kind = PacketKind::eager, .sender = sender_id, .tag = 5});
    while (delivered.empty())
        poll();
    CHECK(delivered == std::vector<Tag>{5});
}

} // namespace cohort
