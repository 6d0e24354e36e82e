#include "mpirun/supervisor.hpp"

#include "base/text.hpp"
#include "base/write_all.hpp"
#include "mpirun/analysis.hpp"
#include "mpirun/parent.hpp"
#include "mpirun/signal_relay.hpp"
#include "mpirun/spawner.hpp"
#include "profile/report.hpp"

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

/// How long the mpirun of a spawned job has to clean up, on however many hosts.
constexpr auto spawned_job_exit_timeout = 10s;

/// Long enough for a waiting rank to poll its transports several times. A deadlock shows at the second check.
constexpr auto deadlock_check_interval = 1s;

/// Where faults are tolerated, the ranks' timers may still end their waits (comm/recovery.hpp).
constexpr int deadlock_findings_with_faults = 4;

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
    Supervisor(const Job& job, const InheritedState& inherited, const sigset_t& signals, const RanksFactory& make_ranks)
        : job_(job), signals_(opened(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "watch for signals")),
          output_(job, size_of_terminal()), outcome_(job.size(), job.tolerates_faults),
          spawner_(job, inherited, output_, outcome_), ranks_(make_ranks(output_, outcome_)) {}

    int run() {
        if (job_.timeout_seconds != 0)
            timeout_ = Clock::now() + std::chrono::seconds(job_.timeout_seconds);
        ranks_->start([&] {
            record_events();
            return !outcome_.must_end();
        });
        output_.start();

        Time next_check = Clock::now() + deadlock_check_interval;
        while ((ranks_->are_running() || spawner_.has_jobs()) && !outcome_.must_end()) {
            if (handle_events(std::min(timeout_, next_check)))
                continue;
            if (Clock::now() >= timeout_)
                time_out();
            else if (ranks_->are_running())
                check_for_deadlock();
            next_check = Clock::now() + deadlock_check_interval;
        }
        if (outcome_.must_end()) {
            gather_failures();
            end_ranks();
            end_spawned_jobs();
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
                           pollfd{output_.notifier().descriptor(), POLLIN, 0}, pollfd{spawner_.descriptor(), POLLIN, 0},
                           pollfd{job_.parent ? job_.parent->descriptor() : -1, POLLIN, 0}};
        wait_for(sources, std::min(deadline, ranks_deadline_));
        record_events();
        return true;
    }

    void record_events() {
        // Signals come first, so that an exit is recorded after the Ctrl-C that caused it.
        while (const std::optional<pid_t> earliest = handle_signals()) {
            ranks_->reap(*earliest);
            spawner_.reap();
        }
        do
            ranks_deadline_ = ranks_->record_events();
        while (outcome_.casualties && handle_casualties(*outcome_.casualties));
        spawner_.record_events();
        check_parent();
        output_.notifier().clear();
        check_output();
    }

    /// The ranks are told first, since they are waiting. Returns whether they had anything to be told.
    bool handle_casualties(Casualties& casualties) {
        const std::vector<EndNotice> notices = casualties.take_notices();
        if (!notices.empty())
            ranks_->announce(notices);
        for (const int rank : casualties.take_ranks_to_kill())
            ranks_->kill_rank(rank);
        for (const Ranks::Vacancy& vacancy : ranks_->take_vacancies())
            spawner_.note_vacancy(vacancy);
        if (const std::vector<std::string> lines = casualties.take_report(); !lines.empty())
            write_all(output_.connect_launcher(STDERR_FILENO).get(), as_message(lines));
        return !notices.empty();
    }

    /// Returns the first child to have changed its state, if any has.
    std::optional<pid_t> handle_signals() {
        std::optional<pid_t> earliest;
        for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) > 0;) {
            switch (const int number = static_cast<int>(signal.ssi_signo)) {
            case SIGCHLD: earliest = earliest.value_or(signal.ssi_pid); break;
            case SIGQUIT:
                print_hang_report();
                if (signal.ssi_code != SI_KERNEL)
                    spawner_.signal(number);
                break;
            case SIGPIPE: break;
            case SIGINT:
            case SIGTERM:
            case SIGHUP:
            case parent_death_signal: interrupt(number, signal); break;
            case SIGUSR1:
            case SIGUSR2: spawner_.signal(number); [[fallthrough]];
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
        if (signal.ssi_code != SI_KERNEL) // A terminal's signal has reached them too.
            spawner_.signal(number);
        if (!outcome_.must_end() && !parent_has_died) {
            kill_time_ = std::min(timeout_, request.time + grace_period);
            ranks_->interrupt(number, /*is_from_terminal=*/signal.ssi_code == SI_KERNEL);
        } else {
            kill_time_ = std::min(kill_time_, request.time + kill_delay);
        }
        outcome_.record_failure(128 + number, parent_has_died || (job_.parent && job_.parent->is_supervised)
                                                  ? ""
                                                  : "the job was ended by " + signal_name(number));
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
        deadlock_findings_ = ranks.empty() ? 0 : deadlock_findings_ + 1;
        if (ranks.empty())
            return check_for_stall();
        if (job_.tolerates_faults && deadlock_findings_ < deadlock_findings_with_faults)
            return;
        std::vector<std::string> details = ranks_->describe();
        if (job_.analysis.checks)
            details.emplace_back(deadlock_under_check);
        outcome_.record_failure(deadlock_status, fmt::format("deadlock: {} can never go on", describe_ranks(ranks)),
                                std::move(details));
        outcome_.ignore_exits();
    }

    void check_for_stall() {
        const std::set<int> ranks = ranks_->stalled_ranks();
        if (ranks.empty() || std::exchange(has_reported_stall_, true))
            return;
        const std::string headline =
            fmt::format("possible deadlock: {} can go on only if a thread outside MPI acts; the job is left running",
                        describe_ranks(ranks));
        print_in_background(as_message({headline}) + as_message(ranks_->describe()));
    }

    /// On a thread of its own, since standard error may block and this loop must not.
    static void print_in_background(const std::string& text) {
        run_detached("a thread for the report", [text] { write_all(STDERR_FILENO, text); });
    }

    void print_hang_report() const {
        print_in_background(as_message({"what the ranks are doing:"}) + as_message(ranks_->describe()));
    }

    /// A spawned job ends with a parent that has not disconnected, unless it tolerates faults. The failure is the
    /// parent's.
    void check_parent() {
        if (!job_.parent)
            return;
        job_.parent->read_news();
        if (!job_.parent->is_lost() || outcome_.must_end() || (job_.tolerates_faults && job_.parent->has_connected()))
            return;
        outcome_.record_failure(
            0, job_.parent->is_supervised ? "" : "killed, since its parent has ended without finalizing MPI");
        outcome_.ignore_exits();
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
        do { // A failure may have been recorded along with the interruption.
            if (outcome_.has_late_failure())
                kill_time_ = std::min(kill_time_, Clock::now() + kill_delay);
        } while (ranks_->are_running() && handle_events(kill_time_));
        ranks_->kill_all();
    }

    /// Those that were connected to the ranks end by themselves. The others run on, unless all has to stop. Where
    /// faults are tolerated it has, since none would end by itself.
    void end_spawned_jobs() {
        const auto await_jobs = [&](const auto& deadline) {
            while (spawner_.has_jobs() && handle_events(deadline())) {
            }
        };
        const auto allow = [&](Clock::duration time) { await_jobs([end = Clock::now() + time] { return end; }); };
        const auto deadline = [&] {
            if (output_.write_error() != 0 || (job_.tolerates_faults && !interruption_))
                return Time();
            return interruption_ ? kill_time_ : timeout_;
        };
        await_jobs([&, end = Clock::now() + 2s] { return std::min(end, deadline()); });
        if (spawner_.has_jobs() && !interruption_ && Clock::now() < deadline())
            print_in_background(take_report() + as_message({"waiting for the spawned jobs that have disconnected"}));
        await_jobs(deadline);
        if (!interruption_) {
            spawner_.signal(SIGTERM);
            allow(kill_delay);
        }
        spawner_.signal(parent_death_signal);
        allow(spawned_job_exit_timeout);
        spawner_.signal(SIGKILL);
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

    /// Whether the parent has been told in place of the user, since the job has never come to be connected to it.
    bool has_failed_spawn() const {
        if (!job_.parent)
            return false;
        std::string reason = join(outcome_.report(), "; ");
        if (reason.empty() && outcome_.status() != 0)
            reason = fmt::format("their launcher has exited with status {}", outcome_.status());
        return job_.parent->fail_spawn(reason.empty()
                                           ? "the children have exited without calling MPI_Init"
                                           : "the children have failed before the end of MPI_Init: " + reason);
    }

    int report() {
        const bool tells_of_survivors = job_.tolerates_faults && job_.parent && job_.parent->is_supervised;
        if (has_failed_spawn())
            return tells_of_survivors ? Casualties::no_survivor_status : 0;
        profile::Report profile;
        if (job_.analysis.profiles)
            profile = profile::report_on(ranks_->take_profiles(), job_.size(), job_.analysis.directory);
        int status = outcome_.status() == 0 && profile.has_failed ? 1 : outcome_.status();
        const bool leaves_status_to_parent = job_.parent && outcome_.has_no_survivor();
        if (job_.parent)
            job_.parent->send_status(leaves_status_to_parent ? 0 : status);
        if (tells_of_survivors && (leaves_status_to_parent || status == Casualties::no_survivor_status))
            status = leaves_status_to_parent ? Casualties::no_survivor_status : 1;
        if (!output_.is_done())
            return status;
        // Standard error may block too, and nobody reads the signals any more.
        sigset_t ending = ending_signals();
        sigdelset(&ending, SIGPIPE);
        sigdelset(&ending, SIGQUIT);
        pollfd room{STDERR_FILENO, POLLOUT, 0};
        if (poll(&room, 1, 0) == 0)
            pthread_sigmask(SIG_UNBLOCK, &ending, nullptr);

        if (!has_reported_ && !(outcome_.report().empty() && profile.lines.empty()) && output_.left_error_line_open())
            std::fputc('\n', stderr);
        write_all(STDERR_FILENO, take_report());
        if (job_.report_statuses)
            write_all(STDERR_FILENO, as_message(outcome_.list_statuses()));
        write_all(STDERR_FILENO, as_message(profile.lines));
        return status;
    }

    /// Empty after the first time.
    std::string take_report() { return std::exchange(has_reported_, true) ? "" : as_message(outcome_.report()); }

    std::string as_message(const std::vector<std::string>& lines) const {
        std::string text;
        for (const std::string& line : lines)
            text += fmt::format("cohort: {}{}\n", job_.parent ? fmt::format("spawned job {}: ", job_.label) : "", line);
        return text;
    }

    const Job& job_;
    Descriptor signals_;
    Output output_;
    Outcome outcome_;
    Spawner spawner_;
    std::unique_ptr<Ranks> ranks_;
    Time ranks_deadline_ = never;
    Time timeout_ = never;
    Time kill_time_ = never;
    std::optional<Interruption> interruption_; ///< The first.
    int deadlock_findings_ = 0;                ///< In a row.
    bool has_reported_ = false;
    bool has_reported_stall_ = false;
};

} // namespace

int supervise(const Job& job, const InheritedState& inherited, std::initializer_list<int> extra_signals,
              const RanksFactory& make_ranks) {
    sigset_t signals = ending_signals();
    if (job.parent) // No user can kill it by mistake for the whole, and it has inherited no children.
        std::signal(SIGCHLD, SIG_DFL);
    else if (const std::optional<pid_t> supervisor = fork_with_signal_relay(signals, parent_death_signal))
        _exit(relay_until_exit(*supervisor, signals));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (const int signal : extra_signals)
        sigaddset(&signals, signal);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    return Supervisor(job, inherited, signals, make_ranks).run();
}

} // namespace cohort::tools
