/// Starts the ranks' processes and makes sure that none is left behind.
///
/// The ranks stay in mpirun's process group, so a terminal's input, Ctrl-C and Ctrl-Z reach them as they reach any
/// command. The supervisor adopts their orphans, so every process of the job is its descendant until it is reaped.
#pragma once

#include "common/machine.hpp"
#include "mpirun/job.hpp"
#include "mpirun/system.hpp"

#include <array>
#include <csignal>
#include <set>

#include <sys/resource.h>
#include <unistd.h>

namespace cohort::tools {

/// Process state that mpirun inherits and then changes for itself. It is restored for the ranks.
struct InheritedState {
    InheritedState();

    bool has_terminal = false; ///< A controlling terminal, whose keys signal mpirun and the ranks alike.
    sigset_t signal_mask{};
    rlimit open_files{};
    std::vector<int> descriptors; ///< In ascending order. One may be an argument: <(command) becomes /dev/fd/63.
};

/// Raises this process's limit on open files as far as it goes, and fails if that is too low for the job.
void reserve_descriptors(const InheritedState& inherited, int ranks, bool are_profiled = false);

struct Launch {
    const std::string& executable;
    const Program& program;
    const Environment& environment;
    std::array<int, 3> standard_streams;
    hwloc_const_cpuset_t cpus; ///< May be null.
    bool has_own_group = false;
};

/// Runs a program, given by its path, and returns its standard output. Its standard error and status are dropped.
std::string output_of(const Program& program);

/// Signals a process's children, their children and so on, each after its parent.
void signal_descendants(int signal, pid_t ancestor = getpid());

/// A child that `Processes` neither signals nor kills, and whose status it keeps if it reaps it.
class SparedChild {
public:
    SparedChild(const Launch& launch, const InheritedState& inherited);
    SparedChild(const SparedChild&) = delete;
    SparedChild& operator=(const SparedChild&) = delete;
    ~SparedChild();

    /// Nothing while it runs.
    std::optional<int> wait_status() const;
    void signal(int number) const;

private:
    const pid_t id_;
};

class Processes {
public:
    struct Exit {
        int rank;
        int wait_status;
    };

    explicit Processes(const InheritedState& inherited) : inherited_(inherited) {}
    Processes(const Processes&) = delete;
    Processes& operator=(const Processes&) = delete;
    ~Processes();

    void start(int rank, const Launch& launch);

    /// Reaps the ranks that have exited, without waiting. Only `earliest`, from SIGCHLD, is known to have come first.
    std::vector<Exit> reap(pid_t earliest);
    /// Whether any rank is running, or any program that an interrupted rank has left behind.
    bool are_running() const { return !ranks_.empty() || !orphans_.empty(); }

    void signal_ranks(int signal) const;
    /// Kills it and its descendants, without waiting.
    void kill_rank(int rank) const;

    /// Asks the ranks to end, unless the signal has reached their process group already. A wrapper script dies of it
    /// without forwarding it, so from now on each orphan gets the signal too, unless it ignores that.
    void interrupt(int signal, bool has_reached_group);

    /// Kills the ranks and all their descendants but the spared children and a shared ssh master, and waits until they
    /// are gone.
    void kill_all();

private:
    void interrupt_orphans();

    const InheritedState& inherited_;
    std::map<pid_t, int> ranks_;
    int interruption_ = 0; ///< The signal given to `interrupt`, or 0.
    bool has_reached_group_ = false;
    std::set<pid_t> orphans_; ///< The adopted processes that have been sent that signal.
};

} // namespace cohort::tools
