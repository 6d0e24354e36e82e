#include "base/text.hpp"
#include "common/cpu_quota.hpp"
#include "mpirun/mapping_text.hpp"
#include "mpirun/outcome.hpp"
#include "mpirun/placement.hpp"
#include "support/catch.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>

#include <sys/wait.h>
#include <unistd.h>

using namespace cohort::tools;
using enum RankEvent::Kind;

namespace {

using Lines = std::vector<std::string>;

/// Two packages of three cores of two threads, unless told otherwise.
std::string bindings(int ranks, const char* map_by = nullptr, const char* bind_to = nullptr,
                     const char* topology = "package:2 core:3 pu:2") {
    const Machine machine(topology);
    Mapping mapping;
    if (map_by)
        parse_map_by(map_by, mapping);
    if (bind_to)
        parse_bind_to(bind_to, mapping);
    Lines shares;
    for (const CpuSet& cpus : place_ranks(machine, mapping, ranks, hwloc_bitmap_weight(machine.cpus())))
        shares.push_back(to_text(cpus.get()));
    return cohort::join(shares, " ");
}

Outcome connected_job(int size) {
    Outcome outcome(size);
    for (int rank = 0; rank < size; ++rank)
        outcome.record({Connected, rank});
    return outcome;
}

} // namespace

TEST_CASE("ranks that fit get equal shares that follow the topology") {
    CHECK(bindings(1) == "0-11");
    CHECK(bindings(2) == "0-5 6-11");
    CHECK(bindings(6) == "0-1 2-3 4-5 6-7 8-9 10-11");
    CHECK(bindings(3) == "0-1 2-3 6-7");
    CHECK(bindings(13).empty());
}

TEST_CASE("default shares are disjoint and equal for every number of ranks") {
    const Machine machine("package:3 l3:2 core:5 pu:2");
    for (int ranks = 1; ranks <= 60; ++ranks) {
        const std::vector<CpuSet> shares = place_ranks(machine, {}, ranks, 60);
        REQUIRE(std::ssize(shares) == ranks);
        const CpuSet used(hwloc_bitmap_alloc());
        for (const CpuSet& share : shares) {
            REQUIRE(hwloc_bitmap_weight(share.get()) == hwloc_bitmap_weight(shares[0].get()));
            REQUIRE_FALSE(hwloc_bitmap_iszero(share.get()));
            REQUIRE_FALSE(hwloc_bitmap_intersects(share.get(), used.get()));
            hwloc_bitmap_or(used.get(), used.get(), share.get());
        }
    }
}

TEST_CASE("--map-by and --bind-to mean what they do in Open MPI") {
    CHECK(bindings(2, nullptr, "none").empty());
    CHECK(bindings(3, nullptr, "core") == "0-1 2-3 4-5");
    CHECK(bindings(3, "socket") == "0-5 6-11 0-5");
    CHECK(bindings(4, "socket", "core") == "0-1 6-7 2-3 8-9");
    CHECK(bindings(4, "core", "package") == "0-5 0-5 0-5 6-11");
    CHECK(bindings(4, "ppr:2:package", "core") == "0-1 2-3 6-7 8-9");
    CHECK(bindings(2, "slot:PE=2") == "0-3 4-7");
    CHECK(bindings(2, "core:pe=2,oversubscribe") == "0-3 4-7");
    CHECK(bindings(2, "package:PE=2") == "0-3 6-9");
    CHECK(bindings(2, "node:PE=3", "hwthread") == "0-2 3-5");
    CHECK(bindings(3, nullptr, "core:overload-allowed", "pu:2") == "0 1 0");
    CHECK_THROWS(bindings(1, "package:PE=4"));
}

TEST_CASE("CPUs that have several kinds of memory are one NUMA domain") {
    constexpr const char* topology = "[numa] package:2 [numa] [numa] core:2 pu:1";
    CHECK(bindings(3, "numa", nullptr, topology) == "0-1 2-3 0-1");
    CHECK(bindings(4, "numa", "core", topology) == "0 2 1 3");
}

TEST_CASE("the CPU quota is the least of the control group and its ancestors, rounded up") {
    const std::filesystem::path root = std::filesystem::temp_directory_path() / ("quota" + std::to_string(getpid()));
    const auto write = [&](const char* name, const char* text) {
        create_directories((root / name).parent_path());
        std::ofstream(root / name) << text;
    };
    write("proc/self/cgroup", "0::/job/step\n");
    write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    CHECK(cpu_quota(root) == std::nullopt);
    write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    write("sys/fs/cgroup/cpu.max", "800000 100000\n");
    CHECK(cpu_quota(root) == 3);

    write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/unseen\n");
    write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    CHECK(cpu_quota(root) == std::nullopt);
    write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    CHECK(cpu_quota(root) == 1);
    remove_all(root);
}

TEST_CASE("ranks that abort alike share a line, and the first decides the status") {
    Outcome outcome = connected_job(8);
    for (const int rank : {5, 0, 1, 2, 7})
        outcome.record({Aborted, rank, 256, "same"});
    outcome.record({Aborted, 3, 9, "other"});
    CHECK(outcome.status() == 1);
    CHECK(outcome.report() == Lines{"ranks 0-2,5,7: same", "rank 3: other"});
    CHECK_FALSE(outcome.is_settled());
}

TEST_CASE("many different aborts are cut short") {
    Outcome outcome = connected_job(64);
    for (int rank = 0; rank < 64; ++rank)
        outcome.record({Aborted, rank, 3, std::to_string(rank)});
    CHECK(outcome.report().size() == 5);
    CHECK(outcome.report().back() == "ranks 4-63: failed too, with other messages");
    CHECK(outcome.is_settled());
}

TEST_CASE("exits that follow a failure add no line, but a crash does") {
    Outcome outcome = connected_job(4);
    outcome.record({Aborted, 0, 7, "cannot read rank 2"});
    outcome.record_exit(1, W_EXITCODE(3, 0));
    outcome.record_exit(2, W_EXITCODE(0, SIGSEGV));
    outcome.ignore_exits();
    outcome.record_exit(3, W_EXITCODE(0, SIGTERM));
    CHECK(outcome.status() == 7);
    CHECK(outcome.report() == Lines{"rank 0: cannot read rank 2", "rank 2: killed by SIGSEGV (Segmentation fault)"});
}

TEST_CASE("a rank that never used MPI fails only once another waits for it") {
    const bool exits_first = GENERATE(false, true);
    const int awaited = GENERATE(+RankEvent::everyone, 1, 2);
    Outcome outcome(3);
    outcome.record({Connected, 0});
    if (exits_first)
        outcome.record_exit(1, 0);
    outcome.record({Awaits, 0, awaited});
    if (!exits_first)
        outcome.record_exit(1, 0);
    CHECK(outcome.must_end() == (awaited != 2));
    CHECK(outcome.status() == (awaited != 2 ? 1 : 0));
}
