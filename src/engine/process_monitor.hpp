/// The failure detector of a job that tolerates faults. It never takes slowness for a failure.
///
/// Under mpirun, only mpirun's failure log (control/failure_log.hpp) says that a rank of this job has failed, so all
/// ranks come to agree, even across a cut in the network. A process that cannot reach a rank which mpirun does not give
/// up ends itself. Of other processes, it is the transports that find that one has exited, or that its host is lost.
///
/// What a process has sent before its end is delivered before that end is acted on, as far as it has arrived.
#pragma once

#include "base/clock.hpp"
#include "base/types.hpp"
#include "control/failure_log.hpp"

#include <map>
#include <span>
#include <string>

namespace cohort {

class Engine;

class ProcessMonitor {
public:
    explicit ProcessMonitor(Engine& engine);

    bool has_failure_log() const { return has_failure_log_; }

    /// A transport cannot reach `process`.
    void suspect(ProcessId process, std::string reason);
    bool suspects(ProcessId process) const { return suspects_.contains(process); }

    /// Has the transports find out whether `process` is alive, unless the failure log would tell as much.
    void probe(ProcessId process);

    /// Takes the word of another process for it. The failure has been handled when this returns.
    void accept_failure(ProcessId process);

    /// Acts on notices, suspicions and roll calls. It runs on an alert; call it periodically too, outside any poll.
    void check();

private:
    struct Suspicion {
        std::string reason;
        Nanoseconds deadline; ///< Until which it waits for mpirun's notice.
        bool is_certain;      ///< The process has been seen to die.
    };

    std::span<const EndNotice> unread_notices() const;
    void act_on(const EndNotice& notice);
    void judge_suspects();

    Engine& engine_;
    bool has_failure_log_ = false;
    std::size_t notices_read_ = 0;
    std::map<ProcessId, Suspicion> suspects_;
};

} // namespace cohort
