#include "cpp_test.hpp"

#include <array>
#include <cstdint>
#include <numeric>

namespace {

static_assert(is_move_only<mpi::Session> && is_move_only<mpi::Group> && is_move_only<mpi::Communicator> &&
              is_move_only<mpi::Request> && is_move_only<mpi::SharedWindow<int>>);

struct alignas(128) Interval {
    int first;
    int last;
};

int add(int one, int other) {
    return one + other;
}

/// Its request is made and destroyed while an exception is in flight, but not by that exception.
struct ReceiveOnExit {
    ~ReceiveOnExit() {
        const mpi::Request request = world.ireceive(value, source, 1);
        world.send(0, source, 2);
    }

    const mpi::Communicator& world;
    int source;
    int& value;
};

int note_deletion(MPI_Comm /*comm*/, int /*key*/, void* deleted, void* /*state*/) {
    ++*static_cast<int*>(deleted);
    return MPI_SUCCESS;
}

} // namespace

TEST_CASE_METHOD(World, "a session names its process sets") {
    const std::vector<std::string> names = session.process_sets();
    CHECK((names.at(0) == "mpi://WORLD" && names.at(1) == "mpi://SELF"));
    CHECK(session.communicator("mpi://SELF").size() == 1);
    CHECK(class_thrown_by([&] { session.group("mpi://NONE"); }) == MPI_ERR_ARG);
}

TEST_CASE_METHOD(World, "groups combine by operators") {
    const mpi::Group all = world.group();
    const mpi::Group last = all.include({size - 1});
    const mpi::Group others = all - last;
    CHECK(others == all.exclude({size - 1}));
    CHECK((others | last) == all);
    CHECK(((last | others) == all) == (size == 1));
    CHECK((others & last) == mpi::Group());
    CHECK((all & last).size() == 1);
    CHECK(last.rank().has_value() == (rank == size - 1));
    CHECK(last.translate(0, all) == size - 1);
    CHECK(!last.translate(0, others));
    if (others.rank())
        CHECK(mpi::Communicator(others, "others").allreduce(1, std::plus()) == size - 1);
    CHECK(class_thrown_by([&] { all.include({size}); }) == MPI_ERR_RANK);
}

TEST_CASE_METHOD(World, "a bad rank throws for a group that has no session") {
    const mpi::Group none = world.group() - world.group();
    CHECK(class_thrown_by([&] { none.include({0}); }) == MPI_ERR_RANK);
    CHECK(class_thrown_by([&] { none.exclude({0}); }) == MPI_ERR_RANK);
    CHECK(class_thrown_by([&] { none.translate(0, none); }) == MPI_ERR_RANK);
    CHECK(none.include({}) == none);
    CHECK(none.translate(mpi::no_process, none) == mpi::no_process);
    const mpi::Group all = mpi::Communicator::duplicate(MPI_COMM_WORLD).group();
    CHECK(class_thrown_by([&] { all.include({-1}); }) == MPI_ERR_RANK);
    CHECK(class_thrown_by([&] { all.exclude({0, 0}); }) == MPI_ERR_RANK);
}

TEST_CASE_METHOD(World, "a communicator without this process cannot be made") {
    CHECK(class_thrown_by([&] { mpi::Communicator(world.group().exclude({rank})).size(); }) == MPI_ERR_GROUP);
    CHECK(class_thrown_by([] { mpi::Communicator(mpi::Group()).size(); }) == MPI_ERR_GROUP);
    CHECK(class_thrown_by([] { mpi::Communicator(MPI_COMM_NULL).size(); }) == MPI_ERR_COMM);
    CHECK(class_thrown_by([] { mpi::Communicator::duplicate(MPI_COMM_NULL); }) == MPI_ERR_COMM);
}

TEST_CASE_METHOD(World, "a split leaves out a rank without a color") {
    const auto part = world.split(rank == 0 ? std::nullopt : std::optional(7), -rank);
    REQUIRE(part.has_value() == (rank != 0));
    if (part)
        CHECK(part->rank() == size - 1 - rank);
}

TEST_CASE_METHOD(World, "a handle is freed once, by its last owner, and works in C") {
    int key = 0;
    int deleted = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, &key, nullptr);
    mpi::Communicator first = mpi::Communicator::duplicate(MPI_COMM_WORLD);
    MPI_Comm_set_attr(first.native(), key, &deleted);
    {
        mpi::Communicator second = std::move(first);
        first = mpi::Communicator(second.release());
    }
    CHECK(deleted == 0);
    first = world.duplicate();
    CHECK(deleted == 1);
    MPI_Comm_free_keyval(&key);
}

