#include "mpirun/supervisor.hpp"

#include "base/write_all.hpp"
#include "mpirun/signal_relay.hpp"

#include <cstdio>
#include <cstring>

#include <sys/prctl.h>
#include <sys/signalfd.h>

namespace cohort::tools {
namespace {

using namespace std::chrono_literals;

// After a failure the other ranks get a moment to fail too, or to finish their messages. Then they get SIGTERM, and
// then SIGKILL, all within a second.
constexpr auto quiet_period = 200ms;
constexpr auto max_failure_wait = 500ms;
constexpr auto kill_delay = 200ms;
/// A program that the user interrupts may have a handler that writes a checkpoint. Batch systems wait as long.
constexpr auto grace_period = 30s;
/// How long the reader has to take the rest of the output, once the user has asked mpirun to stop.
constexpr auto drain_timeout = 2s;

/// Long enough for a waiting rank to poll its transports several times. A deadlock shows at the second check.
constexpr auto deadlock_check_interval = 1s;

constexpr int deadlock_status = 123;
constexpr int timeout_status = 124; // As timeout(1) has it.

sigset_t ending_signals() {
    sigset_t signals = job_signals();
    sigaddset(&signals, parent_death_signal);
    return signals;
}

/// A signal that asks for the job's end.
struct Interruption {
    Time time;
    bool is_relayed; ///< By mpirun's parent process (signal_relay.hpp).

    /// One request can arrive several times. timeout(1) signals its child and then the process group, and a signal to
    /// the group comes both directly and through mpirun's parent process, which a busy machine may delay.
    bool repeats(const Interruption& first) const {
        return time - first.time < (is_relayed == first.is_relayed ? 100ms : 1s);
    }
};

/// The event loop. It sleeps until a signal comes, the ranks or the output thread have events, or a deadline passes.
class Supervisor {
public:
    Supervisor(const Job& job, const sigset_t& signals, const RanksFactory& make_ranks)
        : job_(job), signals_(opened(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "watch for signals")),
          output_(job, size_of_terminal()), outcome_(job.size()), ranks_(make_ranks(output_, outcome_)) {}

    int run() {
        if (job_.timeout_seconds != 0)
            timeout_ = Clock::now() + std::chrono::seconds(job_.timeout_seconds);
        ranks_->start([&] {
            record_events();
            return !outcome_.must_end();
        });
        output_.start();

        Time next_check = Clock::now() + deadlock_check_interval;
        while (ranks_->are_running() && !outcome_.must_end()) {
            if (handle_events(std::min(timeout_, next_check)))
                continue;
            if (Clock::now() >= timeout_)
                time_out();
            else
                check_for_deadlock();
            next_check = Clock::now() + deadlock_check_interval;
        }
        if (outcome_.must_end()) {
            gather_failures();
            end_ranks();
        }
        drain_output();
        return report();
    }

private:
    /// Waits for something to happen and records it. Returns false if the deadline had passed already.
    bool handle_events(Time deadline) {
        if (Clock::now() >= deadline)
            return false;
        std::array sources{pollfd{signals_.get(), POLLIN, 0}, pollfd{ranks_->descriptor(), POLLIN, 0},
                           pollfd{output_.notifier().descriptor(), POLLIN, 0}};
        wait_for(sources, std::min(deadline, ranks_deadline_));
        record_events();
        return true;
    }

    void record_events() {
        // Signals come first, so that an exit is recorded after the Ctrl-C that caused it.
        while (const std::optional<pid_t> earliest = handle_signals())
            ranks_->reap(*earliest);
        ranks_deadline_ = ranks_->record_events();
        output_.notifier().clear();
        check_output();
    }

    /// Returns the first child to have changed its state, if any has.
    std::optional<pid_t> handle_signals() {
        std::optional<pid_t> earliest;
        for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) > 0;) {
            switch (const int number = static_cast<int>(signal.ssi_signo)) {
            case SIGCHLD: earliest = earliest.value_or(signal.ssi_pid); break;
            case SIGQUIT: print_hang_report(); break;
            case SIGPIPE: break;
            case SIGINT:
            case SIGTERM:
            case SIGHUP:
            case parent_death_signal: interrupt(number, signal); break;
            default: ranks_->signal(number);
            }
        }
        return earliest;
    }

    void interrupt(int number, const signalfd_siginfo& signal) {
        const bool parent_has_died = number == parent_death_signal;
        const Interruption request{Clock::now(), static_cast<pid_t>(signal.ssi_pid) == getppid()};
        if (interruption_) {
            if (parent_has_died || !request.repeats(*interruption_))
                kill_time_ = request.time;
            return;
        }
        interruption_ = request;
        if (!outcome_.must_end() && !parent_has_died) {
            kill_time_ = std::min(timeout_, request.time + grace_period);
            ranks_->interrupt(number, /*is_from_terminal=*/signal.ssi_code == SI_KERNEL);
        } else {
            kill_time_ = std::min(kill_time_, request.time + kill_delay);
        }
        outcome_.record_failure(128 + number, parent_has_died ? "" : "the job was ended by " + signal_name(number));
        outcome_.ignore_exits();
    }

