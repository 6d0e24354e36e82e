#include "progress/absence.hpp"

#include <atomic>
#include <cstdlib>
#include <filesystem>

namespace {

struct Counts {
    std::atomic<long> joined;
    std::atomic<long> arrivals; ///< At all meetings so far. Orders what a rank did before one before what follows it.
};

Counts* counts = nullptr;
int job_size = 0;
long meetings = 0;

/// The reads race with the library's writes on purpose.
__attribute__((no_sanitize("thread"))) std::size_t first_difference(const volatile char* buffer, const char* expected,
                                                                    std::size_t from, std::size_t bytes) {
    while (from < bytes && buffer[from] == expected[from])
        ++from;
    return from;
}

} // namespace

void join_job(int ranks) {
    const char* job = std::getenv("PMIX_NAMESPACE");
    const std::string name = "cohort-progress-" + (job ? job : std::to_string(getpid()));
    const std::filesystem::path path = std::filesystem::temp_directory_path() / name;
    counts = &map_shared_file<Counts>(path);
    job_size = ranks;
    if (++counts->joined == ranks)
        std::filesystem::remove(path);
}

void meet() {
    ++meetings;
    ++counts->arrivals;
    if (!eventually([] { return counts->arrivals >= meetings * job_size; }))
        FAIL("another rank does not finish while this one stays out of MPI");
}

bool arrives_unattended(const void* buffer, const void* expected, std::size_t bytes) {
    std::size_t arrived = 0;
    return eventually([&] {
        arrived =
            first_difference(static_cast<const char*>(buffer), static_cast<const char*>(expected), arrived, bytes);
        return arrived == bytes;
    });
}
