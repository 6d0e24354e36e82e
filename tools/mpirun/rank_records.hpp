/// The profile records (control/profile_record.hpp) of the ranks whose parent this process is.
///
/// A record costs a descriptor from its rank's start to its end. In a job that is not profiled there are none.
#pragma once

#include "common/environment.hpp"
#include "ipc/segment.hpp"

#include <map>
#include <optional>
#include <vector>

namespace cohort::tools {

class RankRecords {
public:
    /// `traced_events` is the whole job's. It is missing if the job is not profiled.
    RankRecords(std::optional<int> traced_events, int job_size) : traced_events_(traced_events), job_size_(job_size) {}

    /// Makes the record of a rank that is about to start with this environment.
    void open(int rank, Environment& environment);
    /// The rank has just ended: takes its snapshot, and frees its record.
    void close(int rank);
    void close_all();

    /// Closes all records, and returns the snapshots that have not been returned yet.
    std::vector<std::string> take_snapshots();

private:
    std::optional<int> traced_events_;
    int job_size_;
    std::map<int, ipc::Segment> records_;
    std::vector<std::string> snapshots_;
};

} // namespace cohort::tools
