/// The embedded PMIx server, which tells the ranks about their job and tells mpirun what the ranks do.
///
/// PMIx calls back on a thread of its own. The callbacks only queue events, which mpirun's main thread takes.
/// A rank's call returns only after its event is queued, so a rank's events are always there before its exit is.
#pragma once

#include "common/machine.hpp"
#include "control/agent.hpp"
#include "ipc/segment.hpp"
#include "mpirun/job.hpp"

namespace cohort::tools {

struct RankEvent {
    using Kind = RankEventKind;
    static constexpr int everyone = RankDatagram::everyone;

    Kind kind;
    int rank;
    int number = 0; ///< The status of an abort, or for Awaits the awaited rank or `everyone`.
    std::string message = {};
};

/// There is one in a process, and it runs until the process ends: it keeps nothing outside the process, while
/// PMIx_server_finalize takes time and has to clean up after killed clients.
class Server {
public:
    /// Registers the job and all its ranks. `oversubscribed` says that they outnumber the usable CPUs.
    Server(const Job& job, const Machine& machine, bool oversubscribed, int universe_size,
           const ipc::Segment::Address& wait_states);

    /// The variables with which a rank's PMIx client finds this server.
    Environment client_environment(int rank) const;

    /// Readable when there are events to take.
    int descriptor() const;
    std::vector<RankEvent> take_events();

private:
    std::string namespace_;
};

/// This process's environment, less what another launcher put there for its own ranks.
Environment inherited_environment();

} // namespace cohort::tools
