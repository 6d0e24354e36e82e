/// The races of the deadlock detector, which a real job meets too seldom.
#include "ipc/segment.hpp"
#include "mpirun/deadlock.hpp"
#include "support/catch.hpp"

using namespace cohort;

namespace {

using Ranks = std::set<int>;

/// Ranks 0 and 1 wait for each other, and mpirun has seen that once.
struct Pair {
    Pair() {
        for (const int rank : {0, 1}) {
            wait_states[rank].report.is_conclusive = true;
            wait_states[rank].report.waits_for.set(1 - rank);
            wait_states[rank].version = 1;
        }
        REQUIRE(sample_after_polls(2, 2).empty());
    }

    Ranks sample_after_polls(int first, int second) {
        wait_states[0].idle_polls += first;
        wait_states[1].idle_polls += second;
        return detector.find_deadlock(exited);
    }

    ipc::Segment memory = ipc::Segment::create(WaitStateTable::bytes_for(2));
    WaitStateTable& wait_states = *reinterpret_cast<WaitStateTable*>(memory.data());
    std::vector<bool> exited{false, false};
    tools::DeadlockDetector detector{wait_states, 2};
};

} // namespace

TEST_CASE_METHOD(Pair, "a rank is stuck only if a whole poll lies between two samples") {
    CHECK(sample_after_polls(2, 1).empty());
    CHECK(sample_after_polls(2, 2) == Ranks{0, 1});
}

TEST_CASE_METHOD(Pair, "a rank that has woken between two samples may have sent something") {
    wait_states[1].version += 2;
    CHECK(sample_after_polls(2, 2).empty());
    CHECK(sample_after_polls(2, 2) == Ranks{0, 1});
}

TEST_CASE_METHOD(Pair, "a rank that has exited between two samples may have sent something") {
    wait_states[1].version += 1;
    exited[1] = true;
    CHECK(sample_after_polls(2, 0).empty());
    CHECK(sample_after_polls(2, 0) == Ranks{0});
}

TEST_CASE_METHOD(Pair, "a packet inside libfabric may end a wait, however long it takes") {
    wait_states[0].report.uses_network = wait_states[1].report.uses_network = true;
    wait_states[0].packet_balance = 3;
    wait_states[1].packet_balance = -2;
    CHECK(sample_after_polls(2, 2).empty());
    wait_states[1].packet_balance = -3;
    CHECK(sample_after_polls(2, 2) == Ranks{0, 1});
}

TEST_CASE_METHOD(Pair, "a packet on its way to a rank keeps it from being stuck, and one to an exited rank does not") {
    wait_states[0].report.uses_network = wait_states[1].report.uses_network = true;
    wait_states[0].packet_balance = 1;
    wait_states[0].packet_counts.store({{.peer = 1, .sent = 0, .received = 4}}); // It has wrapped around.
    wait_states[1].packet_counts.store({{.peer = 0, .sent = 5, .received = 0xffff'ffff}});
    CHECK(sample_after_polls(2, 2).empty());

    exited[1] = true;
    CHECK(sample_after_polls(2, 0).empty());
    CHECK(sample_after_polls(2, 0).empty());
    wait_states[0].packet_counts.store({{.peer = 1, .sent = 0, .received = 5}});
    CHECK(sample_after_polls(2, 0) == Ranks{0});
}

TEST_CASE_METHOD(Pair, "ranks that a thread could release are stalled once it has been quiet for long") {
    wait_states[1].report.other_threads_may_act = true;
    for (int round = 0; round < 2; ++round) {
        for (int sample = 0; sample < tools::DeadlockDetector::samples_to_stall; ++sample) {
            CHECK(detector.stalled_ranks().empty());
            CHECK(sample_after_polls(2, 2).empty());
        }
        CHECK(detector.stalled_ranks() == Ranks{0, 1});
        ++wait_states[1].thread_activity;
        CHECK(sample_after_polls(2, 2).empty());
    }
}
