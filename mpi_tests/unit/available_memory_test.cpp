#include "base/error.hpp"
#include "rma/allocation.hpp"
#include "support/catch.hpp"

#include <filesystem>
#include <fstream>

#include <unistd.h>

using namespace cohort;

namespace {

/// The files of /proc and /sys that tell of memory.
class FakeSystem {
public:
    FakeSystem() { write("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable: 1024000 kB\nSwapFree: 24576 kB\n"); }
    FakeSystem(const FakeSystem&) = delete;
    ~FakeSystem() { std::filesystem::remove_all(root_); }

    void write(const std::string& path, const std::string& text) const {
        std::filesystem::create_directories((root_ / path).parent_path());
        std::ofstream(root_ / path) << text << '\n';
    }
    void write(const std::string& path, Count mebibytes) const { write(path, std::to_string(mebibytes * mebibyte)); }

    void check_that_it_has_exactly(Count mebibytes) const {
        CHECK_NOTHROW(rma::check_available(mebibytes * mebibyte, root_));
        CHECK_THROWS_AS(rma::check_available(mebibytes * mebibyte + 1, root_), Error);
    }

private:
    std::filesystem::path root_ = std::filesystem::temp_directory_path() / fmt::format("cohort-memory-{}", getpid());
};

} // namespace

TEST_CASE("without a cgroup limit, available memory and free swap may be allocated") {
    const FakeSystem system;
    system.write("proc/self/cgroup", "0::/");
    system.write("sys/fs/cgroup/memory.max", "max");
    system.check_that_it_has_exactly(1024);
}

TEST_CASE("the tightest version 2 cgroup bounds an allocation, and its file cache counts as free") {
    const FakeSystem system;
    system.write("proc/self/cgroup", "0::/job/step");
    system.write("sys/fs/cgroup/job/step/memory.max", 900);
    system.write("sys/fs/cgroup/job/memory.max", 500);
    system.write("sys/fs/cgroup/job/memory.current", 400);
    system.write("sys/fs/cgroup/job/memory.stat",
                 fmt::format("anon 5\ninactive_file {}\nactive_file {}", 30 * mebibyte, 20 * mebibyte));
    system.check_that_it_has_exactly(150);
}

TEST_CASE("a version 1 cgroup bounds an allocation, even where a container shows only the mount's root") {
    const FakeSystem system;
    system.write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc");
    system.write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", 2);
    system.write("sys/fs/cgroup/memory/memory.limit_in_bytes", 300);
    system.write("sys/fs/cgroup/memory/memory.usage_in_bytes", 100);
    system.check_that_it_has_exactly(200);
}
