#include "rma/windows.hpp"

#include <array>
#include <cstdint>

namespace {

struct ReturningWindow : TestWindow<int> {
    ReturningWindow(int flavor, int count) : TestWindow(flavor, count) {
        MPI_Win_set_errhandler(*this, MPI_ERRORS_RETURN);
    }

    int put_to(int target) const {
        static const int value = 1;
        return MPI_Put(&value, 1, MPI_INT, target, at(target), 1, MPI_INT, *this);
    }

    /// A dynamic window's target checks the bounds, so its error comes with the flush.
    int flushed(int code) const { return code != MPI_SUCCESS ? code : MPI_Win_flush_all(*this); }
};

bool says(int code, const std::string& text) {
    UNSCOPED_INFO(message_of(code));
    return message_of(code).find(text) != std::string::npos;
}

} // namespace

TEST_CASE("an operation outside an epoch for its target is refused and writes nothing") {
    FOR_EACH_FLAVOR(flavor);
    const ReturningWindow window(flavor, 1);
    const int code = window.put_to(window.next);
    CHECK(class_of(code) == MPI_ERR_RMA_SYNC);
    CHECK(says(code, "no epoch is open for target " + std::to_string(window.next)));

    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    CHECK(class_of(window.put_to(window.next)) == MPI_ERR_RMA_SYNC);

    MPI_Win_start(MPI_GROUP_EMPTY, 0, window);
    CHECK(says(window.put_to(window.next), "not in the group"));
    MPI_Win_complete(window);

    MPI_Win_fence(0, window);
    MPI_Win_lock(MPI_LOCK_SHARED, window.rank, 0, window);
    if (window.size > 1) {
        CHECK(class_of(window.put_to(window.next)) == MPI_ERR_RMA_SYNC);
        CHECK(class_of(MPI_Win_flush(window.next, window)) == MPI_ERR_RMA_SYNC);
    }
    MPI_Win_unlock(window.rank, window);
    CHECK(class_of(window.put_to(window.rank)) == MPI_ERR_RMA_SYNC); // The lock showed that the fence opened nothing.

    MPI_Win_fence(0, window);
    CHECK(window.own[0] == 0);
}

TEST_CASE("epochs must be opened and closed in pairs") {
    FOR_EACH_FLAVOR(flavor);
    const ReturningWindow window(flavor, 1);
    MPI_Win handle = window;
    for (const int code : {MPI_Win_unlock(0, window), MPI_Win_unlock_all(window), MPI_Win_complete(window),
                           MPI_Win_wait(window), MPI_Win_flush(0, window), MPI_Win_flush_local_all(window)})
        CHECK(class_of(code) == MPI_ERR_RMA_SYNC);

    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    for (const int code : {MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window), MPI_Win_lock_all(0, window),
                           MPI_Win_start(MPI_GROUP_EMPTY, 0, window), MPI_Win_fence(0, window), MPI_Win_free(&handle)})
        CHECK(class_of(code) == MPI_ERR_RMA_SYNC);
    CHECK(MPI_Win_unlock(0, window) == MPI_SUCCESS);

    MPI_Win_lock_all(0, window);
    CHECK(says(MPI_Win_unlock(0, window), "but with MPI_Win_lock_all"));
    CHECK(MPI_Win_unlock_all(window) == MPI_SUCCESS);

    MPI_Win_post(MPI_GROUP_EMPTY, 0, window);
    CHECK(class_of(MPI_Win_post(MPI_GROUP_EMPTY, 0, window)) == MPI_ERR_RMA_SYNC);
    CHECK(says(MPI_Win_free(&handle), "call MPI_Win_wait first"));
    CHECK(MPI_Win_wait(window) == MPI_SUCCESS);

    MPI_Win_fence(0, window);
    CHECK(window.put_to(window.next) == MPI_SUCCESS);
    CHECK(says(MPI_Win_lock_all(0, window), "call MPI_Win_fence again first"));
    MPI_Win_fence(0, window);
    CHECK(window.own[0] == 1);
}

