// Collectives that some ranks start and then leave alone.
#include "progress/absence.hpp"
#include "support/handles.hpp"

#include <algorithm>
#include <functional>
#include <list>
#include <optional>

namespace {

using Numbers = std::vector<int>;

/// One collective on MPI_COMM_WORLD, of blocks of `count` numbers, with the result that the standard gives it.
class Collective {
public:
    enum Kind { barrier, bcast, gather, scatter, allgather, alltoall, reduce, allreduce, reduce_scatter, scan, kinds };

    Collective(int kind, int count, bool is_persistent) : count_(count), is_persistent_(is_persistent) {
        for (int block = 0; block < size_; ++block)
            append(input_, number(rank_, block));
        make_request(kind);
        if (is_persistent_)
            MPI_Start(&request_);
    }

    void watch() const { REQUIRE(arrives_unattended(output_.data(), expected_.data(), output_.size() * sizeof(int))); }

    void finish() {
        MPI_Wait(&request_, MPI_STATUS_IGNORE);
        if (is_persistent_)
            MPI_Request_free(&request_);
        CHECK((output_ == expected_));
    }

private:
    /// What a block of a rank's input starts with.
    static int number(int rank, int block) { return 1 + 100 * rank + block; }

    void append(Numbers& numbers, int first, int step = 1) const {
        for (int index = 0; index < count_; ++index)
            numbers.push_back(first + step * index);
    }

    int* expect_block(int rank, int block) {
        append(expected_, number(rank, block));
        return room();
    }
    int* expect_from_each(int block) {
        for (int rank = 0; rank < size_; ++rank)
            append(expected_, number(rank, block));
        return room();
    }
    int* expect_sum(int ranks, int block) {
        int first = 0;
        for (int rank = 0; rank < ranks; ++rank)
            first += number(rank, block);
        append(expected_, first, ranks);
        return room();
    }
    int* room() {
        output_.resize(expected_.size());
        return output_.data();
    }

    void call(auto nonblocking, auto persistent, auto... arguments) {
        if (is_persistent_)
            persistent(arguments..., MPI_COMM_WORLD, MPI_INFO_NULL, &request_);
        else
            nonblocking(arguments..., MPI_COMM_WORLD, &request_);
    }

    void make_request(int kind) {
        constexpr int root = 0;
        const bool is_root = rank_ == root;
        int* const in = input_.data();
        const auto move = [&](auto nonblocking, auto persistent, int* out, auto... rest) {
            call(nonblocking, persistent, in, count_, MPI_INT, out, count_, MPI_INT, rest...);
        };
        const auto add = [&](auto nonblocking, auto persistent, int* out, auto... rest) {
            call(nonblocking, persistent, in, out, count_, MPI_INT, MPI_SUM, rest...);
        };
        switch (kind) {
        case barrier: return call(MPI_Ibarrier, MPI_Barrier_init);
        case bcast:
            return call(MPI_Ibcast, MPI_Bcast_init, is_root ? in : expect_block(root, 0), count_, MPI_INT, root);
        case gather: return move(MPI_Igather, MPI_Gather_init, is_root ? expect_from_each(0) : nullptr, root);
        case scatter: return move(MPI_Iscatter, MPI_Scatter_init, expect_block(root, rank_), root);
        case allgather: return move(MPI_Iallgather, MPI_Allgather_init, expect_from_each(0));
        case alltoall: return move(MPI_Ialltoall, MPI_Alltoall_init, expect_from_each(rank_));
        case reduce: return add(MPI_Ireduce, MPI_Reduce_init, is_root ? expect_sum(size_, 0) : nullptr, root);
        case allreduce: return add(MPI_Iallreduce, MPI_Allreduce_init, expect_sum(size_, 0));
        case reduce_scatter:
            return add(MPI_Ireduce_scatter_block, MPI_Reduce_scatter_block_init, expect_sum(size_, rank_));
        default: return add(MPI_Iscan, MPI_Scan_init, expect_sum(rank_ + 1, 0));
        }
    }

    int rank_ = rank_in();
    int size_ = size_of();
    int count_;
    bool is_persistent_;
    Numbers input_, output_, expected_;
    MPI_Request request_ = MPI_REQUEST_NULL;
};

/// Past the limits from which the algorithms for long messages take over.
constexpr int long_count = 70'000;

/// The root, a rank that may have to pass data on, and all ranks but the last.
std::vector<Ranks> choices_of_absent_ranks() {
    std::vector<Ranks> choices{{0}, {size_of() / 2}};
    if (size_of() > 2)
        choices.push_back(ranks_below(size_of() - 1));
    return choices;
}

/// The absent ranks start first, so that they cannot finish inside the call that starts.
void start_and_finish_without(const Ranks& absent, const std::function<void()>& start,
                              const std::function<void()>& finish) {
    CAPTURE(absent);
    const bool is_away = std::ranges::count(absent, rank_in()) != 0;
    if (is_away)
        start();
    meet();
    if (!is_away)
        start();
    finish_without(is_away, finish);
}

void run_collective(const Ranks& absent, int kind, int count, bool is_persistent) {
    CAPTURE(kind, count, is_persistent);
    std::optional<Collective> collective;
    start_and_finish_without(
        absent, [&] { collective.emplace(kind, count, is_persistent); }, [&] { collective->finish(); });
}

} // namespace

TEST_CASE("a nonblocking collective finishes while some ranks are away", "[collectives][restricted]") {
    const int count = GENERATE(1, long_count);
    for (const Ranks& absent : choices_of_absent_ranks())
        for (int kind = 0; kind < Collective::kinds; ++kind)
            run_collective(absent, kind, count, /*is_persistent=*/false);
}

TEST_CASE("a persistent collective finishes while some ranks are away", "[collectives]") {
    const int count = GENERATE(1, long_count);
    for (const Ranks& absent : choices_of_absent_ranks())
        for (int kind = 0; kind < Collective::kinds; ++kind)
            run_collective(absent, kind, count, /*is_persistent=*/true);
}

TEST_CASE("an allreduce gives its result while all ranks are away", "[collectives][restricted]") {
    const int count = GENERATE(1, long_count);
    const bool is_persistent = GENERATE(false, true);
    CAPTURE(count, is_persistent);
    Collective collective(Collective::allreduce, count, is_persistent);
    collective.watch();
    meet();
    collective.finish();
}

TEST_CASE("collectives of every kind at once give their results while all ranks are away", "[collectives]") {
    const int count = GENERATE(1, long_count);
    const bool is_persistent = GENERATE(false, true);
    CAPTURE(count, is_persistent);
    std::list<Collective> collectives;
    for (int kind = 0; kind < Collective::kinds; ++kind)
        collectives.emplace_back(kind, count, is_persistent);
    for (const Collective& collective : collectives)
        collective.watch();
    meet();
    for (Collective& collective : collectives)
        collective.finish();
}

TEST_CASE("MPI_Comm_idup finishes while some ranks are away", "[collectives]") {
    for (const Ranks& absent : choices_of_absent_ranks()) {
        OwnedComm duplicate;
        MPI_Request request = MPI_REQUEST_NULL;
        start_and_finish_without(
            absent, [&] { MPI_Comm_idup(MPI_COMM_WORLD, duplicate.out(), &request); },
            [&] { MPI_Wait(&request, MPI_STATUS_IGNORE); });
        CHECK(gathered(rank_in(), duplicate) == ranks_below(size_of()));
    }
}
