/// Parses prterun's standard error, with the log of its error manager, to learn that the job has failed.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <sys/types.h>

namespace cohort::tools {

/// These options make prterun log a line whenever a rank fails or a daemon exits. Nothing else reports that at once.
inline constexpr std::array prterun_log_options{"--prtemca", "errmgr_base_verbose", "5"};

class PrterunLog {
public:
    /// PRRTE's job names contain prterun's process id, so lines that a rank relays from another job are ignored.
    explicit PrterunLog(pid_t prterun) : name_(std::string("-").append(std::to_string(prterun))) {}

    /// Parses `bytes`, which must be whole writes by prterun, and removes the log lines from them.
    void read(std::string& bytes);

    bool has_lost_host = false;
    bool daemons_are_exiting = false;
    bool daemons_have_exited = false; ///< All of them. That can take long, since they end their ranks first.
    std::optional<int> abort_status;
    std::optional<int> first_failure_status; ///< The status of the rank that failed first.
    std::string first_failure;               ///< As in "rank 3: killed by a signal".

private:
    void extract_log(std::string& bytes);
    void read_log_entry(std::string_view entry);

    std::string name_; ///< The suffix of the job's name: "-" and prterun's process id.
    std::string recent_;
    std::string failed_rank_;
};

} // namespace cohort::tools
