#include "rma/windows.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>

#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace {

struct Part {
    MPI_Aint size = -1;
    int unit = -1;
    char* base = nullptr;
};

Part part_of(MPI_Win window, int rank) {
    Part part;
    MPI_Win_shared_query(window, rank, &part.size, &part.unit, &part.base);
    return part;
}

/// A shared window among the ranks of this host.
struct HostWindow {
    template <typename SizeOf>
    explicit HostWindow(const SizeOf& size_of_part, MPI_Info info = MPI_INFO_NULL) {
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, host.out());
        rank = rank_in(host);
        size = size_of(host);
        MPI_Win_allocate_shared(size_of_part(rank), rank + 1, info, host, &base, window.out());
    }
    operator MPI_Win() const { return window; }

    OwnedComm host;
    OwnedWindow window;
    int rank;
    int size;
    char* base = nullptr;
};

bool is_aligned(const void* address, std::uintptr_t alignment) {
    return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

template <typename T>
T* attribute(MPI_Win window, int key) {
    T* value = nullptr;
    int found = 0;
    MPI_Win_get_attr(window, key, &value, &found);
    REQUIRE(found);
    return value;
}

std::string window_hint(MPI_Win window, const char* key) {
    OwnedInfo hints;
    MPI_Win_get_info(window, hints.out());
    return value_in(hints, key);
}

long open_descriptors() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

} // namespace

TEST_CASE("the parts of a shared window follow each other, and show each other's stores") {
    const auto size_of_part = [](int rank) { return rank % 2 * (rank + 2); };
    const HostWindow window(size_of_part);
    std::fill_n(window.base, size_of_part(window.rank), 'a' + window.rank);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    MPI_Win_sync(window);
    MPI_Barrier(window.host);
    MPI_Win_sync(window);

    char* end = part_of(window, 0).base;
    for (int rank = 0; rank < window.size; ++rank) {
        const Part part = part_of(window, rank);
        CHECK(static_cast<void*>(part.base) == end);
        CHECK(part.unit == rank + 1);
        CHECK(std::string(part.base, part.size) == std::string(size_of_part(rank), static_cast<char>('a' + rank)));
        end += part.size;
    }
    MPI_Win_unlock_all(window);
    CHECK(part_of(window, MPI_PROC_NULL).size == (window.size > 1 ? size_of_part(1) : 0));
    CHECK(window_hint(window, "alloc_shared_noncontig") == "false");
}

TEST_CASE("an allocated window gives the addresses of the parts on this host, and of no others") {
    const std::vector<int> local = local_ranks();
    const TestWindow<char> window(MPI_WIN_FLAVOR_ALLOCATE, 1 + rank_in());
    std::ranges::fill(window.own, 'a' + window.rank);
    MPI_Win_fence(0, window);
    for (int rank = 0; rank < window.size; ++rank) {
        const Part part = part_of(window, rank);
        const std::size_t bytes = std::ranges::count(local, rank) > 0 ? 1 + rank : 0;
        CHECK(std::string(part.base, part.base + part.size) == std::string(bytes, static_cast<char>('a' + rank)));
    }
}

TEST_CASE("a shared window may be empty on all ranks") {
    const HostWindow window([](int) { return 0; });
    CHECK(part_of(window, MPI_PROC_NULL).size == 0);
    CHECK(part_of(window, window.size - 1).size == 0);
}

TEST_CASE("in a created window, MPI_PROC_NULL stands for the lowest rank that has memory, even if that is not shared") {
    const TestWindow<char> window(MPI_WIN_FLAVOR_CREATE, 10 + rank_in());
    const Part part = part_of(window, MPI_PROC_NULL);
    CHECK(part.size == (window.rank == 0 ? 10 : 0));
    CHECK(part.base == (window.rank == 0 ? window.own.data() : nullptr));
}

TEST_CASE("with gaps allowed, each part of a shared window has pages of its own") {
    const HostWindow window([](int) { return 3; }, info_with({{"alloc_shared_noncontig", "true"}}));
    for (int rank = 0; rank < window.size; ++rank)
        CHECK(is_aligned(part_of(window, rank).base, sysconf(_SC_PAGESIZE)));
    CHECK(window_hint(window, "alloc_shared_noncontig") == "true");
}