TEST_CASE_METHOD(World, "values, arrays and views travel with deduced types") {
    enum class Color : short { Red, Green };
    int numbers[3] = {};
    CHECK(world.send_receive(std::array{rank, 1}, next, numbers, previous).count<int>() == 2);
    CHECK(numbers[0] == previous);
    Interval interval{};
    world.send_receive(Interval{rank, 9}, next, interval, previous);
    CHECK((interval.first == previous && interval.last == 9));
    Ints middle(4);
    world.send_receive(counting(2, 5), next, std::span(middle).subspan(1, 2), previous);
    CHECK(middle == Ints{0, 5, 6, 0});
    CHECK(mpi::datatype<Color>() == MPI_SHORT);
    CHECK(mpi::datatype<std::complex<double>>() == MPI_CXX_DOUBLE_COMPLEX);
}

TEST_CASE_METHOD(World, "a received container is as long as the message") {
    const Ints many = counting(100000 + rank);
    const std::string none;
    const double half = 0.5;
    std::array requests{world.isend(many, next, 1), world.isend(none, next, 2), world.isend(half, next, 3),
                        world.isend(rank, next, 4)};
    const mpi::Status status = world.probe(mpi::any_source, mpi::any_tag);
    CHECK((status.source() == previous && status.tag() == 1));
    CHECK(world.receive<Ints>(previous, 1) == counting(100000 + previous));
    CHECK(world.receive<std::string>(previous, 2).empty());
    CHECK(world.receive<double>(previous, 3) == half);
    CHECK(world.receive<int>(previous, 4) == previous);
    mpi::wait_all(requests);
}

TEST_CASE_METHOD(World, "a request can be tested, and its destructor waits") {
    int received = -1;
    {
        mpi::Request request = world.ireceive(received, previous);
        CHECK(!request.test());
        world.barrier();
        world.send(rank, next);
    }
    CHECK(received == previous);
    for (mpi::Request barrier = world.ibarrier(); !barrier.test();) {
    }
}

TEST_CASE_METHOD(World, "an exception cancels the pending messages that it passes") {
    try {
        int never = 0;
        const Ints unwanted(1 << 20);
        const mpi::Request receiving = world.ireceive(never, previous, 1);
        const mpi::Request sending = world.isend(unwanted, next, 2);
        throw std::range_error("given up");
    } catch (const std::range_error&) {
        world.barrier();
    }
    int is_left = 1;
    MPI_Iprobe(previous, 2, world.native(), &is_left, MPI_STATUS_IGNORE);
    CHECK(!is_left);
    world.send(rank, next, 1);
    CHECK(world.receive<int>(previous, 1) == previous);
}

TEST_CASE_METHOD(World, "a request that a destructor makes during unwinding is waited for") {
    if (rank == 1) {
        CHECK(world.receive<int>(0, 2) == 0);
        world.send(42, 0, 1);
    } else if (rank == 0 && size > 1) {
        int received = -1;
        try {
            const ReceiveOnExit cleanup{world, 1, received};
            throw std::range_error("given up");
        } catch (const std::range_error&) {
            CHECK(received == 42);
        }
    }
}

TEST_CASE_METHOD(World, "an error is an exception with the class and the message") {
    try {
        world.send(1, size + 5);
        FAIL("nothing was thrown");
    } catch (const mpi::Error& error) {
        CHECK(error.error_class() == MPI_ERR_RANK);
        CHECK(std::string(error.what()).find(std::to_string(size + 5)) != std::string::npos);
    }
    int one = 0;
    mpi::Request request = world.ireceive(one, previous);
    world.send(counting(2), next);
    CHECK(class_thrown_by([&] { request.wait(); }) == MPI_ERR_TRUNCATE);
    Ints odd(size + 1);
    CHECK(class_thrown_by([&] { world.allgather(rank, odd); }) == MPI_ERR_COUNT);
    CHECK(class_thrown_by([&] { world.allreduce(rank, odd, std::plus()); }) == MPI_ERR_COUNT);
    CHECK(class_thrown_by([&] { world.alltoall(counting(size), odd); }) == MPI_ERR_COUNT);
}