TEST_CASE("an operation that reaches outside the window is refused and touches nothing") {
    FOR_EACH_FLAVOR(flavor);
    const int count = GENERATE(4, 100'000);
    const ReturningWindow window(flavor, count);
    std::vector<int> data(count, 7);
    std::vector<int> result(count, 8);
    OwnedType backwards;
    MPI_Type_create_resized(MPI_INT, 0, -4, backwards.out());
    MPI_Type_commit(backwards.out());
    {
        const SharedEpoch epoch(window);
        const int to = window.next;
        for (const MPI_Aint at : {window.at(to) + 1, window.at(to) - 1, INTPTR_MAX - 2, INTPTR_MIN}) {
            CAPTURE(at);
            for (const int code :
                 {window.flushed(MPI_Put(data.data(), count, MPI_INT, to, at, count, MPI_INT, window)),
                  window.flushed(MPI_Get(result.data(), count, MPI_INT, to, at, count, MPI_INT, window)),
                  window.flushed(MPI_Get_accumulate(data.data(), count, MPI_INT, result.data(), count, MPI_INT, to, at,
                                                    count, MPI_INT, MPI_SUM, window))})
                CHECK(class_of(code) == MPI_ERR_RMA_RANGE);
        }
        const int code = window.flushed(MPI_Put(data.data(), 2, MPI_INT, to, window.at(to), 2, backwards, window));
        CHECK(says(code, flavor == MPI_WIN_FLAVOR_DYNAMIC
                             ? "a put reaches the 8 bytes at 0x"
                             : "bytes -4 to 3, but rank " + std::to_string(to) + " has " + std::to_string(4 * count)));
    }
    CHECK(window.contents() == std::vector(count, 0));
    CHECK(result == std::vector(count, 8));

    MPI_Win_fence(0, window);
    CHECK(window.put_to(window.next) == MPI_SUCCESS);
    CHECK(MPI_Win_fence(0, window) == MPI_SUCCESS);
    CHECK(window.own[0] == 1);
}

TEST_CASE("a displacement whose bytes overflow does not wrap around into the window") {
    long value = 0;
    OwnedWindow window;
    MPI_Win_create(&value, sizeof value, sizeof value, MPI_INFO_NULL, MPI_COMM_SELF, window.out());
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    MPI_Win_fence(0, window);
    CHECK(class_of(MPI_Put(&value, 1, MPI_LONG, 0, MPI_Aint{1} << 61, 1, MPI_LONG, window)) == MPI_ERR_RMA_RANGE);
}

TEST_CASE("a dynamic window reaches exactly what is attached") {
    std::array<int, 4> memory{};
    const std::array<int, 2> data{1, 2};
    MPI_Aint address = 0;
    MPI_Get_address(memory.data(), &address);
    OwnedWindow window;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, window.out());
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    const auto put = [&](int count, MPI_Datatype type) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Win_lock_all(0, window);
        MPI_Rput(data.data(), 2, MPI_INT, 0, address, count, type, window, &request);
        const int code = MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(MPI_Win_unlock_all(window) == MPI_SUCCESS);
        return class_of(code);
    };

    MPI_Win_attach(window, &memory[0], sizeof(int));
    MPI_Win_attach(window, &memory[2], sizeof(int));
    CHECK(put(2, MPI_INT) == MPI_ERR_RMA_RANGE);
    CHECK(memory == std::array{0, 0, 0, 0});
    CHECK(put(1, every_second(2, MPI_INT)) == MPI_SUCCESS);
    CHECK(memory == std::array{1, 0, 2, 0});

    CHECK(class_of(MPI_Win_attach(window, &memory[1], 2 * sizeof(int))) == MPI_ERR_RMA_ATTACH);
    CHECK(MPI_Win_attach(window, &memory[1], sizeof(int)) == MPI_SUCCESS);
    CHECK(put(2, MPI_INT) == MPI_SUCCESS);
    CHECK(memory == std::array{1, 2, 2, 0});

    CHECK(MPI_Win_detach(window, &memory[0]) == MPI_SUCCESS);
    CHECK(class_of(MPI_Win_detach(window, &memory[0])) == MPI_ERR_BASE);
    CHECK(put(2, MPI_INT) == MPI_ERR_RMA_RANGE);
}

