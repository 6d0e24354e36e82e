#include "mpirun/rank_records.hpp"

#include "base/text.hpp"
#include "control/mpirun_keys.hpp"
#include "control/profile_record.hpp"

#include <utility>

namespace cohort::tools {

void RankRecords::open(int rank, Environment& environment) {
    if (!traced_events_)
        return;
    const std::size_t bytes = profile::Record::bytes_for(*traced_events_, job_size_);
    const ipc::Segment::Address& address = records_.emplace(rank, ipc::Segment::create(bytes)).first->second.address();
    environment[mpirun_keys::profile_variable] =
        to_hexadecimal({reinterpret_cast<const char*>(&address), sizeof address});
}

void RankRecords::close(int rank) {
    if (const auto record = records_.extract(rank))
        snapshots_.push_back(profile::take_snapshot({record.mapped().data(), record.mapped().address().bytes}, now()));
}

void RankRecords::close_all() {
    while (!records_.empty())
        close(records_.begin()->first);
}

std::vector<std::string> RankRecords::take_snapshots() {
    close_all();
    return std::exchange(snapshots_, {});
}

} // namespace cohort::tools
