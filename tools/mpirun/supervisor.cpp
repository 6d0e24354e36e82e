#include "mpirun/supervisor.hpp"

#include "base/write_all.hpp"
#include "common/cpu_quota.hpp"
#include "mpirun/deadlock.hpp"
#include "mpirun/executable.hpp"
#include "mpirun/front.hpp"
#include "mpirun/hang_report.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/outcome.hpp"
#include "mpirun/output.hpp"
#include "mpirun/placement.hpp"
#include "mpirun/processes.hpp"
#include "mpirun/server.hpp"

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <thread>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>

namespace cohort::tools {
namespace {

using namespace std::chrono_literals;

// After a failure the other ranks get a moment to fail alike, or to finish saying why. Then they get SIGTERM, and
// then SIGKILL, all within a second.
constexpr auto quiet_period = 200ms;
constexpr auto longest_gathering = 500ms;
constexpr auto time_to_die = 200ms;
/// A program that the user interrupts may have a handler that saves its work.
constexpr auto time_to_die_on_request = 1s;
/// How long the output of a successful job may stay open in the hands of a rank's child.
constexpr auto time_for_stragglers = 1s;

/// Long enough for a waiting rank to look at its inbox several times. A deadlock shows at the second visit.
constexpr auto time_between_visits = 1s;

constexpr int deadlock_status = 123;
constexpr int timeout_status = 124;          // As timeout(1) has it.
constexpr int most_local_ranks = UINT16_MAX; // PMIx's limit

/// What the supervisor gets when the process that the user started is gone.
constexpr int abandonment_signal = SIGPWR;

sigset_t watched_signals() {
    sigset_t signals = job_signals();
    sigaddset(&signals, abandonment_signal);
    return signals;
}

/// The job on this machine, with nothing left to decide.
struct Plan {
    explicit Plan(Job request) : job(std::move(request)) {
        for (const Program& program : job.programs)
            executables.push_back(find_executable(program));

        const int usable_cpus = std::min(hwloc_bitmap_weight(machine.cpus()), cpu_quota().value_or(INT_MAX));
        if (Program& only = job.programs.front(); only.ranks == 0)
            only.ranks = only.hosts.empty() || job.mapping.ranks_per_part != 0 || job.mapping.ranks_per_host != 0
                             ? natural_size(machine, job.mapping, usable_cpus)
                             : total_slots(only.hosts);
        if (job.size() > most_local_ranks)
            fail(MPI_ERR_ARG, "{} ranks are too many for one machine, where the limit is {}", job.size(),
                 most_local_ranks);
        is_crowded = job.size() > usable_cpus;
        bindings = place_ranks(machine, job.mapping, job.size(), usable_cpus);
    }

    void report_bindings() const {
        if (bindings.empty())
            warn("no rank is bound; all may use CPUs {}", to_text(machine.cpus()));
        for (int rank = 0; const CpuSet& cpus : bindings)
            warn("rank {} is bound to CPUs {}", rank++, to_text(cpus.get()));
    }

    /// A topology that hwloc was told to make up has no CPUs to bind to.
    hwloc_const_cpuset_t cpus_of(int rank) const {
        return bindings.empty() || !hwloc_topology_is_thissystem(machine.topology()) ? nullptr : bindings[rank].get();
    }

    Job job;
    Machine machine;
    Environment environment = inherited_environment();
    std::vector<std::string> executables;
    std::vector<CpuSet> bindings;
    bool is_crowded = false;
};

/// The event loop. It sleeps until a signal comes, PMIx or the output thread has news, or a deadline passes.
class Supervisor {
public:
    Supervisor(const Plan& plan, const Inheritance& inheritance, const sigset_t& signals)
        : plan_(plan), signals_(opened(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "watch for signals")),
          server_(plan.job, plan.machine, plan.is_crowded, board_memory_.address()), output_(plan.job),
          processes_(inheritance), outcome_(plan.job.size()) {}

