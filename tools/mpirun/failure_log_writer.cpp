#include "mpirun/failure_log_writer.hpp"

#include "base/error.hpp"
#include "ipc/doorbell.hpp"

#include <algorithm>

namespace cohort::tools {
namespace {

/// A rank that cannot be reached finds the notice by itself, a little later.
void alert(const WaitState& rank) try {
    if (!rank.has_doorbell || rank.has_exited || rank.doorbell.bytes < sizeof(ipc::Doorbell))
        return;
    if (const std::optional<ipc::Segment> segment = ipc::Segment::attach(rank.doorbell))
        reinterpret_cast<ipc::Doorbell*>(segment->data())->alert();
} catch (const Error&) { // NOLINT(bugprone-empty-catch)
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
    if (std::ranges::any_of(notices, &EndNotice::has_failed))
        for (int entry = 0; entry < entries_; ++entry)
            alert(table_[entry]);
}

} // namespace cohort::tools
