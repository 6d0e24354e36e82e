/// The races of the deadlock detector, which a real job meets too seldom.
#include "mpirun/deadlock.hpp"
#include "support/catch.hpp"
#include "transport/shm/memory.hpp"

using namespace cohort;

namespace {

using Ranks = std::set<int>;

/// Ranks 0 and 1 wait for each other, and mpirun has seen that once.
struct Pair {
    Pair() {
        for (const int rank : {0, 1}) {
            board[rank].report.is_conclusive = true;
            board[rank].report.releasers.set(1 - rank);
            board[rank].episode = 1;
        }
        REQUIRE(visit_after_looks(2, 2).empty());
    }

    Ranks visit_after_looks(int first, int second) {
        board[0].looks += first;
        board[1].looks += second;
        return detector.visit(exited);
    }

    shm::Memory memory = shm::Memory::create(Board::bytes_for(2));
    Board& board = *reinterpret_cast<Board*>(memory.data());
    std::vector<bool> exited{false, false};
    tools::DeadlockDetector detector{board, 2};
};

} // namespace

TEST_CASE_METHOD(Pair, "a rank is stuck only if a whole look at its inbox lies between two visits") {
    CHECK(visit_after_looks(2, 1).empty());
    CHECK(visit_after_looks(2, 2) == Ranks{0, 1});
}

TEST_CASE_METHOD(Pair, "a rank that has woken between two visits may have sent something") {
    board[1].episode += 2;
    CHECK(visit_after_looks(2, 2).empty());
    CHECK(visit_after_looks(2, 2) == Ranks{0, 1});
}

TEST_CASE_METHOD(Pair, "so may a rank that has exited between two visits") {
    board[1].episode += 1;
    exited[1] = true;
    CHECK(visit_after_looks(2, 0).empty());
    CHECK(visit_after_looks(2, 0) == Ranks{0});
}

TEST_CASE_METHOD(Pair, "a packet inside libfabric may end a wait, however long it takes") {
    board[0].report.uses_network = board[1].report.uses_network = true;
    board[0].network_balance = 3;
    board[1].network_balance = -2;
    CHECK(visit_after_looks(2, 2).empty());
    board[1].network_balance = -3;
    CHECK(visit_after_looks(2, 2) == Ranks{0, 1});
}
