/// The failure log: shared memory in which mpirun, or a rank's agent, lists the ranks that have ended.
///
/// It exists only in a job that tolerates faults, where the wait-state table has its address. Notices are only added,
/// one for each rank at most. After that of a failure the writer alerts the ranks; that of an exit can wait.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace cohort {

struct EndNotice {
    int rank;
    std::uint8_t has_failed;     ///< Or else it has finalized and exited.
    std::array<char, 123> cause; ///< As in "killed by SIGKILL (Killed)". Ends with a null character.
};

/// Valid when zero-filled. The notices follow it in memory.
struct FailureLog {
    static std::size_t bytes_for(int ranks) { return sizeof(FailureLog) + ranks * sizeof(EndNotice); }

    EndNotice& operator[](int index) { return reinterpret_cast<EndNotice*>(this + 1)[index]; }

    /// Publishes the notices. Sequentially consistent with WaitState::has_doorbell, so that a rank which starts either
    /// finds a notice or is alerted.
    std::atomic<int> size;
};

} // namespace cohort
