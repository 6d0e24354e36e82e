/// The engine: this process's launcher, process table, transports and progress thread. All sessions share it.
///
/// It starts with the first session, whole or not at all: after a failure nothing of it is left, and the next session
/// tries again. It then stays until the process exits, since peers may send to it between its sessions, and the
/// program's exit handlers may call MPI.
#pragma once

#include "engine/process_monitor.hpp"
#include "engine/process_table.hpp"
#include "engine/transports.hpp"
#include "progress/thread.hpp"
#include "runtime/launcher.hpp"

#include <array>
#include <optional>

namespace cohort {

/// What the engine needs of the messaging protocol above it (p2p/protocol.hpp).
struct Protocol {
    Deliver& deliver;
    IsWellFormed& is_well_formed;
    FailureHandler& fail_operations; ///< Fails all that wait for that peer.
};

class Engine {
public:
    /// Opens the transports and publishes their addresses, without waiting for any other process. `policy` decides what
    /// a peer's failure means for this process, and is called when the operations with that peer have failed.
    static void start(const Protocol& protocol, FailureHandler& policy);
    static bool has_started() { return has_started_; }

    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    /// Waits until nothing that this process has sent depends on it any more.
    void flush() { flush(/*finalizing=*/false); }
    /// The same, and shuts the connections down. The process may then exit, or use them again.
    void finalize() { flush(/*finalizing=*/true); }

    /// Tells the peers and the launcher whether all sessions have been finalized.
    void set_finalized(bool finalized);

    /// Starts what a job on its own may do without. Call it before giving `transports.address()` to another job.
    void open_to_other_jobs(bool on_other_hosts);
    /// Tells waiting threads how many processes of other jobs compete for this host's processors.
    void set_foreign_neighbours(int count);

    Launcher& launcher;
    const Job& job; ///< This process's own.
    const ProcessId self;
    const GlobalId global_self = job.self().global_id();
    ProcessTable processes;
    Transports transports;
    std::optional<ProcessMonitor> monitor; ///< Only in a job that tolerates faults.

private:
    Engine(Launcher& joined, const Protocol& protocol, FailureHandler& policy);
    void flush(bool finalizing);

    std::optional<ProgressThread> progress_thread_;

    static inline bool has_started_ = false;
};

/// At a fixed address, which saves the fast path a load.
alignas(Engine) inline std::array<std::byte, sizeof(Engine)> engine_storage;

[[gnu::always_inline]] inline Engine& engine() {
    assert(Engine::has_started());
    return *std::launder(reinterpret_cast<Engine*>(engine_storage.data()));
}

} // namespace cohort
