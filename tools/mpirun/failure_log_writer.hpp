/// Tells the ranks of a wait-state table which ranks of their job have ended (control/failure_log.hpp).
#pragma once

#include "control/failure_log.hpp"
#include "control/wait_state.hpp"

#include <span>

namespace cohort::tools {

class FailureLogWriter {
public:
    /// `table` has `entries` ranks of a job of `job_size`. None of them may have started.
    FailureLogWriter(WaitStateTable& table, int entries, int job_size);

    void add(std::span<const EndNotice> notices);

private:
    WaitStateTable& table_;
    const int entries_;
    const int capacity_;
    ipc::Segment memory_ = ipc::Segment::create(FailureLog::bytes_for(capacity_));
};

} // namespace cohort::tools
