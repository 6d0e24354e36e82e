/// The settings table: the one source of the COHORT_* environment variables, of cohort-info and of docs/settings.md.
#pragma once

#include "base/clock.hpp"
#include "base/types.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cohort {

enum class TransportOrder : std::uint8_t { shm_then_ofi, ofi_then_shm, shm_only, ofi_only };

/// The value of each setting. settings.cpp says what they mean.
struct Settings {
    Nanoseconds abort_delay = 0;
    bool backtrace = false;
    std::string cc;
    std::string cxx;
    bool deadlock_detection = false;
    std::string fc;
    std::string initial_error_handler;
    std::string interface;
    Nanoseconds network_timeout = 0;
    std::optional<bool> oversubscribed; ///< Nothing for "auto".
    bool single_copy = false;
    bool startup_report = false;
    TransportOrder transport = TransportOrder::shm_then_ofi;
    Count unexpected_limit = 0;
};

struct Setting {
    std::string_view name;
    std::string_view default_value;
    std::string_view allowed;
    std::string_view meaning;
    bool (*parse)(std::string_view text, Settings& settings);

    /// The text in the environment, or else the default.
    std::string_view value() const;
};

std::span<const Setting> settings_table();

/// From the environment as it is now. Throws an Error that names the allowed values when one is bad.
Settings read_settings();

/// Read on first use.
const Settings& settings();

/// A warning for each COHORT_* variable in the environment that is no setting.
std::vector<std::string> misspelt_settings();

} // namespace cohort
