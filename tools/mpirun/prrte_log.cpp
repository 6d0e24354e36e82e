#include "mpirun/prrte_log.hpp"

#include "base/text.hpp"
#include "control/mpirun_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace cohort::tools {
namespace {

/// The process states that make PRRTE end the job, and how mpirun reports each.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> failures{{
    {"] state ABORTED BY SIGNAL", "killed by a signal"},
    {"] state EXITED WITH NON-ZERO STATUS", "exited with an error"},
    {"] state TERMINATED WITHOUT SYNC", "exited without finalizing MPI"},
}};

/// What lies between the first `opening` in `text` and the next `closing`, if both are there.
std::optional<std::string_view> between(std::string_view text, std::string_view opening, char closing) {
    const std::size_t start = text.find(opening);
    const std::size_t end = start == std::string_view::npos ? start : text.find(closing, start + opening.size());
    if (end == std::string_view::npos)
        return std::nullopt;
    return text.substr(0, end).substr(start + opening.size());
}

/// prterun and each ssh that it forks race to set the child's process group. prterun warns, harmlessly, when it loses.
void remove_setpgid_warnings(std::string& bytes) {
    for (std::size_t middle = 0; (middle = bytes.find("] plm:ssh: Warning: setpgid(")) != std::string::npos;) {
        const std::size_t start = bytes.rfind('[', middle);
        const std::size_t end = bytes.find('\n', middle);
        if (start == std::string::npos || end == std::string::npos)
            return;
        bytes.erase(start, end + 1 - start);
    }
}

} // namespace

void PrterunLog::read(std::string& bytes) {
    extract_log(bytes);
    remove_setpgid_warnings(bytes);
    recent_ += bytes;
    has_lost_host |= recent_.find("PRTE has lost communication with a remote daemon") != std::string::npos;
    if (const auto status = between(recent_, name_ + "@1" + mpirun_keys::ends_with_status, '\n');
        status && !abort_status)
        abort_status = number_between(*status, 1, UINT8_MAX);
    if (const auto signal = number_between(between(recent_, "exited on\nsignal ", ' ').value_or(""), 1, INT8_MAX))
        first_failure_status = 128 + *signal;
    constexpr std::size_t longest_pattern = 64;
    recent_.erase(0, recent_.size() - std::min(recent_.size(), longest_pattern));
}

/// A line is "[a:00034] [prterun-a-34@0,0] errmgr:dvm: for proc [prterun-a-34@1,3] state ABORTED BY SIGNAL". It may
/// follow a line that a rank has not finished, and a daemon's has another number after the comma.
void PrterunLog::extract_log(std::string& bytes) {
    const std::string mark = name_ + "@0,";
    for (std::size_t middle = 0; (middle = bytes.find(mark, middle)) != std::string::npos;) {
        const std::size_t start = bytes.rfind('[', bytes.rfind("] [", middle));
        const std::size_t end = bytes.find('\n', middle);
        const std::string_view entry = between(std::string_view(bytes).substr(middle), "] ", '\n').value_or("");
        if (start > middle || !(entry.starts_with("errmgr") || entry.starts_with("Comm failure"))) {
            middle = end;
            continue;
        }
        read_log_entry(entry);
        bytes.erase(start, end + 1 - start);
        middle = start;
    }
}

void PrterunLog::read_log_entry(std::string_view entry) {
    daemons_have_exited |= entry.ends_with("all routes and children gone - ordering exit");
    if (!entry.starts_with("errmgr:dvm: "))
        return;
    daemons_are_exiting |= between(entry, name_ + "@0,", ']') && entry.ends_with("] state COMMUNICATION FAILURE");
    const std::optional<std::string_view> rank = between(entry, name_ + "@1,", ']');
    for (const auto& [state, meaning] : failures) {
        if (rank && entry.ends_with(state) && first_failure.empty()) {
            failed_rank_ = *rank;
            first_failure = fmt::format("rank {}: {}", *rank, meaning);
        }
    }
    if (rank == failed_rank_ && entry.find("] exited with non-zero status ") != std::string_view::npos)
        first_failure_status = number_between(entry.substr(entry.rfind(' ') + 1), 1, UINT8_MAX);
}

} // namespace cohort::tools
