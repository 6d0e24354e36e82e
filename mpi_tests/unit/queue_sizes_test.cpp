#include "transport/ofi/queue_sizes.hpp"

#include "support/catch.hpp"

#include <cstdlib>

namespace cohort::ofi {
namespace {

constexpr QueueLimits soft_roce{32'767, 16'384};
constexpr QueueLimits large_device{4'194'303, 32'767};

struct Variable {
    Variable(const char* variable, const char* value) : name(variable) { setenv(name, value, /*overwrite=*/1); }
    Variable(const Variable&) = delete;
    ~Variable() { unsetenv(name); }

    const char* name;
};

} // namespace

TEST_CASE("queues are sized for the job, within bounds") {
    CHECK(size_queues(2, large_device) == QueueSizes{64, false});
    CHECK(size_queues(128, large_device) == QueueSizes{128, false});
    CHECK(size_queues(100'000, std::nullopt) == QueueSizes{1024, false});
}

TEST_CASE("a large job shares one receive queue if the device has one that is long enough") {
    CHECK(size_queues(129, large_device) == QueueSizes{129, true});
    CHECK(size_queues(100'000, large_device) == QueueSizes{1024, true});
    CHECK(size_queues(100'000, QueueLimits{1 << 20, 0}) == QueueSizes{1024, false});
    CHECK(size_queues(100'000, QueueLimits{1 << 20, 4095}) == QueueSizes{1024, false});
}

TEST_CASE("the completion queue is never longer than the device allows") {
    CHECK(size_queues(128, soft_roce) == QueueSizes{127, false});
    CHECK(size_queues(100'000, soft_roce) == QueueSizes{223, true});
}

TEST_CASE("what the user has set for the rxm layer counts towards the completion queue") {
    const Variable separate("FI_OFI_RXM_USE_SRX", "0");
    CHECK(size_queues(1000, soft_roce) == QueueSizes{127, false});
    const Variable sends("FI_OFI_RXM_MSG_TX_SIZE", "384");
    CHECK(size_queues(1000, soft_roce) == QueueSizes{63, false});
    const Variable shared("FI_OFI_RXM_USE_SRX", "Yes");
    CHECK(size_queues(100, soft_roce) == QueueSizes{74, true});
}

TEST_CASE("the job's size is in the environment only while libfabric starts, and never replaces the user's") {
    const auto universe_size = [] {
        const char* text = std::getenv("FI_UNIVERSE_SIZE");
        return std::string(text ? text : "unset");
    };
    {
        const QueueEnvironment environment(100);
        CHECK(universe_size() == "100");
    }
    CHECK(universe_size() == "unset");

    const Variable chosen("FI_UNIVERSE_SIZE", "7");
    {
        const QueueEnvironment environment(100);
        CHECK(universe_size() == "7");
    }
    CHECK(universe_size() == "7");
}

} // namespace cohort::ofi
