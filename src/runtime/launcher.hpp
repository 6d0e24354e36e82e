/// The interface to whatever has started this process: a PMIx server (runtime/pmix_launcher.hpp), a PMI one
/// (runtime/pmi_launcher.hpp), or nothing.
///
/// Joining is local, and except under PMI no call here waits for another rank. The launcher stays until the process
/// exits, since PMIx cannot be relied on to start a second time, and since an abort needs it before and after the
/// engine runs.
#pragma once

#include "base/clock.hpp"
#include "ipc/doorbell.hpp"
#include "registry/settings.hpp"
#include "runtime/job.hpp"

#include <csignal>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace cohort {

class WaitStates;

/// Poll a lookup or a fence at least this often, for it to be retried and for a long wait to be reported.
constexpr Nanoseconds launcher_poll_interval = 100 * millisecond;

/// A request for the address (business card) of a process, which may not have published it yet. It may be dropped.
class AddressLookup {
public:
    virtual ~AddressLookup() = default;

    /// Throws if the address cannot be had. Unless it `is_urgent`, a process that is late is looked up again only at
    /// long intervals.
    virtual std::optional<std::string> poll(bool is_urgent) = 0;
};

/// A barrier over the job, after which all addresses are published.
class Fence {
public:
    virtual ~Fence() = default;

    /// Returns whether it is complete. Throws if it never will be.
    virtual bool poll() = 0;
};

struct CompletedFence final : Fence {
    bool poll() override { return true; }
};

struct AbortRequest {
    /// Whether the rest of the job is to go on.
    bool is_partial() const { return !processes.empty() && settings().fault_tolerance; }

    int status;
    const char* reason;
    std::span<const ProcessName> processes; ///< Empty for the whole job.
    /// To be set once `reason` is on standard error. Otherwise it is printed if this process has to exit by itself.
    volatile std::sig_atomic_t& reason_is_printed;
};

class Launcher {
public:
    /// Joins on first use. Throws if the launcher cannot be joined.
    static Launcher& get() { return joined_ ? *joined_ : join(); }
    /// Null until `get` has succeeded.
    static Launcher* if_joined() { return joined_; }

    explicit Launcher(Job description) : job(std::move(description)) {}
    Launcher(const Launcher&) = delete;
    Launcher& operator=(const Launcher&) = delete;
    virtual ~Launcher() = default;

    /// Empty if the launcher does not describe them.
    virtual std::vector<Program> programs() const { return {}; }
    /// Nothing if the launcher does not say.
    virtual std::optional<std::string> host_name_of(ProcessName process) const = 0;
    /// The host's name for an error message, with a placeholder if it is unknown.
    std::string describe_host_of(ProcessName process) const {
        return is_local(process) ? job.host_name : host_name_of(process).value_or("an unknown host");
    }
    /// Whether `process` is on this host. Known for every process from the start, contacted or not.
    bool is_local(ProcessName process) const { return process.job == job.id && job.is_local(process.rank); }

    virtual void publish_address(std::string_view address) = 0;
    // `doorbell` is rung, on any thread, when a poll is worth while. It must last as long as the process.
    virtual std::unique_ptr<AddressLookup> look_up_address(ProcessName process, ipc::Doorbell& doorbell) = 0;
    virtual std::unique_ptr<Fence> start_fence(ipc::Doorbell& doorbell) = 0;

    // The launcher's own name service, if it has one, for the job's other hosts. These wait for it, and need no lock.
    virtual void publish_name(std::string_view /*service*/, std::string_view /*port*/) {}
    virtual void unpublish_name(std::string_view /*service*/) {}
    virtual std::optional<std::string> look_up_name(std::string_view /*service*/) { return std::nullopt; }

    /// Says that `process` has made a communicator with this one, so its published address is its current one.
    virtual void note_running(ProcessName /*process*/) {}

    /// Whether all that was opened has been finalized. Only then is the launcher told that this process ended well.
    virtual void set_finalized(bool /*finalized*/) {}

    /// Returns if the launcher does not end this process. Runs without the library's lock (runtime/abort.hpp).
    virtual void abort(const AbortRequest& /*request*/) {}

    /// Null before `publish_address`, and under any launcher but Cohort's mpirun.
    virtual WaitStates* wait_states() { return nullptr; }

    const Job job;

private:
    static Launcher& join();

    static inline Launcher* joined_ = nullptr;
};

} // namespace cohort
