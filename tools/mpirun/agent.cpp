#include "mpirun/agent.hpp"

#include "base/fields.hpp"
#include "base/host_name.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "common/command.hpp"
#include "control/agent.hpp"
#include "control/mpirun_keys.hpp"
#include "ipc/abstract_socket.hpp"
#include "ipc/segment.hpp"
#include "ipc/socket_message.hpp"
#include "mpirun/agent_binding.hpp"
#include "mpirun/agent_protocol.hpp"
#include "mpirun/agent_reports.hpp"
#include "mpirun/executable.hpp"
#include "mpirun/failure_log_writer.hpp"
#include "mpirun/input.hpp"
#include "mpirun/output.hpp"
#include "mpirun/processes.hpp"
#include "mpirun/rank_records.hpp"
#include "mpirun/signal_relay.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

namespace cohort::tools {
namespace {

using Kind = Message::Kind;

/// The name under which a loader variable is forwarded, until the agent restores it for the rank.
std::string for_rank(std::string_view name) {
    return fmt::format("MPIRUN_RANK_{}", name);
}

Message event_message(RankEventKind kind, int number, const std::string& text) {
    return {Kind::Event, number, static_cast<char>(kind) + text};
}

/// The socket on which the rank's library reports its events (control/agent.hpp).
class RankSocket {
public:
    RankSocket() {
        constexpr int on = 1;
        if (!socket_ || setsockopt(socket_.get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0)
            fail_system("open a socket for the rank");
    }

    const std::string& name() const { return name_; }
    int descriptor() const { return socket_.get(); }

    /// Any user can send to an abstract socket, so datagrams from other users are dropped.
    std::optional<Message> receive() {
        for (;;) {
            RankDatagram datagram{};
            SocketMessage message(&datagram, sizeof datagram - 1);
            if (!message.receive(socket_.get(), MSG_DONTWAIT))
                return std::nullopt;
            if (!message.sender || message.sender->uid != getuid())
                continue;
            if (message.descriptor)
                pmix_connection_ = std::move(message.descriptor);
            return event_message(datagram.kind, datagram.number, datagram.message.data());
        }
    }

private:
    std::string name_ = fmt::format("cohort.agent.{:016x}", random_bits());
    Descriptor socket_ = abstract_socket(SOCK_DGRAM, bind, name_);
    Descriptor pmix_connection_; ///< The rank's socket to its PMIx server, held open until after the rank exits.
};

Job job_of(std::span<const std::string> command, const AgentSettings& settings) {
    Job job;
    job.programs.emplace_back().command.assign(command.begin(), command.end());
    job.programs.front().path = settings.path;
    job.programs.front().umask = settings.umask;
    job.style.merges_errors = settings.merges_errors;
    job.style.copies_files = settings.copies_files;
    job.output_pattern = settings.output_pattern;
    job.error_pattern = settings.error_pattern;
    return job;
}

/// Slurm tells each task its position.
Position position_in_step(int rank) {
    const auto neighbours = static_cast<int>(split_at(variable("SLURM_GTIDS"), ",").size());
    return {rank, number_between(variable("SLURM_STEP_NUM_TASKS"), 1, most_ranks),
            number_between(variable("SLURM_LOCALID"), 0, most_ranks - 1),
            neighbours == 0 ? std::nullopt : std::optional(neighbours)};
}

/// Runs one rank. The agent's own standard output and error are the connections to mpirun.
class Agent {
public:
    Agent(int rank, std::span<const std::string> command, AgentSettings settings, Connection& mpirun,
          const InheritedState& inherited, const sigset_t& signals)
        : rank_(rank), settings_(std::move(settings)), job_(job_of(command, settings_)), mpirun_(mpirun),
          signals_(opened(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "watch for signals")),
          output_(job_, settings_.terminal), processes_(inherited) {
        if (settings_.host_timeout)
            failure_log_.emplace(wait_states_, 1, settings_.position.size.value_or(most_ranks));
    }

