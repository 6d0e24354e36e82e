/// This rank's view of mpirun's wait-state table (control/wait_state.hpp).
///
/// The table also keeps apart the programs that a script runs, one after another, as the same rank. A published address
/// outlasts its program, and sessions have no fence after which all addresses are new. So each program takes a program
/// number, one more than its predecessor's, and does not look up a rank whose number is lower. Ranks need not run
/// equally many programs: one that waits to make a communicator with a rank whose number is higher skips ahead to that
/// number.
#pragma once

#include "control/failure_log.hpp"
#include "control/wait_state.hpp"
#include "ipc/segment.hpp"
#include "runtime/job.hpp"

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace cohort {

class WaitStates {
public:
    /// Call this once the address of this process is published. Null if `address` names no table that it can map, as
    /// for a rank that runs as another user or in a container. Ends the job if the rank's previous program is still
    /// inside MPI.
    static std::unique_ptr<WaitStates> attach(const Job& job, std::string_view address);

    WaitStates(const Job& job, ipc::Segment segment) : job_(job), segment_(std::move(segment)) {}

    WaitStateTable& table() const { return *reinterpret_cast<WaitStateTable*>(segment_.data()); }
    WaitState& own() const { return table()[has_other_ranks() ? job_.rank : 0]; }
    /// In a job on several hosts the table is an agent's, with this rank's entry alone.
    bool has_other_ranks() const { return job_.under_mpirun; }

    void publish_address(std::string_view address) const;
    /// For after the fence. Empty if the launcher has to be asked.
    std::string address_of(int rank) const;

    /// Whether the address that `rank` has published, if any, is that of an earlier program.
    bool has_stale_address(int rank) const;
    void note_running(int rank);
    /// Skips ahead to the highest program number among the ranks that this one waits for to make a communicator. Call
    /// it while the wait that this rank's report describes goes on.
    void advance_program_number() const;

    /// A rank that has finalized and exited, if there is one.
    std::optional<int> find_ended_rank() const;

    /// Has mpirun alert the doorbell at the start of `segment` when a rank fails. Returns whether it will.
    bool subscribe_to_failures(const ipc::Segment::Address& segment);
    /// All so far. Empty without a subscription.
    std::span<const EndNotice> end_notices() const;

private:
    void start_program() const;

    const Job& job_;
    ipc::Segment segment_;
    std::optional<ipc::Segment> failure_log_;
    std::vector<bool> running_; ///< By rank: whose address is current, whatever its number. Or empty.
};

} // namespace cohort
