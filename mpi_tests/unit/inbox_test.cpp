#include "support/catch.hpp"
#include "transport/shm/transport.hpp"

#include <sys/prctl.h>
#include <sys/stat.h>

using namespace cohort::shm;

namespace {

void ignore(const cohort::Header& /*header*/, const std::byte* /*payload*/) {}

std::size_t resident_bytes(const Transport& transport) {
    struct stat status{};
    REQUIRE(fstat(transport.inbox_address().descriptor, &status) == 0);
    return static_cast<std::size_t>(status.st_blocks) * 512;
}

} // namespace

TEST_CASE("a new inbox has its ring in memory, unless the host is oversubscribed") {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); // One huge page would hold a whole inbox.
    CHECK(resident_bytes(Transport(ignore, false)) >= sizeof(Ring));
    CHECK(resident_bytes(Transport(ignore, true)) < sizeof(Ring));
}