    /// `input` may be empty. Returns the agent's status, or nothing if it has lost its control connection.
    std::optional<int> run(Descriptor input) {
        try {
            start_rank(std::move(input));
        } catch (const Error& error) {
            mpirun_.send(event_message(RankEventKind::Aborted, status_of(error), error.message));
            wait_status_ = 0;
        }
        output_.start();
        output_.finish_when_closed();

        // mpirun closes a stream when it has read all of it. The agent stays until then, or the launcher would exit.
        std::array sources{pollfd{signals_.get(), POLLIN, 0},       pollfd{mpirun_.descriptor(), POLLIN, 0},
                           pollfd{socket_.descriptor(), POLLIN, 0}, pollfd{output_.notifier().descriptor(), POLLIN, 0},
                           pollfd{STDOUT_FILENO, POLLIN, 0},        pollfd{STDERR_FILENO, POLLIN, 0}};
        const std::span streams = std::span(sources).last<2>();
        for (;; wait_for(sources, never)) {
            handle_signals();
            while (const std::optional<Message> command = mpirun_.receive())
                handle_command(*command);
            if (launcher_has_died_ || mpirun_.has_ended()) {
                if (is_exiting_)
                    return status_;
                processes_.kill_all();
                send_profile();
                return launcher_has_died_ ? std::optional(status_) : std::nullopt;
            }
            report();
            output_.notifier().clear();
            for (pollfd& stream : streams) {
                if (stream.fd >= 0 && output_.is_done())
                    shutdown(stream.fd, SHUT_WR);
                if (stream.revents == 0)
                    continue;
                stream.fd = -1;
                if (!output_.is_done() || output_.write_error() != 0 || (stream.revents & POLLERR) != 0)
                    mpirun_.send(
                        event_message(RankEventKind::Aborted, 1, "lost the connection that carries its output"));
            }
            if (!is_exiting_ || std::ranges::count(streams, -1, &pollfd::fd) != std::ssize(streams))
                continue;
            if (status_ != 0)
                return status_;
            shutdown(mpirun_.descriptor(), SHUT_WR); // mpirun closes its end once every agent has done this.
        }
    }

private:
    void start_rank(Descriptor input) {
        const Program& program = job_.programs.front();
        const std::string executable = find_executable(program);
        const CpuSet cpus = bind_in_agent(settings_, program.command.front());
        create_output_directory(settings_.output_directory);

        Environment environment = to_environment(environ);
        environment.merge(settings_.environment);
        for (const std::string& name : settings_.withheld)
            environment.erase(name);
        for (const auto& [name, value] : variables_of(settings_.position))
            environment[name] = value;
        environment[mpirun_keys::agent_variable] = socket_.name();
        environment[mpirun_keys::wait_states_variable] = to_hexadecimal(
            {reinterpret_cast<const char*>(&wait_state_memory_.address()), sizeof(ipc::Segment::Address)});
        records_.open(rank_, environment);

        Descriptor reader = opened(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null");
        if (input) { // Through a pipe, since a program cannot open a socket as /dev/stdin.
            Channel ends = open_pipe();
            reader = std::move(ends.reader);
            forward_input(std::move(input), std::move(ends.writer));
        }
        const auto [output, errors] = output_.connect(rank_);
        processes_.start(rank_,
                         {executable, program, environment, {reader.get(), output.get(), errors.get()}, cpus.get()});
    }

    /// A launcher signals the rank's whole process group or container, so the agent forwards no signal.
    void handle_signals() {
        for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) > 0;) {
            const int number = static_cast<int>(signal.ssi_signo);
            if (settings_.outlasts_launcher)
                continue;
            launcher_has_died_ |= number == parent_death_signal && static_cast<pid_t>(signal.ssi_pid) == launcher_;
            is_ended_by_launcher_ |= number == SIGTERM || number == SIGALRM;
        }
        for (const Processes::Exit& exit : processes_.reap(0))
            wait_status_ = wait_status_.value_or(exit.wait_status);
    }

    void handle_command(const Message& command) {
        switch (command.kind) {
        case Kind::Signal:
            // Job control must reach a wrapper script's children too, as it would from a terminal.
            if (command.number == SIGSTOP || command.number == SIGCONT)
                signal_descendants(command.number);
            else
                processes_.signal_ranks(command.number);
            break;
        case Kind::Interrupt:
            is_interrupted_ = true;
            processes_.interrupt(command.number, /*has_reached_group=*/false);
            break;
        case Kind::Describe:
            mpirun_.send({Kind::Description, 0, AgentDescription::take(wait_states_, wait_status_.has_value()).text()});
            break;
        case Kind::TakeSample: mpirun_.send({Kind::Sample, 0, Sample::take(wait_states_[0]).text()}); break;
        case Kind::Release: begin_exit(output_linger_time); break;
        case Kind::Kill:
            processes_.kill_all();
            send_profile();
            begin_exit({});
            break;
        case Kind::KillRank: processes_.kill_rank(rank_); break;
        case Kind::Notices:
            if (failure_log_)
                failure_log_->add(items_in<EndNotice>(command.text));
            break;
        default: break;
        }
    }

