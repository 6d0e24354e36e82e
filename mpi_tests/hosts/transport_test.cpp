/// Two real transports in one process, so that the test decides what each sends and when it polls.
#include "base/host_name.hpp"
#include "p2p/packet.hpp"
#include "support/catch.hpp"
#include "transport/ofi/address.hpp"
#include "transport/ofi/transport.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <sys/syscall.h>
#include <unistd.h>

namespace {
pid_t pid_offset = 0;
}

/// Lets a new transport pass for a new process, which a provider tells by its pid.
pid_t getpid() noexcept {
    return static_cast<pid_t>(syscall(SYS_getpid)) + pid_offset;
}

namespace cohort {
namespace {

std::vector<Tag> delivered;

void record(const Header& header, const std::byte* /*payload*/) {
    delivered.push_back(header.tag);
}

/// One of the ranks on a host, which connects only where the test does.
struct Process final : ProcessDirectory {
    bool is_watched_by_launcher(ProcessId process) const override { return !is_foreign(process); }
    bool has_failed(ProcessId /*process*/) const override { return false; }
    explicit Process(ProcessId id, int job_size = 3) {
        job.rank = number(id);
        job.size = job_size;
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

TEST_CASE("a frame with the wrong key or a malformed header is dropped, and the next good one still arrives",
          "[forgery]") {
    constexpr GlobalId sender_id{1};
    const Process receiver(ProcessId{0});
    const Process sender(ProcessId{1});
    const auto poll = [&] {
        sender.transport->poll();
        receiver.transport->poll();
    };

    // Each connection numbers its packets from 0, so one that got through would be delivered in place of the good one.
    int alias = 10; // A transport has one connection for each id.
    const auto send = [&](const std::string& address, const Header& header) {
        Connection* connection = sender.transport->connect(ProcessId{++alias}, address);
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

TEST_CASE("no packet is lost when a process and each new peer connect at once, in whatever order they poll",
          "[connecting]") {
    constexpr unsigned turns = 10;
    Process parent(ProcessId{0});
    for (unsigned schedule = 0; schedule < 1U << turns; ++schedule) {
        ++pid_offset;
        Process child(ProcessId{1});
        const std::array ends{&parent, &child};
        const std::array connections{parent.transport->connect(ProcessId{1}, child.transport->address()),
                                     child.transport->connect(ProcessId{0}, parent.transport->address())};
        std::array has_sent{false, false};
        delivered.clear();
        const Nanoseconds deadline = now() + 10 * second;
        for (unsigned turn = 0; delivered.size() < 2 && now() < deadline; ++turn) {
            const unsigned end = (turn < turns ? schedule >> turn : turn) & 1;
            const Job& job = ends[end]->job;
            const Header header{.kind = PacketKind::eager, .sender = job.self().global_id(), .tag = job.rank};
            ends[end]->transport->poll();
            has_sent[end] = has_sent[end] || connections[end]->try_send(header, bytes_at(nullptr, 0), 0);
        }
        std::ranges::sort(delivered);
        CAPTURE(schedule);
        REQUIRE(delivered == std::vector<Tag>{0, 1});
        child.transport.reset();
        do
            parent.transport->poll();
        while (!parent.transport->try_disconnect(ProcessId{1}));
    }
}

// Soft-RoCE can open the completion queue that these get only along with a shared receive queue.
TEST_CASE("ranks of a huge job use a verbs device with short queues", "[.verbs]") {
    const std::array<Process, 2> ends{Process(ProcessId{0}, 100'000), Process(ProcessId{1}, 100'000)};
    CHECK(ofi::Address::decode(ends[0].transport->address()).provider == "verbs;ofi_rxm");
    const std::array connections{ends[0].transport->connect(ProcessId{1}, ends[1].transport->address()),
                                 ends[1].transport->connect(ProcessId{0}, ends[0].transport->address())};
    constexpr std::size_t each_way = 5000; // More than the shared queue holds.
    std::array<std::size_t, 2> sent{};
    delivered.clear();
    for (std::size_t end = 0; delivered.size() < 2 * each_way; end ^= 1) {
        const Header header{.kind = PacketKind::eager, .sender = ends[end].job.self().global_id(), .tag = Tag(end)};
        while (sent[end] < each_way && connections[end]->try_send(header, bytes_at(nullptr, 0), 0))
            ++sent[end];
        ends[end].transport->poll();
    }
    CHECK(std::ranges::count(delivered, 1) == each_way);
}

} // namespace cohort
