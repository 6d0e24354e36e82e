#include "mpirun/failure_log_writer.hpp"

#include "base/error.hpp"
#include "ipc/doorbell.hpp"

#include <algorithm>
#include <vector>

namespace cohort::tools {
namespace {

/// A rank that cannot be reached finds the notice by itself, a little later.
std::optional<ipc::Segment> attach_doorbell(const WaitState& rank) try {
    const bool has_one = rank.has_doorbell && !rank.has_exited && rank.doorbell.bytes >= sizeof(ipc::Doorbell);
    return has_one ? ipc::Segment::attach(rank.doorbell) : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

ipc::Doorbell& doorbell_in(const ipc::Segment& segment) {
    return *reinterpret_cast<ipc::Doorbell*>(segment.data());
}

} // namespace

FailureLogWriter::FailureLogWriter(WaitStateTable& table, int entries, int job_size)
    : table_(table), entries_(entries), capacity_(job_size) {
    table.failure_log = memory_.address();
}

void FailureLogWriter::add(std::span<const EndNotice> notices) {
    FailureLog& log = *reinterpret_cast<FailureLog*>(memory_.data());
    for (const EndNotice& notice : notices) {
        if (const int size = log.size; size >= 0 && size < capacity_) {
            log[size] = notice;
            log[size].cause.back() = '\0';
            log.size = size + 1;
        }
    }
    if (std::ranges::none_of(notices, &EndNotice::has_failed))
        return;
    // A rank that polls needs only the flag. Waking the others comes last, since they may take this process's core.
    std::vector<ipc::Segment> segments;
    for (int entry = 0; entry < entries_; ++entry) {
        if (std::optional<ipc::Segment> segment = attach_doorbell(table_[entry])) {
            doorbell_in(*segment).is_alerted = true;
            segments.push_back(std::move(*segment));
        }
    }
    for (const ipc::Segment& segment : segments)
        if (ipc::Doorbell& doorbell = doorbell_in(segment); doorbell.is_alerted)
            doorbell.alert();
}

} // namespace cohort::tools
