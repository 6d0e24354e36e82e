/// Reads prterun's standard error for signs that the job has failed.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <sys/types.h>

namespace cohort::tools {

/// These options make prterun log a line whenever a rank fails or a daemon leaves. Nothing else tells of that at once.
inline constexpr std::array prterun_log_options{"--prtemca", "errmgr_base_verbose", "5"};

class FailureSigns {
public:
    /// PRRTE names a job after its own process, so a rank that repeats the words of another job changes nothing.
    explicit FailureSigns(pid_t prterun) : name_(std::string("-").append(std::to_string(prterun))) {}

    /// Takes in whole writes of prterun's, and removes the lines of its log from them.
    void read(std::string& bytes);

    bool has_lost_host = false;
    bool daemons_are_leaving = false;
    bool daemons_have_left = false; ///< The last may take much longer than the first, since it may have ranks to end.
    std::optional<int> abort_status;
    std::optional<int> announced_status; ///< That of the rank which failed first.
    std::string first_failure;           ///< As in "rank 3: killed by a signal".

private:
    void take_out_log(std::string& bytes);
    void read_log_entry(std::string_view entry);

    std::string name_; ///< Its end.
    std::string recent_;
    std::string failed_rank_;
};

} // namespace cohort::tools
