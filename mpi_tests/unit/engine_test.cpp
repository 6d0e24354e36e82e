/// The real engine in a job of one, with a failure policy that lets the process live.
#include "coll/team.hpp"
#include "p2p/operations.hpp"
#include "p2p/probe.hpp"
#include "p2p/protocol.hpp"
#include "p2p/receive.hpp"
#include "p2p/send.hpp"
#include "registry/counters.hpp"
#include "support/catch.hpp"

#include <thread>
#include <vector>

#include <sys/resource.h>

namespace cohort {
namespace {

constexpr Count long_bytes = mebibyte;

struct ReportedFailure {
    ProcessId process;
    std::size_t operations_left;
};
std::vector<ReportedFailure> reported;

void tolerate(ProcessId process, const Error& /*error*/) {
    reported.push_back({process, all_operations().size()});
}

struct FailedStart {
    std::string message;
    bool has_started;
    bool has_event_sources;
};

/// Starts the engine on first use: once with no room for its inbox, and then properly. Returns what came of the first.
const FailedStart& start_engine() {
    static const FailedStart first = [] {
        FailedStart outcome{};
        rlimit usual{};
        getrlimit(RLIMIT_FSIZE, &usual);
        const rlimit none{0, usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &none);
        try {
            Engine::start(point_to_point_protocol(), tolerate);
        } catch (const Error& error) {
            outcome = {error.message, Engine::has_started(), !EventSource::all().empty()};
        }
        setrlimit(RLIMIT_FSIZE, &usual);
        if (!Engine::has_started())
            Engine::start(point_to_point_protocol(), tolerate);
        return outcome;
    }();
    return first;
}

struct WithEngine {
    WithEngine() {
        start_engine();
        reported.clear();
    }

    /// Leaves room for the largest job, wherever this process's own lies.
    static JobId new_job() {
        static std::uint64_t jobs = 0;
        return job_id_from(static_cast<std::uint64_t>(engine().job.id) + ++jobs * most_ranks);
    }

    /// A process that no transport can reach.
    static ProcessId add_process() {
        return engine().processes.add({new_job(), 0}, 1, {.host{}, .host_name = "far", .address{}, .incarnation{}});
    }
    static GlobalId global_id_of(ProcessId process) { return engine().processes.name_of(process).global_id(); }

    Envelope envelope(ProcessId to, Tag tag = 0) const {
        return {to, number(engine().global_self), context.internal.id, tag, &context.internal};
    }
    Buffer memory(Count bytes) { return bytes_at(storage.data(), bytes); }

    void receive(int source, Count bytes, Completion& completion) {
        start_receive(context.internal, {source, 0}, memory(bytes), completion, nullptr);
    }

    int send_to_self(int value) {
        int received = 0;
        Completion completion;
        start_send(envelope(engine().self), bytes_at(&value, sizeof value), completion);
        start_receive(context.internal, {number(engine().global_self), 0}, bytes_at(&received, sizeof received),
                      completion, nullptr);
        wait_for(completion);
        return received;
    }

