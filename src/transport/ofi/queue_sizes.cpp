#include "transport/ofi/queue_sizes.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace cohort::ofi {
namespace {

/// The least leaves room for other jobs, and fits every device. Above the most, memory would go to waste.
constexpr int least_peers = 64;
constexpr int most_peers = 1024;

/// A shared queue takes the memory of 32 connections from the start, and is a little slower. Without it, a rank that
/// talks to all of a job of this size holds 256 MiB of buffers.
constexpr int largest_job_with_separate_queues = 128;

constexpr const char* sharing_variable = "FI_OFI_RXM_USE_SRX";

int queue_length(const char* variable, int usual) {
    const char* text = std::getenv(variable);
    return number_between(text ? text : "", 1, 1 << 24).value_or(usual);
}

bool is_true(std::string_view text) {
    return std::ranges::any_of(std::array{"1", "on", "yes", "true"},
                               [&](const char* word) { return equal_ignoring_case(text, word); });
}

} // namespace

QueueSizes size_queues(int job_size, const std::optional<QueueLimits>& limits) {
    const int peers = std::clamp(job_size, least_peers, most_peers);
    if (!limits)
        return {peers, false};
    const int sends = queue_length("FI_OFI_RXM_MSG_TX_SIZE", 128);
    const int separate_receives = queue_length("FI_OFI_RXM_MSG_RX_SIZE", 128);
    const int shared_receives = queue_length("FI_OFI_RXM_MSG_RX_SIZE", 4096);
    const char* chosen = std::getenv(sharing_variable);
    const bool shares =
        chosen ? is_true(chosen)
               : job_size > largest_job_with_separate_queues && limits->shared_receive_queue >= shared_receives;
    const int room = shares ? (limits->completion_queue - shared_receives) / sends
                            : limits->completion_queue / (sends + separate_receives);
    return {std::clamp(room, 1, peers), shares};
}

QueueEnvironment::QueueEnvironment(int job_size) {
    const QueueSizes sizes = size_queues(job_size, job_size > least_peers ? verbs_queue_limits() : std::nullopt);
    set("FI_UNIVERSE_SIZE", sizes.peers);
    if (sizes.shares_receive_queue) // Over TCP that is the default, which a 0 would undo.
        set(sharing_variable, 1);
}

QueueEnvironment::~QueueEnvironment() {
    for (const char* name : names_)
        unsetenv(name);
}

void QueueEnvironment::set(const char* name, int value) {
    if (std::getenv(name))
        return;
    names_.push_back(name);
    setenv(name, std::to_string(value).c_str(), /*overwrite=*/0);
}

} // namespace cohort::ofi
