/// Gets hold of an mpirun to run a spawned job (control/spawn.hpp).
#pragma once

#include "ipc/stream.hpp"

namespace cohort {

struct Spawner {
    /// Asks the mpirun of this job for one, and for so many of its slots. Without such an mpirun, starts one.
    static Spawner reach(int slots);

    ipc::Stream stream;
    bool is_own_mpirun;
    bool has_other_hosts; ///< Whether those slots may be on other hosts.
};

} // namespace cohort
