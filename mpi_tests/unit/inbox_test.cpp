#include "support/catch.hpp"
#include "transport/shm/endpoint.hpp"

#include <sys/prctl.h>
#include <sys/stat.h>

using namespace cohort::shm;

namespace {

std::size_t resident_bytes(const Endpoint& endpoint) {
    struct stat status{};
    REQUIRE(fstat(endpoint.address().descriptor, &status) == 0);
    return static_cast<std::size_t>(status.st_blocks) * 512;
}

} // namespace

TEST_CASE("a new inbox has its ring in memory, unless the host is oversubscribed") {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); // One huge page would hold a whole inbox.
    CHECK(resident_bytes(Endpoint(false)) >= sizeof(Ring));
    CHECK(resident_bytes(Endpoint(true)) < sizeof(Ring));
}
