/// Splitting by hardware, on six ranks of one host, which hwloc is told has 2 packages of 2 NUMA nodes with an L3 cache
/// each, and under that 2 cores with an L2 cache and 2 hardware threads each.
///
/// The real machine may be much smaller, so this program also stands in for the kernel when hwloc asks for the binding.
#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace {

Ranks pretended_cpus;

/// It works this late only because nothing has loaded the topology before the first question about it.
struct SyntheticMachine {
    SyntheticMachine() {
        setenv("HWLOC_SYNTHETIC", "pack:2 l3:2 [numa] l2:2 core:1 pu:2", 1);
        setenv("HWLOC_THISSYSTEM", "1", 1);
        pretended_cpus = {std::array{0, 1, 2, 4, 8, 9}.at(rank_in())};
    }
};

Ranks guided(const char* resource, int type = MPI_COMM_TYPE_HW_GUIDED) {
    OwnedComm part;
    MPI_Comm_split_type(MPI_COMM_WORLD, type, 0, info_with({{"mpi_hw_resource_type", resource}}), part.out());
    return gathered(rank_in(), part);
}

/// The piece that has this rank in it, if any does.
Ranks own_piece(const std::vector<Ranks>& pieces) {
    for (const Ranks& piece : pieces)
        if (std::find(piece.begin(), piece.end(), rank_in()) != piece.end())
            return piece;
    return {};
}

} // namespace

extern "C" int sched_getaffinity(pid_t pid, std::size_t cpusetsize, cpu_set_t* cpuset) noexcept {
    CPU_ZERO_S(cpusetsize, cpuset);
    for (const int cpu : pretended_cpus)
        CPU_SET_S(cpu, cpusetsize, cpuset);
    return pretended_cpus.empty() && syscall(SYS_sched_getaffinity, pid, cpusetsize, cpuset) < 0 ? -1 : 0;
}

TEST_CASE_METHOD(SyntheticMachine, "a guided split finds each resource under each of its names") {
    for (const char* name : {"mpi_shared_memory", "hwloc://Machine", "host", "node"})
        CHECK(guided(name) == ranks_below(6));
    for (const char* name : {"hwloc://Package", "socket", "PACKAGE", "cpu"})
        CHECK(guided(name) == own_piece({{0, 1, 2, 3}, {4, 5}}));
    for (const char* name : {"hwloc://NUMANode", "numanode", "numa", "hwloc://L3Cache", "l3ucache"})
        CHECK(guided(name) == own_piece({{0, 1, 2}, {3}, {4, 5}}));
    for (const char* name : {"hwloc://L2Cache", "l2cache", "hwloc://Core", " core "})
        CHECK(guided(name, MPI_COMM_TYPE_RESOURCE_GUIDED) == own_piece({{0, 1}, {2}, {3}, {4, 5}}));
    for (const char* name : {"hwloc://PU", "hwthread"})
        CHECK(guided(name) == Ranks{rank_in()});
}

TEST_CASE_METHOD(SyntheticMachine, "a guided split by no resource, or by one that is not there, gives MPI_COMM_NULL") {
    for (const char* name : {"hwloc://L4Cache", "hwloc://", "gpu", "abacus", ""})
        CHECK(guided(name).empty());
    MPI_Comm part = MPI_COMM_WORLD;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, MPI_INFO_NULL, &part);
    CHECK(part == MPI_COMM_NULL);
}

TEST_CASE_METHOD(SyntheticMachine, "ranks that name different resources never share a communicator") {
    CHECK(guided(rank_in() % 2 == 0 ? "socket" : "numa") == own_piece({{0, 2}, {1}, {3}, {4}, {5}}));
}

TEST_CASE_METHOD(SyntheticMachine,
                 "unguided splits walk down the hierarchy in strict subsets and end in MPI_COMM_NULL") {
    const std::array<std::string, 6> expected{
        "hwloc://Package 4, hwloc://NUMANode 3, hwloc://L2Cache 2, hwloc://PU 1, ",
        "hwloc://Package 4, hwloc://NUMANode 3, hwloc://L2Cache 2, hwloc://PU 1, ",
        "hwloc://Package 4, hwloc://NUMANode 3, hwloc://L2Cache 1, ",
        "hwloc://Package 4, hwloc://NUMANode 1, ",
        "hwloc://Package 2, hwloc://PU 1, ",
        "hwloc://Package 2, hwloc://PU 1, ",
    };
    std::string walk;
    std::array<OwnedComm, 6> levels;
    MPI_Comm whole = MPI_COMM_WORLD;
    for (OwnedComm& level : levels) {
        const OwnedInfo info = info_with({});
        MPI_Comm_split_type(whole, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, level.out());
        if (level.is_null())
            break;
        walk += value_in(info, "mpi_hw_resource_type") + ' ' + std::to_string(gathered(0, level).size()) + ", ";
        CHECK(hint_of(level, "mpi_hw_resource_type") == value_in(info, "mpi_hw_resource_type"));
        whole = level;
    }
    CHECK(walk == expected.at(rank_in()));
}

TEST_CASE_METHOD(SyntheticMachine, "a rank that may run in two instances belongs to neither") {
    const bool spans = rank_in() == 1 || rank_in() == 5;
    if (spans)
        pretended_cpus.push_back(15);
    CHECK(guided("hwloc://Machine") == ranks_below(6));
    CHECK(guided("hwloc://Package") == own_piece({{0, 2, 3}, {4, 5}}));
    CHECK(guided("hwloc://NUMANode") == own_piece({{0, 2}, {3}, {4}}));

    OwnedComm part;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_UNGUIDED, -rank_in(), MPI_INFO_NULL, part.out());
    CHECK(gathered(rank_in(), part) == own_piece({{3, 2, 0}, {5, 4}}));

    OwnedInfo hardware;
    MPI_Get_hw_resource_info(hardware.out());
    CHECK(value_in(hardware, "hwloc://Machine") == "true");
    CHECK(value_in(hardware, "hwloc://Package") == (rank_in() == 1 ? "false" : "true"));
    CHECK(value_in(hardware, "hwloc://Core") == (spans ? "false" : "true"));
    CHECK(value_in(hardware, "hwloc://L4Cache") == "(none)");
}

TEST_CASE_METHOD(SyntheticMachine, "a rank that passes MPI_UNDEFINED stays out of every type of split") {
    const int type = GENERATE(MPI_COMM_TYPE_SHARED, MPI_COMM_TYPE_HW_GUIDED, MPI_COMM_TYPE_HW_UNGUIDED);
    OwnedComm part;
    MPI_Comm_split_type(MPI_COMM_WORLD, rank_in() == 2 ? MPI_UNDEFINED : +type, 0,
                        info_with({{"mpi_hw_resource_type", "socket"}}), part.out());
    CHECK(gathered(rank_in(), part) ==
          (type == MPI_COMM_TYPE_SHARED ? own_piece({{0, 1, 3, 4, 5}}) : own_piece({{0, 1, 3}, {4, 5}})));
}