    void begin_exit(Clock::duration time_for_output) {
        is_exiting_ = true;
        output_.finish(Clock::now() + time_for_output);
    }

    void send_profile() {
        for (const std::string& snapshot : records_.take_snapshots())
            mpirun_.send_in_pieces(Kind::Profile, snapshot);
    }

    void report() {
        while (const std::optional<Message> event = socket_.receive())
            mpirun_.send(*event);
        if (!wait_status_ || processes_.are_running() || std::exchange(has_reported_exit_, true))
            return;
        send_profile();
        if (is_ended_by_launcher_ && !failure_log_ && !is_interrupted_ && *wait_status_ != 0) {
            // The launcher killed the rank, and the launcher's own status will say why.
            status_ = shell_status(*wait_status_);
            processes_.kill_all();
            begin_exit({});
        } else {
            mpirun_.send({Kind::Exited, *wait_status_, Sample::take(wait_states_[0]).text()});
        }
    }

    int rank_;
    AgentSettings settings_;
    Job job_;
    Connection& mpirun_;
    Descriptor signals_;
    pid_t launcher_ = getppid();
    RankSocket socket_;
    ipc::Segment wait_state_memory_ = ipc::Segment::create(WaitStateTable::bytes_for(1));
    WaitStateTable& wait_states_ = *reinterpret_cast<WaitStateTable*>(wait_state_memory_.data());
    std::optional<FailureLogWriter> failure_log_;
    RankRecords records_{settings_.traced_events, settings_.position.size.value_or(1)};
    Output output_;
    Processes processes_;
    std::optional<int> wait_status_; ///< The rank's.
    int status_ = 0;                 ///< The agent's.
    bool has_reported_exit_ = false;
    bool is_interrupted_ = false;
    bool is_ended_by_launcher_ = false;
    bool is_exiting_ = false;
    bool launcher_has_died_ = false;
};

/// Waits for mpirun's Start message. Returns nothing if the job is ending already.
std::optional<AgentSettings> await_start(Connection& mpirun) {
    for (pollfd source{mpirun.descriptor(), POLLIN, 0}; !mpirun.has_ended(); wait_for({&source, 1}, never))
        if (const std::optional<Message> command = mpirun.receive())
            return command->kind == Kind::Start ? std::optional(AgentSettings::parse(command->text)) : std::nullopt;
    return std::nullopt;
}

/// PRRTE kills all that it has started when it loses a host. So the process that it knows only waits for a child in a
/// session of its own, in which alone this returns. That lives for as long as its connection to mpirun does.
void leave_launcher(std::map<int, Connection>& connections) {
    const pid_t child = fork();
    if (child < 0)
        fail_system("start a process");
    if (child == 0) {
        setsid();
        return;
    }
    connections.clear();
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    std::_Exit(0);
}

/// PRRTE gives the variables of one program to the job's later ones too. Returns the shell commands that undo that.
std::string unset_variables_of_others(const Program& program, const Job& job) {
    const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
    std::set<std::string> names;
    for (const Program& other : job.programs)
        for (const auto& [name, value] : other.environment)
            if (!program.environment.contains(name) && std::ranges::all_of(name, is_plain) && !std::isdigit(name[0])) {
                if (std::ranges::count(loader_variables, name) != 0)
                    names.insert(for_rank(name));
                else if (!std::getenv(name.c_str()))
                    names.insert(name);
            }
    return names.empty() ? "" : fmt::format("unset {}; ", join(std::vector(names.begin(), names.end()), " "));
}

} // namespace

Program wrap_in_agent(Program program, const Job& job) {
    std::string script =
        unset_variables_of_others(program, job) + export_position(job.size()) +
        fmt::format(R"([ ! -x "$0" ] || exec "$0" {} "$@"; echo "cohort: rank $PMIX_RANK{}its host has no $0" >&2; )",
                    agent_option, runs_without_agent);
    for (const char* name : loader_variables)
        if (auto assignment = program.environment.extract(name)) {
            assignment.key() = for_rank(name);
            program.environment.insert(std::move(assignment));
            script += fmt::format(R"(export {}="${}"; )", name, for_rank(name));
        }
    script += R"(exec "$@")";
    // dash would drop the shell functions that the user has exported. With -p, bash does not read $BASH_ENV, and
    // with --norc it does not read ~/.bashrc, as it otherwise would below sshd.
    program.command.insert(program.command.begin(), {"-c", script, own_executable()});
    if (access("/bin/bash", X_OK) == 0)
        program.command.insert(program.command.begin(), {"/bin/bash", "--norc", "-p"});
    else
        program.command.insert(program.command.begin(), "/bin/sh");
    return program;
}

int run_agent(std::span<const std::string> command) {
    const std::optional<ipc::Contact> contact = ipc::Contact::parse(variable(mpirun_keys::contact_variable));
    if (!contact)
        fail(MPI_ERR_ARG, "{} does not say how to reach mpirun", mpirun_keys::contact_variable);
    for (const char* name : loader_variables)
        if (const char* value = std::getenv(for_rank(name).c_str())) {
            setenv(name, value, /*overwrite=*/1);
            unsetenv(for_rank(name).c_str());
        }
    const std::optional<int> rank = number_between(variable("PMIX_RANK"), 0, most_ranks - 1);
    if (!rank)
        fail(MPI_ERR_ARG, "the launcher has not set PMIX_RANK");

    const std::string_view readers = variable(input_ranks_variable);
    const bool reads_input = InputRanks::parse(input_ranks_variable, readers.empty() ? "0" : readers).contains(*rank);
    unsetenv(input_ranks_variable);

    std::map<int, Connection> connections = connect_to_mpirun(*contact, *rank, reads_input);
    if (connections.empty()) {
        warn("rank {}{}its host cannot connect to port {} of {}", *rank, runs_without_agent, contact->port,
             contact->host);
        exec_command(command);
    }
    unsetenv(mpirun_keys::contact_variable); // Only a rank without an agent inherits this variable.
    Connection& mpirun = connections.at(control_channel);
    std::optional<AgentSettings> settings = await_start(mpirun);
    if (!settings)
        return 0;
    settings->position.rank = rank;
    if (!settings->position.size && !std::getenv("PRTE_LAUNCHED")) // PRRTE's daemons may be the tasks of a step.
        settings->position = position_in_step(*rank);
    unsetenv("PMI_PORT"); // The shell has set it for a job that may turn out to have one rank.

    InheritedState inherited;
    if (settings->open_files)
        inherited.open_files.rlim_cur = std::min<rlim_t>(*settings->open_files, inherited.open_files.rlim_max);
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    std::signal(SIGCHLD, SIG_DFL);
    if (settings->host_timeout)
        watch_for_lost_host(mpirun, *settings->host_timeout * second, ConnectionEnd::Agent);
    if (settings->outlasts_launcher)
        leave_launcher(connections);
    else
        prctl(PR_SET_PDEATHSIG, parent_death_signal);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    // Slurm may treat a task that has closed its output as finished, so the launcher's pipes stay open.
    std::array launchers_pipes{duplicate(STDOUT_FILENO), duplicate(STDERR_FILENO)};
    if (settings->outlasts_launcher)
        launchers_pipes = {};
    const bool tolerates_faults = settings->host_timeout.has_value();
    for (const int channel : {STDOUT_FILENO, STDERR_FILENO})
        dup2(connections.at(channel).release().get(), channel);
    Descriptor input = reads_input ? connections.at(STDIN_FILENO).release() : Descriptor();
    if (const std::optional<int> status =
            Agent(*rank, command, std::move(*settings), mpirun, inherited, signals).run(std::move(input)))
        return *status;
    if (tolerates_faults) // The others go on.
        return 0;
    // mpirun may not have noticed the lost connection. Exit with an error, so that the launcher ends the other ranks.
    dup2(launchers_pipes.back().get(), STDERR_FILENO);
    warn("{}", lost_connection(*rank, own_host_name()));
    return 1;
}

} // namespace cohort::tools