TEST_CASE("memory is aligned to any power of two that is asked for") {
    const std::uintptr_t alignment = GENERATE(2, 256, 1 << 16, 1 << 26);
    const OwnedInfo info = info_with({{"mpi_minimum_memory_alignment", std::to_string(alignment).c_str()}});
    const auto none_on_rank_0 = [](int rank) { return rank == 0 ? 0 : 5; };
    CHECK(is_aligned(part_of(HostWindow(none_on_rank_0, info), MPI_PROC_NULL).base, alignment));

    void* base = nullptr;
    MPI_Alloc_mem(5, info, &base);
    CHECK(is_aligned(base, alignment));
    MPI_Free_mem(base);
    OwnedWindow allocated;
    MPI_Win_allocate(5, 1, info, MPI_COMM_WORLD, &base, allocated.out());
    CHECK(is_aligned(base, alignment));

    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    const HostWindow with_gaps(none_on_rank_0, info);
    CHECK(static_cast<void*>(part_of(with_gaps, 0).base) == nullptr);
    for (int rank = 1; rank < with_gaps.size; ++rank)
        CHECK(is_aligned(part_of(with_gaps, rank).base, alignment));
}

TEST_CASE("a shared window takes no page before it is touched, and none from /dev/shm") {
    constexpr int bytes = 64 << 20;
    struct statvfs before{};
    struct statvfs after{};
    statvfs("/dev/shm", &before);
    const HostWindow window([](int rank) { return rank == 0 ? bytes : 0; });
    if (window.rank != 0)
        return;
    std::vector<unsigned char> is_resident(bytes / sysconf(_SC_PAGESIZE));
    REQUIRE(mincore(window.base, bytes, is_resident.data()) == 0);
    CHECK(std::ranges::count(is_resident, 0) == std::ssize(is_resident));
    std::fill_n(window.base, bytes, 1);
    statvfs("/dev/shm", &after);
    CHECK(after.f_bfree + bytes / 2 / std::max(before.f_frsize, 1UL) > before.f_bfree);
}

TEST_CASE("over a thousand live windows hold no file descriptor") {
    const HostWindow first([](int) { return 8; }); // Whatever the transports open is open after this.
    const long before = open_descriptors();
    std::vector<OwnedWindow> windows(1100);
    void* base = nullptr;
    for (OwnedWindow& window : windows)
        MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, first.host, &base, window.out());
    CHECK(open_descriptors() < before + 50);
}

TEST_CASE("a window reports how it was made") {
    FOR_EACH_FLAVOR(flavor);
    const TestWindow<int> window(flavor, 3);
    const bool is_dynamic = flavor == MPI_WIN_FLAVOR_DYNAMIC;
    CHECK(attribute<int>(window, MPI_WIN_BASE) == (is_dynamic ? nullptr : window.own.data()));
    CHECK(*attribute<MPI_Aint>(window, MPI_WIN_SIZE) == (is_dynamic ? 0 : 12));
    CHECK(*attribute<int>(window, MPI_WIN_DISP_UNIT) == 1);
    CHECK(*attribute<int>(window, MPI_WIN_CREATE_FLAVOR) == flavor);
    CHECK(*attribute<int>(window, MPI_WIN_MODEL) == MPI_WIN_UNIFIED);

    OwnedGroup group;
    MPI_Win_get_group(window, group.out());
    CHECK(ranks_in(group_of(MPI_COMM_WORLD), group) == ranks_below(window.size));

    if (!is_dynamic) {
        const bool is_local = std::ranges::count(local_ranks(), window.next) > 0;
        const bool is_mapped = window.size == 1 || (flavor != MPI_WIN_FLAVOR_CREATE && is_local);
        CHECK(part_of(window, window.next).size == (is_mapped ? 12 : 0));
    }
}

TEST_CASE("the large-count forms take a unit that is beyond int") {
    constexpr MPI_Aint unit = (MPI_Aint{1} << 32) + 1;
    char own = 0;
    void* base = nullptr;
    std::array<OwnedWindow, 3> windows;
    MPI_Win_create_c(&own, 1, unit, MPI_INFO_NULL, MPI_COMM_SELF, windows[0].out());
    MPI_Win_allocate_c(1, unit, MPI_INFO_NULL, MPI_COMM_SELF, &base, windows[1].out());
    MPI_Win_allocate_shared_c(1, unit, MPI_INFO_NULL, MPI_COMM_SELF, &base, windows[2].out());
    for (const OwnedWindow& window : windows) {
        MPI_Aint size = 0;
        MPI_Aint reported = 0;
        MPI_Win_shared_query_c(window, 0, &size, &reported, &base);
        CHECK((size == 1 && reported == unit));
    }
}