TEST_CASE("bad arguments of one-sided calls are named") {
    const ReturningWindow window(MPI_WIN_FLAVOR_ALLOCATE, 4);
    std::array<int, 4> data{};
    const auto accumulate = [&](int count, MPI_Datatype type, MPI_Op op) {
        return class_of(MPI_Accumulate(data.data(), count, type, 0, 0, 1, MPI_INT, op, window));
    };
    MPI_Op own_op = MPI_OP_NULL;
    MPI_Op_create([](void*, void*, int*, MPI_Datatype*) {}, 1, &own_op);

    CHECK(class_of(MPI_Win_lock(0, 0, 0, window)) == MPI_ERR_LOCKTYPE);
    CHECK(class_of(MPI_Win_lock_all(MPI_MODE_NOPUT, window)) == MPI_ERR_ASSERT);
    CHECK(class_of(MPI_Win_attach(window, data.data(), 4)) == MPI_ERR_RMA_FLAVOR);
    const SharedEpoch epoch(window);
    CHECK(says(MPI_Put(data.data(), 1, MPI_INT, 99, 0, 1, MPI_INT, window), "target 99 is not in the window"));
    CHECK(class_of(MPI_Put(data.data(), 1, MPI_INT, 0, 0, -1, MPI_INT, window)) == MPI_ERR_COUNT);
    CHECK(class_of(MPI_Put(data.data(), 2, MPI_INT, 0, 0, 1, MPI_INT, window)) == MPI_ERR_TRUNCATE);
    CHECK(class_of(MPI_Get(data.data(), 1, MPI_INT, 0, 0, 2, MPI_INT, window)) == MPI_ERR_TRUNCATE);
    CHECK(accumulate(2, MPI_INT, MPI_SUM) == MPI_ERR_TRUNCATE);
    CHECK(accumulate(1, MPI_FLOAT, MPI_SUM) == MPI_ERR_TYPE);
    CHECK(accumulate(1, MPI_INT, MPI_MAXLOC) == MPI_ERR_OP);
    CHECK(accumulate(1, MPI_INT, MPI_NO_OP) == MPI_ERR_OP);
    CHECK(accumulate(1, MPI_INT, own_op) == MPI_ERR_OP);
    CHECK(class_of(MPI_Compare_and_swap(&data[0], &data[1], &data[2], MPI_FLOAT, 0, 0, window)) == MPI_ERR_TYPE);
    CHECK(class_of(MPI_Fetch_and_op(&data[0], nullptr, MPI_INT, 0, 0, MPI_SUM, window)) == MPI_ERR_BUFFER);
    MPI_Op_free(&own_op);
}

TEST_CASE("memory that one rank cannot have is an error on every rank") {
    const ReturningErrors returning;
    const MPI_Aint huge = GENERATE(MPI_Aint{1} << 46, INTPTR_MAX);
    const MPI_Aint size = rank_in() == size_of() - 1 ? huge : 8;
    void* base = nullptr;
    OwnedWindow window;
    const int code = MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, window.out());
    CHECK(class_of(code) == MPI_ERR_NO_MEM);
    CHECK(says(code, "bytes are needed on this host"));
    CHECK(class_of(MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, window.out())) ==
          (is_on_one_host() ? MPI_ERR_NO_MEM : MPI_ERR_RMA_SHARED));
    CHECK(window.is_null());
    CHECK(class_of(MPI_Alloc_mem(huge, MPI_INFO_NULL, &base)) == MPI_ERR_NO_MEM);
}

TEST_CASE("bad arguments for memory are named") {
    const ReturningErrors returning;
    int value = 0;
    void* base = nullptr;
    OwnedWindow window;
    CHECK(class_of(MPI_Win_create(&value, -1, 1, MPI_INFO_NULL, MPI_COMM_SELF, window.out())) == MPI_ERR_SIZE);
    CHECK(class_of(MPI_Win_create(&value, 4, 0, MPI_INFO_NULL, MPI_COMM_SELF, window.out())) == MPI_ERR_DISP);
    CHECK(class_of(MPI_Win_create(nullptr, 4, 1, MPI_INFO_NULL, MPI_COMM_SELF, window.out())) == MPI_ERR_BASE);
    CHECK(class_of(MPI_Free_mem(&value)) == MPI_ERR_BASE);
    for (const char* alignment : {"48", "0", "-8", "64k", "big"})
        CHECK(says(MPI_Alloc_mem(8, info_with({{"mpi_minimum_memory_alignment", alignment}}), &base), "power of two"));
}
