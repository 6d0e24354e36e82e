/// An exception from a callback of the program reaches the program, and MPI carries on.
#include "support/mpi_test.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <new>
#include <stdexcept>
#include <thread>
#include <vector>

#include <pthread.h>

namespace {

/// It is no std::exception.
struct Thrown {};

/// What the callbacks do.
std::function<void()> action;

/// Runs `test` with each kind of exception, and gives it a function that says whether a call threw just that.
template <typename Test>
void for_each_exception(const Test& test) {
    const auto with = [&]<typename Exception>(const Exception& exception) {
        action = [&] { throw exception; };
        test([](const std::function<void()>& call) {
            try {
                call();
            } catch (const Exception&) {
                return true;
            }
            return false;
        });
        action = [] {};
    };
    with(std::range_error("given up"));
    with(std::bad_alloc());
    with(Thrown());
}

template <typename Handle>
void handler(Handle* /*object*/, int* /*code*/, ...) {
    action();
}

void handle_errors_of(MPI_Comm comm) {
    MPI_Errhandler made = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(handler<MPI_Comm>, &made);
    MPI_Comm_set_errhandler(comm, made);
    MPI_Errhandler_free(&made);
}

void add(void* in, void* in_out, int* length, MPI_Datatype* /*type*/) {
    action();
    for (int index = 0; index < *length; ++index)
        static_cast<int*>(in_out)[index] += static_cast<int*>(in)[index];
}

struct Sum {
    explicit Sum(bool commutative = true) { MPI_Op_create(add, commutative, &op); }
    ~Sum() { MPI_Op_free(&op); }
    Sum(const Sum&) = delete;
    Sum& operator=(const Sum&) = delete;
    MPI_Op op = MPI_OP_NULL;
};

int total(int value, MPI_Comm comm, MPI_Op op = MPI_SUM) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, op, comm);
    return value;
}

} // namespace

TEST_CASE("an exception from a communicator's error handler reaches the caller") {
    const PrivateWorld world;
    handle_errors_of(world);
    for_each_exception([&](auto throws) {
        CHECK(throws([&] { MPI_Send(nullptr, 0, MPI_INT, 99, 0, world); }));
        CHECK(throws([&] { MPI_Comm_call_errhandler(world, MPI_ERR_TAG); }));

        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv(nullptr, 0, MPI_INT, world.previous, 0, world, &request);
        MPI_Send(&world.rank, 1, MPI_INT, world.next, 0, world);
        CHECK(throws([&] { MPI_Waitall(1, &request, MPI_STATUSES_IGNORE); }));
        CHECK(request == MPI_REQUEST_NULL);
        CHECK(total(1, world) == world.size);
    });
}

TEST_CASE("an exception from a window's or a session's error handler reaches the caller") {
    MPI_Errhandler made = MPI_ERRHANDLER_NULL;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, &window);
    MPI_Win_create_errhandler(handler<MPI_Win>, &made);
    MPI_Win_set_errhandler(window, made);
    MPI_Errhandler_free(&made);
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_create_errhandler(handler<MPI_Session>, &made);
    MPI_Session_init(MPI_INFO_NULL, made, &session);
    MPI_Errhandler_free(&made);

    for_each_exception([&](auto throws) {
        CHECK(throws([&] { MPI_Win_unlock(0, window); }));
        CHECK(throws([&] { MPI_Session_get_num_psets(session, MPI_INFO_NULL, nullptr); }));
    });
    MPI_Session_finalize(&session);
    MPI_Win_free(&window);
}

TEST_CASE("an exception from an attribute's callback reaches the caller, and leaves the attribute") {
    const auto copy = [](MPI_Comm, int, void*, void*, void*, int*) { return action(), MPI_SUCCESS; };
    const auto erase = [](MPI_Comm, int, void*, void* calls) {
        return action(), ++*static_cast<int*>(calls), MPI_SUCCESS;
    };
    int deletions = 0;
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(+copy, +erase, &key, &deletions);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_attr(comm, key, nullptr);

    for_each_exception([&](auto throws) {
        MPI_Comm duplicate = MPI_COMM_WORLD;
        CHECK(throws([&] { MPI_Comm_dup(comm, &duplicate); }));
        CHECK(duplicate == MPI_COMM_NULL);
        CHECK(throws([&] { MPI_Comm_delete_attr(comm, key); }));
        CHECK(throws([&] { MPI_Comm_free(&comm); }));
    });
    MPI_Comm_free(&comm);
    CHECK(deletions == 1);
    MPI_Comm_free_keyval(&key);
}