    int run() {
        if (plan_.job.timeout_seconds != 0)
            timeout_ = Clock::now() + std::chrono::seconds(plan_.job.timeout_seconds);
        start_ranks();
        output_.start();

        Time next_visit = Clock::now() + time_between_visits;
        while (!processes_.running().empty() && !outcome_.must_end()) {
            if (handle_events(std::min(timeout_, next_visit)))
                continue;
            if (Clock::now() >= timeout_)
                time_out();
            else
                look_for_deadlock();
            next_visit = Clock::now() + time_between_visits;
        }
        if (outcome_.must_end()) {
            gather_failures();
            end_ranks();
        }
        drain_output();
        return report();
    }

private:
    void start_ranks() {
        const Descriptor nothing = opened(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null");
        int rank = 0;
        for (auto executable = plan_.executables.begin(); const Program& program : plan_.job.programs) {
            Environment shared = program.environment;
            if (!program.directory.empty())
                shared.emplace("PWD", std::filesystem::canonical(program.directory));
            shared.insert(plan_.environment.begin(), plan_.environment.end());

            for (const int end = rank + program.ranks; rank < end; ++rank) {
                // A large job takes seconds to start, which is too long to go on with after a failure or Ctrl-C.
                if ((rank + 1) % 64 == 0)
                    record_events();
                if (outcome_.must_end())
                    return;
                Environment environment = server_.contact(rank);
                environment.insert(shared.begin(), shared.end());
                const Descriptor output = output_.connect(rank, STDOUT_FILENO);
                const Descriptor errors = output_.connect(rank, STDERR_FILENO);
                // Rank 0 reads mpirun's own standard input, so nothing is copied, or read that it did not ask for.
                const int input = rank == 0 ? STDIN_FILENO : nothing.get();
                processes_.start(
                    rank,
                    {*executable, program, environment, {input, output.get(), errors.get()}, plan_.cpus_of(rank)});
            }
            ++executable;
        }
    }

    /// Waits for something to happen and records it. Returns false if the deadline had passed already.
    bool handle_events(Time deadline) {
        if (Clock::now() >= deadline)
            return false;
        std::array sources{pollfd{signals_.get(), POLLIN, 0}, pollfd{server_.descriptor(), POLLIN, 0},
                           pollfd{output_.news().descriptor(), POLLIN, 0}};
        wait_for(sources, deadline);
        record_events();
        return true;
    }

    void record_events() {
        // An exit is judged last: after a Ctrl-C that caused it, and after all that the rank told PMIx before it.
        std::vector<Processes::Exit> exits;
        while (const std::optional<pid_t> earliest = handle_signals())
            std::ranges::copy(processes_.reap(*earliest), std::back_inserter(exits));
        for (const RankEvent& event : server_.take_events())
            outcome_.record(event);
        for (const Processes::Exit& exit : exits) {
            if (board_[exit.rank].finalized) // One that leaves through _exit or exec has not told PMIx.
                outcome_.record({RankEvent::Kind::Finalized, exit.rank});
            outcome_.record_exit(exit.rank, exit.wait_status);
            exited_[exit.rank] = true;
            board_[exit.rank].has_exited = true;
            board_.any_has_exited = true;
        }
        output_.news().silence();
        check_output();
    }

    /// Returns the first child to have changed its state, if any has.
    std::optional<pid_t> handle_signals() {
        std::optional<pid_t> earliest;
        for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) > 0;) {
            const int number = static_cast<int>(signal.ssi_signo);
            if (number == SIGCHLD)
                earliest = earliest.value_or(signal.ssi_pid);
            else if (number == SIGUSR1 || number == SIGUSR2)
                processes_.signal_ranks(number);
            else if (number == SIGQUIT)
                print_activities();
            else if (number != SIGPIPE)
                interrupt(number, /*has_reached_ranks=*/signal.ssi_code == SI_KERNEL);
        }
        return earliest;
    }

    void interrupt(int signal, bool has_reached_ranks) {
        if (kill_time_ != never)
            return;
        const bool is_abandoned = signal == abandonment_signal;
        outcome_.record_failure(128 + signal, is_abandoned ? "" : "the job was ended by " + signal_name(signal));
        outcome_.ignore_exits();
        if (!has_reached_ranks)
            processes_.signal_ranks(is_abandoned ? SIGKILL : signal);
        kill_time_ = Clock::now() + time_to_die_on_request;
    }