TEST_CASE_METHOD(World, "collectives move blocks") {
    const int root = size - 1;
    std::array pair{rank, rank};
    world.broadcast(pair, root);
    CHECK(pair == std::array{root, root});
    world.ibroadcast(pair = {rank, 1}, 0).wait();
    CHECK(pair == std::array{0, 1});
    CHECK(world.allgather(std::array{2 * rank, 2 * rank + 1}) == counting(2 * size));
    std::vector<bool> only_root(size);
    only_root.back() = true;
    CHECK(world.allgather(rank == root) == only_root);

    Ints at_root(rank == root ? size : 0);
    world.gather(rank + 10, at_root, root);
    int back = 0;
    world.scatter(at_root, back, root);
    CHECK(back == rank + 10);

    Ints transposed(size);
    world.alltoall(Ints(size, rank), transposed);
    CHECK(transposed == counting(size));
}

TEST_CASE_METHOD(World, "standard function objects reduce") {
    CHECK(world.allreduce(rank + 1, std::plus()) == size * (size + 1) / 2);
    CHECK(world.allreduce(2.0, std::multiplies<double>()) == 1 << size);
    CHECK(world.allreduce(Ints{rank, -rank}, mpi::Minimum()) == Ints{0, 1 - size});
    CHECK(world.allreduce(static_cast<char>('a' + rank), mpi::Maximum()) == 'a' + size - 1);
    CHECK(world.allreduce(1U << rank, std::bit_or()) == (1U << size) - 1);
    CHECK(world.allreduce(rank == 0, std::logical_and()) == (size == 1));
    CHECK(world.scan(1, std::plus()) == rank + 1);
    CHECK(world.allreduce(1, add) == size);
    CHECK(world.allreduce(2, mpi::Commutative{add}) == 2 * size);

    Ints in_place{1, 2};
    world.reduce(in_place, in_place, std::plus(), 0);
    CHECK(in_place == (rank == 0 ? Ints{size, 2 * size} : Ints{1, 2}));
    in_place = {1, 3};
    world.iallreduce(in_place, in_place, mpi::Commutative{[](int one, int other) { return one + other; }}).wait();
    CHECK(in_place == Ints{size, 3 * size});
}

TEST_CASE_METHOD(World, "a lambda reduces in rank order, with its captures") {
    const auto join = [](const Interval& left, const Interval& right) {
        const bool is_aligned = reinterpret_cast<std::uintptr_t>(&left) % alignof(Interval) == 0;
        return is_aligned && left.last + 1 == right.first ? Interval{left.first, right.last} : Interval{-9, -9};
    };
    for (const Interval& whole : world.allreduce(std::vector(300, Interval{rank, rank}), join))
        REQUIRE((whole.first == 0 && whole.last == size - 1));

    for (const int modulus : {3, 5})
        CHECK(world.allreduce(2, [modulus](int one, int other) { return (one + other) % modulus; }) ==
              2 * size % modulus);
}

TEST_CASE_METHOD(World, "a rank sees its neighbour's shared memory") {
    const mpi::Communicator host = world.split_shared();
    const mpi::SharedWindow<Interval> window(host, host.rank() + 1);
    std::ranges::fill(window.local(), Interval{host.rank(), 0});
    window.synchronize();
    const int neighbour = (host.rank() + 1) % host.size();
    const std::span<Interval> theirs = window.part_of(neighbour);
    REQUIRE(std::ssize(theirs) == neighbour + 1);
    CHECK(theirs.back().first == neighbour);
    CHECK(reinterpret_cast<std::uintptr_t>(theirs.data()) % alignof(Interval) == 0);
    CHECK(class_thrown_by([&] { window.part_of(size); }) == MPI_ERR_RANK);
    const std::size_t overflowing = host.rank() == 0 ? (std::size_t{1} << 61) + 1 : 1;
    CHECK(class_thrown_by([&] { mpi::SharedWindow<double>(host, overflowing); }) == MPI_ERR_NO_MEM);
}

TEST_CASE_METHOD(World, "what a reduction throws reaches the caller") {
    const auto give_up = [](int, int) -> int { throw std::range_error("given up"); };
    int caught = 0;
    try {
        std::ignore = world.allreduce(rank, give_up);
    } catch (const std::range_error&) {
        caught = 1;
    } catch (const mpi::Error& error) { // This rank's result depended on one that threw.
        CHECK(error.error_class() == MPI_ERR_TRUNCATE);
    }
    CHECK((world.allreduce(caught, std::plus()) > 0) == (size > 1));
}