TEST_CASE("an exception from a generalized request's function reaches the caller, and the request ends") {
    const auto query = [](void*, MPI_Status*) { return action(), MPI_SUCCESS; };
    const auto release = [](void* calls) { return ++*static_cast<int*>(calls), MPI_SUCCESS; };
    const auto cancel = [](void*, int) { return action(), MPI_SUCCESS; };
    for_each_exception([&](auto throws) {
        int releases = 0;
        std::array<MPI_Request, 2> requests{};
        for (MPI_Request& request : requests) {
            MPI_Grequest_start(+query, +release, +cancel, &releases, &request);
            CHECK(throws([&] { MPI_Cancel(&request); }));
            MPI_Grequest_complete(request);
        }
        CHECK(throws([&] { MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE); }));
        CHECK(releases == 2);
    });
}

TEST_CASE("an exception from an operation reaches the caller of a local reduction") {
    const Sum sum;
    for_each_exception([&](auto throws) {
        std::array values{1, 2};
        CHECK(throws([&] { MPI_Reduce_local(values.data(), &values[1], 1, MPI_INT, sum.op); }));
    });
}

TEST_CASE("an exception in a nonblocking reduction waits for the call that completes it") {
    const PrivateWorld world;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    const Sum sum;
    int value = 1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Allreduce_init(MPI_IN_PLACE, &value, 1, MPI_INT, sum.op, world, MPI_INFO_NULL, &request);
    for_each_exception([&](auto throws) {
        MPI_Start(&request);
        MPI_Barrier(world);
        int code = MPI_SUCCESS;
        const bool threw = throws([&] { code = MPI_Wait(&request, MPI_STATUS_IGNORE); });
        CHECK((threw || class_of(code) == MPI_ERR_TRUNCATE));
        CHECK(total(threw, world) > 0);
    });
    value = 1;
    MPI_Start(&request);
    CHECK(MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    CHECK(value == world.size);
    MPI_Request_free(&request);
}

TEST_CASE("when an operation throws on one rank, no other waits for ever or gets a wrong result") {
    const PrivateWorld world;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    const Sum sum(GENERATE(false, true));
    const int count = GENERATE(1, 5'000, 150'000);
    const std::vector<int> ones(static_cast<std::size_t>(count) * world.size, 1);
    std::vector<int> result(count);
    struct Reduction {
        std::function<int()> call;
        int expected;
    };
    const std::array<Reduction, 4> reductions{{
        {[&] { return MPI_Allreduce(ones.data(), result.data(), count, MPI_INT, sum.op, world); }, world.size},
        {[&] { return MPI_Reduce(ones.data(), result.data(), count, MPI_INT, sum.op, 1, world); },
         world.rank == 1 ? world.size : 0},
        {[&] { return MPI_Scan(ones.data(), result.data(), count, MPI_INT, sum.op, world); }, world.rank + 1},
        {[&] { return MPI_Reduce_scatter_block(ones.data(), result.data(), count, MPI_INT, sum.op, world); },
         world.size},
    }};

    for (const Reduction& reduction : reductions) {
        int exceptions = 0;
        for (int thrower = 0; thrower < world.size; ++thrower) {
            int calls = 0;
            action = [&] {
                if (world.rank == thrower && ++calls > 0)
                    throw Thrown();
            };
            std::ranges::fill(result, 0);
            try {
                if (const int code = reduction.call(); code == MPI_SUCCESS)
                    CHECK(std::ranges::count(result, reduction.expected) == count);
                else
                    CHECK(message_of(code).find("has thrown an exception on another rank") != std::string::npos);
                CHECK(calls == 0);
            } catch (const Thrown&) {
                CHECK(calls == 1);
                ++exceptions;
            }
        }
        action = [] {};
        CHECK(total(exceptions, world, sum.op) > 0);
    }
}

TEST_CASE("a thread can exit from an error handler", "[.threads]") {
    const PrivateWorld world;
    handle_errors_of(world);
    action = [] { pthread_exit(nullptr); };
    bool returned = false;
    std::thread([&] {
        MPI_Send(nullptr, 0, MPI_INT, 99, 0, world);
        returned = true;
    }).join();
    CHECK(!returned);
    CHECK(total(1, world) == world.size);
}
