/// The values of the COHORT_* environment variables. registry/registry.hpp lists them.
#pragma once

#include "base/clock.hpp"
#include "base/types.hpp"
#include "registry/tunables.hpp"

#include <optional>
#include <string>

namespace cohort {

enum class TransportOrder : std::uint8_t { shm_then_ofi, ofi_then_shm, shm_only, ofi_only };

/// The value of each setting. settings.cpp says what they mean.
struct Settings {
    bool profiles() const { return profile || !profile_directory.empty(); }
    /// How many calls the job's trace may have.
    Count traced_events() const { return profile_directory.empty() ? 0 : profile_events; }

    Nanoseconds abort_delay = 0;
    bool async_progress = false;
    bool backtrace = false;
    std::string cc;
    bool check = false;
    Nanoseconds connect_timeout = 0;
    std::string cxx;
    bool deadlock_detection = false;
    bool fault_tolerance = false;
    std::string fc;
    std::string initial_error_handler;
    std::string interface;
    Nanoseconds network_timeout = 0;
    std::optional<bool> oversubscribed; ///< Nothing for "auto".
    bool profile = false;
    std::string profile_directory;
    Count profile_events = 0;
    std::optional<bool> rdma; ///< Nothing for "auto".
    bool single_copy = false;
    bool startup_report = false;
    TransportOrder transport = TransportOrder::shm_then_ofi;
    Count unexpected_limit = 0;

    /// No setting, but it too comes from the environment, which only the program's threads may read.
    bool runs_under_valgrind = false;

    Tunables tunables;
};

/// From the environment as it is now. Throws an Error that names the allowed values when one is bad.
Settings read_settings();

/// Read on first use.
const Settings& settings();

/// What `settings` would return, without fixing it yet.
Settings peek_at_settings();

} // namespace cohort
