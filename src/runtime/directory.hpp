/// How processes find each other: each publishes a card with its addresses, and looks up another's on first contact.
///
/// Nothing here waits for another process. PMIx answers on a thread of its own, which touches only the question asked.
#pragma once

#include "base/clock.hpp"
#include "base/types.hpp"

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cohort {

/// `wake` is called, on PMIx's thread and without the lock, whenever an answer to a question below has arrived.
void publish_card(std::string_view card, void (*wake)());

/// Something asked of the launcher. It may be dropped unanswered.
class Question {
public:
    /// Poll at least this often, for the question to be repeated and for a long wait to be reported.
    static constexpr Nanoseconds poll_interval = 100 * millisecond;

    struct State;

protected:
    Question();

    std::shared_ptr<State> state_;
};

/// The card of another process, which may not have published it yet.
class CardLookup : Question {
public:
    /// Whether the card that a process has published, if any, is that of an earlier program. The lookup then waits.
    static inline bool (*is_outdated)(ProcessId process) = nullptr;

    explicit CardLookup(ProcessId process);
    /// Throws if the card is known to be published, but has not come within COHORT_NETWORK_TIMEOUT. Unless something
    /// `is_waiting` for the card, a process that is late is asked after only seldom.
    std::optional<std::string> poll(bool is_waiting = true);

private:
    void ask();
    void check_status();
    void count_delay();
    /// Tells our mpirun, once the wait has grown long, whom it is for: that process may have exited already.
    void report_long_wait();

    ProcessId process_;
    bool is_published_;
    Nanoseconds last_attempt_ = 0;
    int prompt_errors_ = 0; ///< In a row.
    Nanoseconds last_poll_ = now();
    Nanoseconds delay_ = 0;
    Nanoseconds report_time_ = now() + poll_interval;
};

/// Meets every process of the job. Afterwards a lookup on this host mostly succeeds on its first poll.
class JobFence : Question {
public:
    JobFence();
    bool poll();

private:
    bool must_collect_again_;
};

} // namespace cohort