    void time_out() {
        outcome_.record_failure(timeout_status,
                                fmt::format("the job was ended by its time limit of {} s", job_.timeout_seconds),
                                ranks_->use_mpi() ? ranks_->describe() : std::vector<std::string>());
        outcome_.ignore_exits();
    }

    void check_for_deadlock() {
        const std::set<int> ranks = ranks_->find_deadlock();
        if (ranks.empty())
            return;
        outcome_.record_failure(deadlock_status, fmt::format("deadlock: {} can never go on", describe_ranks(ranks)),
                                ranks_->describe());
        outcome_.ignore_exits();
    }

    /// On a thread of its own, since standard error may block and this loop must not.
    void print_hang_report() const {
        std::string text = "cohort: what the ranks are doing:\n";
        for (const std::string& line : ranks_->describe())
            text += fmt::format("cohort: {}\n", line);
        run_detached("a thread for the report", [text] { write_all(STDERR_FILENO, text); });
    }

    /// A write error ends the job. EPIPE, as from `| head`, does so with no message.
    void check_output() {
        if (const int error = output_.write_error(); error == EPIPE)
            outcome_.record_failure(128 + SIGPIPE, "");
        else if (error != 0)
            outcome_.record_failure(1, fmt::format("cannot write the job's output: {}", std::strerror(error)));
    }

    void gather_failures() {
        const Time latest = Clock::now() + max_failure_wait;
        Time quiet = never;
        int failed = 0;
        do {
            if (std::exchange(failed, outcome_.failed_ranks()) != outcome_.failed_ranks())
                quiet = Clock::now() + quiet_period;
        } while (failed != 0 && !outcome_.is_settled() && !interruption_ && handle_events(std::min(quiet, latest)));
    }

    void end_ranks() {
        outcome_.ignore_exits();
        if (!interruption_) {
            ranks_->signal(SIGTERM);
            kill_time_ = Clock::now() + kill_delay;
        }
        while (ranks_->are_running() && handle_events(kill_time_))
            if (outcome_.has_late_failure())
                kill_time_ = std::min(kill_time_, Clock::now() + kill_delay);
        ranks_->kill_all();
    }

    /// However slow the reader is, it gets everything, unless the user has asked mpirun to stop.
    void drain_output() {
        const Time start = Clock::now();
        const auto deadline = [&] {
            return interruption_ ? std::max(start, interruption_->time) + drain_timeout : never;
        };
        record_events();
        while (!ranks_->have_delivered_output() && handle_events(deadline())) {
        }
        output_.finish(Clock::now() + (outcome_.must_end() ? 0s : output_linger_time));
        const Time earliest_end = Clock::now() + kill_delay; // The deadline may have passed already.
        while (!output_.is_done() && handle_events(std::max(earliest_end, deadline()))) {
        }
        check_output();
        if (outcome_.must_end())
            ranks_->kill_all();
    }

    int report() const {
        if (!output_.is_done())
            return outcome_.status();
        // Standard error may block too, and nobody reads the signals any more.
        sigset_t ending = ending_signals();
        sigdelset(&ending, SIGPIPE);
        sigdelset(&ending, SIGQUIT);
        const std::vector<std::string> lines = outcome_.report();
        pollfd room{STDERR_FILENO, POLLOUT, 0};
        if (poll(&room, 1, 0) == 0)
            pthread_sigmask(SIG_UNBLOCK, &ending, nullptr);

        if (!lines.empty() && output_.left_error_line_open())
            std::fputc('\n', stderr);
        for (const std::string& line : lines)
            warn("{}", line);
        return outcome_.status();
    }

    const Job& job_;
    Descriptor signals_;
    Output output_;
    Outcome outcome_;
    std::unique_ptr<Ranks> ranks_;
    Time ranks_deadline_ = never;
    Time timeout_ = never;
    Time kill_time_ = never;
    std::optional<Interruption> interruption_; ///< The first.
};

} // namespace

int supervise(const Job& job, std::initializer_list<int> extra_signals, const RanksFactory& make_ranks) {
    sigset_t signals = ending_signals();
    if (const std::optional<pid_t> supervisor = fork_with_signal_relay(signals, parent_death_signal))
        _exit(relay_until_exit(*supervisor, signals));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (const int signal : extra_signals)
        sigaddset(&signals, signal);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    return Supervisor(job, signals, make_ranks).run();
}

} // namespace cohort::tools