    Context context;
    std::vector<std::byte> storage = std::vector<std::byte>(long_bytes);
};

std::string failure_of(Completion& completion) {
    wait_until([&] { return completion.is_done(); });
    return completion.error() ? completion.error()->message : "";
}

} // namespace

TEST_CASE_METHOD(WithEngine, "an engine that fails to start leaves nothing behind, and works at the next attempt") {
    const FailedStart& first = start_engine();
    CHECK(first.message.find("ulimit -f") != std::string::npos);
    CHECK(!first.has_started);
    CHECK(!first.has_event_sources);
    CHECK(send_to_self(7) == 7);
}

TEST_CASE_METHOD(WithEngine, "the process table grows by a job, and keeps its ids and connections") {
    ProcessTable& processes = engine().processes;
    REQUIRE(send_to_self(1) == 1);
    progress();

    const JobId job = new_job();
    const ProcessId last = processes.add({job, 999'999}, 1'000'000, {});
    const ProcessId early = processes.add({job, 17}, 1'000'000, {});
    CHECK(number(last) - number(early) == 999'999 - 17);
    CHECK(processes.is_foreign(early));
    CHECK(processes.name_of(last) == ProcessName{job, 999'999});
    CHECK(processes.id_of(ProcessName{job, 17}.global_id()) == early);
    CHECK(processes.id_of(engine().global_self) == engine().self);
    CHECK(processes.peer(early).state() == Peer::State::sentinel);
    CHECK(!processes.is_local(early));
    CHECK(!processes.find(ProcessName{job, 18}.global_id()));
    CHECK_THROWS_AS(processes.id_of(ProcessName{new_job(), 0}.global_id()), Error);

    const int value = 2;
    CHECK(try_send_fast(envelope(engine().self), bytes_at(&value, sizeof value)));
    CHECK(wait_for_unexpected(context.internal, {MPI_ANY_SOURCE, 0}).header.bytes == sizeof value);
}

TEST_CASE_METHOD(WithEngine, "a job whose global ids overlap another's is refused, and one just beside it is not") {
    ProcessTable& processes = engine().processes;
    const int first = static_cast<int>(new_job()) + 100;
    processes.add({JobId{first}, 0}, 10, {});
    CHECK_THROWS_AS(processes.add({JobId{first + 9}, 0}, 1, {}), Error);
    CHECK_THROWS_AS(processes.add({JobId{first - 4}, 0}, 5, {}), Error);
    CHECK_THROWS_AS(processes.add({JobId{first}, 0}, 11, {}), Error);
    CHECK_NOTHROW(processes.add({JobId{first + 10}, 0}, 1, {}));
    CHECK_NOTHROW(processes.add({JobId{first - 5}, 0}, 5, {}));
}

TEST_CASE_METHOD(WithEngine, "a job's ids are given out again once its last process has been forgotten") {
    ProcessTable& processes = engine().processes;
    const JobId job = new_job();
    const ProcessId first = processes.add({job, 0}, 2, {});
    const ProcessId second = processes.add({job, 1}, 2, {});
    Channel::to(first);
    REQUIRE(Channel::try_forget(first));
    CHECK(!processes.find(ProcessName{job, 0}.global_id()));
    CHECK(processes.add({new_job(), 0}, 2, {}) > second);
    REQUIRE(Channel::try_forget(second));
    CHECK(processes.add({new_job(), 0}, 2, {}) == first);
}

TEST_CASE_METHOD(WithEngine, "when a peer fails, so does all that waits for it, and then the policy is told once") {
    const ProcessId peer = add_process();
    Completion posted;
    Completion wildcard;
    Completion eager;
    Completion synchronous;
    receive(number(global_id_of(peer)), 8, posted);
    Receive* const from_anybody = start_receive(context.internal, {MPI_ANY_SOURCE, 0}, memory(8), wildcard, nullptr);
    start_send(envelope(peer), memory(8), synchronous, SendMode::synchronous);
    start_send(envelope(peer), memory(8), eager);

    const std::string cause =
        fmt::format("rank 0 on host {} cannot reach rank 0 of another job on host far: shared memory does not join "
                    "hosts, and rank 0 has not opened libfabric; set COHORT_TRANSPORT=shm,ofi for every rank",
                    engine().job.host_name);
    CHECK(failure_of(posted) == cause);
    CHECK(failure_of(eager) == cause);
    CHECK(failure_of(synchronous) == cause);
    CHECK(engine().processes.peer(peer).state() == Peer::State::failed);
    REQUIRE(reported.size() == 1);
    CHECK(reported[0].process == peer);
    CHECK(reported[0].operations_left == 1);
    CHECK(!wildcard.is_done());
    from_anybody->cancel();

    SECTION("later operations with it fail too, and those with others work") {
        for (const Count bytes : {Count{8}, long_bytes}) {
            Completion send;
            start_send(envelope(peer), memory(bytes), send);
            CHECK(failure_of(send) == cause);
        }
        Completion late;
        receive(number(global_id_of(peer)), 8, late);
        CHECK(failure_of(late) == cause);
        CHECK_THROWS_WITH(wait_for_unexpected(context.internal, {number(global_id_of(peer)), 0}), cause);
        CHECK(send_to_self(3) == 3);
        CHECK(reported.size() == 1);
    }
}

TEST_CASE_METHOD(WithEngine, "no operation ends with a peer's failure before the policy has been told") {
    const ProcessId peer = add_process();
    engine().processes.report_failure(peer, {MPI_ERR_OTHER, "gone"});
    Completion posted;
    receive(number(global_id_of(peer)), 8, posted);
    CHECK((reported.empty() && !posted.is_done()));
    CHECK(failure_of(posted) == "gone");
    CHECK(reported.size() == 1);
}

TEST_CASE_METHOD(WithEngine, "a send to a peer that cannot be reached tells the policy without a further call") {
    Completion send;
    start_send(envelope(add_process()), memory(8), send, SendMode::nonblocking);
    CHECK(reported.size() == 1);
    CHECK((send.is_done() && send.error()));
}

TEST_CASE_METHOD(WithEngine, "a probe that waits for a peer fails with it") {
    const ProcessId peer = add_process();
    struct FailingSource final : EventSource {
        explicit FailingSource(ProcessId victim) : process(victim) {}
        bool poll() override {
            engine().processes.report_failure(process, {MPI_ERR_OTHER, "gone"});
            return false;
        }
        ProcessId process;
    };
    const FailingSource source(peer);
    CHECK_THROWS_WITH(wait_for_unexpected(context.internal, {number(global_id_of(peer)), 0}), "gone");
}

TEST_CASE_METHOD(WithEngine, "a rendezvous whose sender fails ends with an error, however far it has come") {
    const ProcessId peer = add_process();
    const auto request_to_send = [&](Count bytes) {
        const RequestToSend request{bytes, 0, true};
        const Header header{0,
                            sizeof request,
                            PacketKind::request_to_send,
                            global_id_of(peer),
                            number(global_id_of(peer)),
                            static_cast<std::uint64_t>(context.internal.id),
                            0};
        deliver_packet(header, reinterpret_cast<const std::byte*>(&request));
    };
    // The answers go to this process's own inbox, where they concern nothing.
    engine().processes.peer(peer).set_connection(engine().transports.connect_to_self(peer));

    Completion through_copy_buffer;
    Completion through_packets;
    Completion matched_later;
    receive(number(global_id_of(peer)), long_bytes, through_copy_buffer);
    receive(number(global_id_of(peer)), 100, through_packets);
    for (const Count bytes : {long_bytes, Count{100}, long_bytes})
        request_to_send(bytes);
    progress();
    REQUIRE(all_operations().size() == 2);
    CHECK(all_operations()[0]->describe().kind == Operation::Kind::transfer);

    engine().processes.report_failure(peer, {MPI_ERR_OTHER, "gone"});
    CHECK(failure_of(through_copy_buffer) == "gone");
    CHECK(failure_of(through_packets) == "gone");
    receive(number(global_id_of(peer)), long_bytes, matched_later);
    CHECK(failure_of(matched_later) == "gone");
    CHECK(all_operations().empty());
    engine().flush(); // Returns only if no transport holds a transfer.
}

TEST_CASE_METHOD(WithEngine,
                 "a thread that polls in a loop yields to the program's other threads, even with the bias") {
    {
        const Unlocked unlocked;
        std::thread([] { const Locked locked; }).join();
        for (int round = 0; round < 2000; ++round)
            const Locked locked;
    }
    REQUIRE(!Lock::is_contended());
    const Count yields = counters.yields;
    for (int round = 0; round < 1000; ++round)
        progress_or_yield();
    CHECK(counters.yields > yields);
}

TEST_CASE_METHOD(WithEngine, "an exception that unwinds a collective leaves none of its messages in flight") {
    const Membership members{Group::range(engine().self, 1), ContextIds(context.id()), 0};
    const auto algorithm = [](Team team, MatchingContext& matching) -> Task {
        std::vector<std::byte> frame_memory(long_bytes);
        Batch batch(team);
        batch.send(0, bytes_at(frame_memory.data(), long_bytes));
        const Team other_call(team.members(), matching, /*tag=*/1, CallMode::nonblocking);
        Batch other(other_call);
        other.receive(0, bytes_at(frame_memory.data(), 8));
        CHECK(all_operations().size() == 2);
        fail(MPI_ERR_OTHER, "thrown in the middle");
        co_await batch;
    };
    CHECK_THROWS_WITH(algorithm(Team(members, context.internal, 0, CallMode::nonblocking), context.internal).run(),
                      "thrown in the middle");
    CHECK(all_operations().empty());
    CHECK(context.internal.may_be_bypassed());
    CHECK(send_to_self(4) == 4);
}

} // namespace cohort
