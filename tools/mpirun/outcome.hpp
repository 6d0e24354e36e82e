/// Decides, from what the ranks did, whether the job must end, its status, and what to tell the user. It does no I/O.
///
/// The first failure decides the status. Ranks that fail in the same way share a line. In a job that
/// tolerates faults, the failure of a rank is only a casualty, unless it aborts the whole job.
#pragma once

#include "mpirun/casualties.hpp"
#include "mpirun/server.hpp"

#include <set>

namespace cohort::tools {

/// "rank 3" or "ranks 0-2,7"
std::string describe_ranks(const std::set<int>& ranks);

/// "SIGSEGV"
std::string signal_name(int signal);

class Outcome {
public:
    /// `size` may be 0 if another launcher decides it.
    explicit Outcome(int size, bool tolerates_faults = false)
        : casualties(tolerates_faults ? std::optional<Casualties>(std::in_place) : std::nullopt), ranks_(size) {}

    void record(const RankEvent& event);
    void record_exit(int number, int wait_status);
    /// In a job that tolerates faults: nothing more will be heard of that rank.
    void record_loss(int number, const std::string& cause);

    /// A reason to end the job that no single rank caused. It may come without a message, or with further lines.
    void record_failure(int status, const std::string& message, std::vector<std::string> details = {});

    /// A spawned job has ended. Its failure can decide the status, but does not end this job.
    void record_spawned_job(int status, const std::string& message);

    /// From now on mpirun is ending the ranks, so their exit statuses are not failures.
    void ignore_exits() { ignores_exits_ = true; }

    /// Whether a rank has aborted or crashed since `ignore_exits`, so that the others may be blocked on it for ever.
    bool has_late_failure() const { return has_late_failure_; }

    bool must_end() const { return must_end_; }
    /// Whether every rank has exited or aborted, so that there is nothing more to learn.
    bool is_settled() const;
    /// Grows with every rank that fails.
    int failed_ranks() const { return failed_ranks_; }

    int status() const;
    /// Whether all ranks have failed in a job that tolerates faults, and those of the jobs that it has spawned too.
    bool has_no_survivor() const { return failures_.empty() && casualties && !casualties->has_survivor(); }
    std::vector<std::string> report() const;
    /// How each rank has ended, with a line for each way.
    std::vector<std::string> list_statuses() const;

    std::optional<Casualties> casualties; ///< If the job tolerates faults.

private:
    struct Rank {
        bool connected = false;
        bool finalized = false;
        bool aborted = false;
        bool exited = false;
        int wait_status = 0;
    };

    struct Failure {
        int status;
        std::string message;
        std::set<int> ranks;
    };

    Rank& rank_at(int number);
    void record_rank_failure(int rank, int status, const std::string& message, bool may_add_line);
    void record_death(int rank, int status, const std::string& message, bool may_add_line);
    void check_for_waits_on_absent_ranks();

    std::vector<Rank> ranks_;
    std::vector<Failure> failures_;
    std::vector<std::string> details_; ///< From `record_failure`. They come last in the report.
    std::set<int> absent_;             ///< Ranks that exited with 0 and never connected to PMIx.
    std::map<int, int> awaited_;       ///< Maps an awaited rank, or `everyone`, to one rank that waits for it.
    int failed_ranks_ = 0;
    bool must_end_ = false;
    bool ignores_exits_ = false;
    bool has_late_failure_ = false;
};

} // namespace cohort::tools