    void time_out() {
        outcome_.record_failure(timeout_status,
                                fmt::format("the job was ended by its time limit of {} s", plan_.job.timeout_seconds),
                                uses_mpi() ? describe_job(board_, exited_) : std::vector<std::string>());
        outcome_.ignore_exits();
    }

    bool uses_mpi() const {
        for (int rank = 0; rank < plan_.job.size(); ++rank)
            if (board_[rank].process != 0)
                return true;
        return false;
    }

    void look_for_deadlock() {
        const std::set<int> ranks = detector_.visit(exited_);
        if (ranks.empty())
            return;
        outcome_.record_failure(deadlock_status, fmt::format("deadlock: {} can never go on", describe_ranks(ranks)),
                                describe_job(board_, exited_));
        outcome_.ignore_exits();
    }

    /// On a thread of its own, since standard error may block and this loop must not.
    void print_activities() const {
        std::string text = "cohort: what the ranks are doing:\n";
        for (const std::string& line : describe_job(board_, exited_))
            text += fmt::format("cohort: {}\n", line);
        std::thread([text] { write_all(STDERR_FILENO, text); }).detach();
    }

    /// A reader that has seen enough, such as head, is no cause for a message.
    void check_output() {
        if (const int error = output_.write_error(); error == EPIPE)
            outcome_.record_failure(128 + SIGPIPE, "");
        else if (error != 0)
            outcome_.record_failure(1, fmt::format("cannot write the job's output: {}", std::strerror(error)));
    }

    void gather_failures() {
        const Time latest = Clock::now() + longest_gathering;
        Time quiet = never;
        int failed = 0;
        do {
            if (std::exchange(failed, outcome_.failed_ranks()) != outcome_.failed_ranks())
                quiet = Clock::now() + quiet_period;
        } while (failed != 0 && !outcome_.is_settled() && kill_time_ == never &&
                 handle_events(std::min(quiet, latest)));
    }

    void end_ranks() {
        outcome_.ignore_exits();
        if (kill_time_ == never)
            processes_.signal_ranks(SIGTERM);
        const Time deadline = kill_time_ == never ? Clock::now() + time_to_die : kill_time_;
        while (!processes_.running().empty() && handle_events(deadline)) {
        }
        processes_.kill_all();
    }

    /// However slow the reader is, it gets everything, unless the user has asked mpirun to stop.
    void drain_output() {
        output_.finish(Clock::now() + (outcome_.must_end() ? 0s : time_for_stragglers));
        while (!output_.is_done() && handle_events(kill_time_ == never ? never : kill_time_ + time_for_stragglers)) {
        }
        check_output();
        if (outcome_.must_end())
            processes_.kill_all();
    }

    int report() const {
        if (!output_.is_done())
            return outcome_.status();
        // Standard error may block too, and nobody reads the signals any more.
        sigset_t ending = watched_signals();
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

    const Plan& plan_;
    Descriptor signals_;
    shm::Memory board_memory_ = shm::Memory::create(Board::bytes_for(plan_.job.size()));
    Board& board_ = *reinterpret_cast<Board*>(board_memory_.data());
    DeadlockDetector detector_{board_, plan_.job.size()};
    std::vector<bool> exited_ = std::vector<bool>(plan_.job.size());
    Server server_;
    Output output_;
    Processes processes_;
    Outcome outcome_;
    Time timeout_ = never;
    Time kill_time_ = never; ///< Set when the user interrupts the job.
};

} // namespace

int run_here(Job job) {
    const Inheritance inheritance;
    const Plan plan(std::move(job));
    reserve_descriptors(inheritance, plan.job.size());
    if (plan.job.report_bindings)
        plan.report_bindings();

    const sigset_t signals = watched_signals();
    if (const std::optional<pid_t> supervisor = fork_behind_front(signals, abandonment_signal))
        _exit(stand_in_for(*supervisor, signals));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return Supervisor(plan, inheritance, signals).run();
}

} // namespace cohort::tools