TEST_CASE("a window keeps its name and the standard's hints") {
    const TestWindow<int> window(MPI_WIN_FLAVOR_CREATE, 1);
    std::array<char, MPI_MAX_OBJECT_NAME> name{};
    int length = -1;
    MPI_Win_set_name(window, " halo  ");
    MPI_Win_get_name(window, name.data(), &length);
    CHECK(std::string(name.data(), length) == " halo");
    MPI_Win_get_name(MPI_WIN_NULL, name.data(), &length);
    CHECK(std::string(name.data(), length) == "MPI_WIN_NULL");

    CHECK(window_hint(window, "no_locks") == "false");
    MPI_Win_set_info(window, info_with({{"no_locks", "true"}, {"colour", "blue"}}));
    CHECK(window_hint(window, "no_locks") == "true");
    CHECK(window_hint(window, "colour") == "(none)");
}

TEST_CASE("a window's attributes are deleted when it is freed") {
    const auto count_deletion = [](MPI_Win, int, void* counter, void*) {
        ++*static_cast<int*>(counter);
        return int{MPI_SUCCESS};
    };
    int deletions = 0;
    int key = MPI_KEYVAL_INVALID;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &key, nullptr);
    {
        const TestWindow<int> window(MPI_WIN_FLAVOR_ALLOCATE, 1);
        MPI_Win_set_attr(window, key, &deletions);
        CHECK(attribute<int>(window, key) == &deletions);
        MPI_Win_delete_attr(window, key);
        MPI_Win_set_attr(window, key, &deletions);
        MPI_Win_free_keyval(&key);
        CHECK(deletions == 1);
    }
    CHECK(deletions == 2);
}

TEST_CASE("a window outlives its communicator, and each target has its own unit") {
    std::array<int, 8> memory{};
    OwnedComm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(), reversed.out());
    const int rank = rank_in(reversed);
    const int next = (rank + 1) % size_of();
    const auto stride_of = [](int owner) { return owner % 3 + 1; };
    OwnedWindow window;
    MPI_Win_create(memory.data(), sizeof memory, stride_of(rank) * int{sizeof(int)}, MPI_INFO_NULL, reversed,
                   window.out());
    MPI_Comm_free(reversed.out());

    MPI_Win_fence(0, window);
    const int value = 100 + next;
    MPI_Put(&value, 1, MPI_INT, next, 2, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK(memory.at(std::size_t{2} * stride_of(rank)) == 100 + rank);
}

TEST_CASE("small windows that shrink and grow again each start zeroed") {
    const HostWindow outer([](int) { return 1; });
    for (const int bytes : {6000, 40, 6000, 3000, 9000}) {
        char* own = nullptr;
        OwnedWindow window;
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, outer.host, &own, window.out());
        CHECK(std::count(own, own + bytes, 0) == bytes);
        std::fill_n(own, bytes, -1);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window); // The locks lie where the last window had data.
        MPI_Win_unlock(0, window);
    }
}

TEST_CASE("a small window that follows a freed one starts zeroed, and shares nothing with a live one") {
    const HostWindow outer([](int) { return 1; });
    const auto allocate = [](MPI_Comm comm, int bytes_in_all, char*& base) {
        OwnedWindow window;
        MPI_Win_allocate_shared(rank_in(comm) == 0 ? bytes_in_all : 0, 1, MPI_INFO_NULL, comm, &base, window.out());
        base = part_of(window, 0).base;
        return window;
    };
    // Each member has 128 bytes for its locks, so all of these windows take the same amount of memory.
    const auto bytes_for = [](MPI_Comm comm) { return 8192 - 128 * size_of(comm); };
    OwnedComm half;
    MPI_Comm_split(outer.host, outer.rank % 2, 0, half.out());

    for (MPI_Comm comm : std::array<MPI_Comm, 5>{outer.host, outer.host, half, half, outer.host}) {
        char* first = nullptr;
        char* second = nullptr;
        const OwnedWindow one = allocate(comm, bytes_for(comm), first);
        const OwnedWindow other = allocate(comm, bytes_for(comm), second);
        CHECK((first[0] == 0 && second[0] == 0));
        MPI_Barrier(outer.host);
        int leader = outer.rank;
        MPI_Bcast(&leader, 1, MPI_INT, 0, comm);
        if (rank_in(comm) == 0) {
            first[0] = static_cast<char>(1 + leader);
            second[0] = static_cast<char>(101 + leader);
        }
        MPI_Win_sync(one);
        MPI_Barrier(outer.host);
        MPI_Win_sync(one);
        CHECK((first[0] == 1 + leader && second[0] == 101 + leader));
    }
}
