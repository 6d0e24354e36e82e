#include "mpirun/remote_ranks.hpp"

#include "base/fields.hpp"
#include "base/text.hpp"
#include "control/mpirun_keys.hpp"
#include "mpirun/agent.hpp"
#include "mpirun/agent_reports.hpp"
#include "mpirun/input.hpp"
#include "mpirun/launcher_process.hpp"
#include "mpirun/layout.hpp"
#include "mpirun/mapping_text.hpp"
#include "mpirun/supervisor.hpp"
#include "mpirun/wait_state_mirror.hpp"

#include <filesystem>

namespace cohort::tools {
namespace {

using namespace std::chrono_literals;
using Kind = Message::Kind;

/// How long an agent has to reply, or to send more output once its rank is killed. Its host may be unreachable.
constexpr auto agent_timeout = 5s;
/// How long the launcher has to exit once its agents have. It may be waiting for ranks that have yet to start.
constexpr auto launcher_exit_timeout = 1s;
/// From SIGTERM to SIGKILL for the launcher.
constexpr auto launcher_kill_delay = 1s;

constexpr auto exit_notice_delay = 500ms;

/// mpirun's record of one rank's agent.
struct Agent {
    std::string host;
    std::optional<Connection> connection; ///< Until the agent has finished.
    bool is_running = true;               ///< Whether its rank is running.
    bool has_started = false;             ///< Whether it has been told to start its rank.
    bool has_reported_exit = false;
    std::optional<std::string> description = {};
    std::string sample = {};
    bool is_sample_pending = false;
    std::string profile = {};
    std::size_t notices_sent = 0;
};

class RemoteRanks final : public Ranks {
public:
    RemoteRanks(const Job& job, const std::function<LauncherCommand(const Job&)>& translate,
                const InheritedState& inherited, Output& output, Outcome& outcome)
        : job_(job), inherited_(inherited), output_(output), outcome_(outcome), size_(job.size()) {
        setenv(mpirun_keys::contact_variable, listener_.contact().text().c_str(), /*overwrite=*/1);
        if (job.input.text() != InputRanks().text())
            setenv(input_ranks_variable, job.input.text().c_str(), /*overwrite=*/1);
        Job with_agents = job;
        for (Program& program : with_agents.programs)
            program = wrap_in_agent(program, job);
        launch_ = translate(with_agents);

        AgentSettings& settings = launch_.settings;
        if (!job.output_directory.empty())
            settings.output_directory = std::filesystem::absolute(job.output_directory);
        settings.output_pattern = absolute_pattern_for_ranks(job.output_pattern);
        settings.error_pattern = absolute_pattern_for_ranks(job.error_pattern);
        settings.terminal = size_of_terminal();
        settings.merges_errors = job.style.merges_errors;
        settings.copies_files = job.style.copies_files;
        settings.report_map = job.report_map;
        settings.report_bindings = job.report_bindings;
        settings.traced_events = job.analysis.events_if_profiled();
        if (job.tolerates_faults)
            settings.host_timeout = static_cast<int>(std::min<Nanoseconds>(job.network_timeout / second, INT_MAX));
    }

    void start(const std::function<bool()>& /*should_continue*/) override {
        Program program;
        program.command = launch_.command;
        program.environment = launch_.environment;
        program.environment.merge(inherited_environment());
        launcher_.emplace(program, inherited_, output_);
        poller_.add(listener_.descriptor());
        poller_.add(launcher_->notifier().descriptor());
    }

    int descriptor() const override { return poller_.descriptor(); }
    void reap(pid_t /*earliest*/) override { launcher_->reap(); }

    Time record_events() override {
        for (AgentConnection& incoming : accept_agents(listener_))
            register_connection(incoming);
        for (const int ready : poller_.ready())
            if (const auto rank = ranks_by_descriptor_.find(ready); rank != ranks_by_descriptor_.end())
                receive_from_agent(rank->second);

        launcher_->notifier().clear();
        start_agents();
        start_input();
        if (has_ended()) {
            record_launcher_exit(*launcher_->status());
            return never;
        }
        // Agents stay until every rank has exited, since a failure would need them to kill their ranks' descendants.
        if (running_ == 0 && !outcome_.must_end() && std::exchange(has_unreleased_agents_, false))
            send_to_all({Kind::Release});
        // The launcher may wait for a lost host for ever.
        if (has_lost_agent_ && ranks_by_descriptor_.empty())
            kill_time_ = std::min(kill_time_, Clock::now());
        return std::min(announce_notices(), kill_time_ == never ? never : end_launcher());
    }

    bool are_running() const override { return !has_ended() && (running_ > 0 || !outcome_.must_end()); }
    bool have_delivered_output() const override { return has_ended() && launcher_->is_done(); }

    void signal(int number) override {
        if (launcher_->has_ranks_without_agent() && (number == SIGUSR1 || number == SIGUSR2))
            launcher_->signal(number); // It reaches the ranks that have agents too.
        else                           // Slurm's tasks lead sessions of their own, where the kernel discards SIGTSTP.
            send_to_all({Kind::Signal, number == SIGTSTP ? SIGSTOP : number});
    }

    void interrupt(int number, bool /*is_from_terminal*/) override { send_to_all({Kind::Interrupt, number}); }

    void kill_all() override {
        if (has_ended())
            launcher_->kill();
        if (kill_time_ == never) {
            kill_time_ = Clock::now();
            send_to_all({Kind::Kill});
        }
    }

    void kill_rank(int rank) override {
        if (const auto agent = agents_.find(rank);
            agent != agents_.end() && agent->second.connection && agent->second.has_started)
            agent->second.connection->send({Kind::KillRank});
    }

    /// Exits can wait, and mostly turn out to be those of all ranks.
    void announce(std::span<const EndNotice> notices) override {
        notices_.insert(notices_.end(), notices.begin(), notices.end());
        const bool is_urgent = std::ranges::any_of(notices, &EndNotice::has_failed);
        announcement_time_ = is_urgent ? Time() : std::min(announcement_time_, Clock::now() + exit_notice_delay);
        announce_notices();
    }

    std::vector<Vacancy> take_vacancies() override { return std::exchange(vacancies_, {}); }

    std::vector<std::string> take_profiles() override {
        std::vector<std::string> snapshots;
        snapshots.reserve(agents_.size());
        for (auto& [rank, agent] : agents_)
            snapshots.push_back(std::move(agent.profile));
        return snapshots;
    }

    bool use_mpi() const override { return use_mpi_; }

    std::vector<std::string> describe() override {
        for (auto& [rank, agent] : agents_)
            agent.description.reset();
        send_to_all({Kind::Describe});
        const Time deadline = Clock::now() + agent_timeout;
        const auto is_reply_pending = [](const auto& entry) {
            return entry.second.connection && entry.second.has_started && !entry.second.description;
        };
        while (std::ranges::any_of(agents_, is_reply_pending) && Clock::now() < deadline) {
            pollfd notifier{descriptor(), POLLIN, 0};
            wait_for({&notifier, 1}, deadline);
            record_events();
        }

        std::vector descriptions(agents_.empty() ? size_ : std::max(size_, agents_.rbegin()->first + 1),
                                 AgentDescription::saying("not started, or without an agent"));
        for (const auto& [rank, agent] : agents_)
            if (agent.description)
                descriptions[rank] = AgentDescription::parse(*agent.description);
            else if (agent.has_started)
                descriptions[rank] =
                    AgentDescription::saying(agent.connection ? "no answer from host " + agent.host : "exited");
        return merge_descriptions(descriptions);
    }

    std::set<int> find_deadlock() override {
        // Detection needs a sample from every rank.
        const auto lacks_sample = [](const auto& entry) {
            const Agent& agent = entry.second;
            return !agent.has_reported_exit && (agent.is_sample_pending || !agent.connection);
        };
        if (!use_mpi_ || std::ssize(agents_) != size_ || agents_.rbegin()->first >= size_ ||
            std::ranges::any_of(agents_, lacks_sample))
            return {};
        std::set<int> deadlocked = std::exchange(has_new_samples_, false) ? check_samples() : std::set<int>();
        request_samples();
        return deadlocked;
    }

    std::set<int> stalled_ranks() const override { return mirror_ ? mirror_->stalled_ranks() : std::set<int>(); }

private:
    /// Whether the job could go on without the launcher, which has started all of it.
    bool is_independent() const { return job_.tolerates_faults && size_ != 0 && std::ssize(agents_) >= size_; }

    bool has_ended() const {
        return launcher_->status() && (!is_independent() || ranks_by_descriptor_.empty() || termination_time_ != never);
    }

    /// Sends the notices if they are due. Returns when to call again.
    Time announce_notices() {
        if (Clock::now() < announcement_time_)
            return announcement_time_;
        for (auto& [rank, agent] : agents_)
            send_notices(agent);
        return announcement_time_ = never;
    }

    void send_notices(Agent& agent) const {
        constexpr std::size_t most_at_once = ipc::Stream::usual_limit / 2 / sizeof(EndNotice);
        while (agent.connection && agent.has_started && agent.is_running && agent.notices_sent < notices_.size()) {
            const auto batch = std::span(notices_)
                                   .subspan(agent.notices_sent)
                                   .first(std::min(most_at_once, notices_.size() - agent.notices_sent));
            agent.connection->send({Kind::Notices, 0, field_of(std::vector(batch.begin(), batch.end()))});
            agent.notices_sent += batch.size();
        }
    }

    void register_connection(AgentConnection& incoming) {
        if (incoming.channel == STDIN_FILENO) {
            input_readers_.push_back(incoming.connection.release());
        } else if (incoming.channel != control_channel) {
            adopt_output(incoming);
        } else if (!outcome_.must_end() && !agents_.contains(incoming.rank)) { // Else the agent just exits.
            unstarted_.push_back(incoming.rank);
            if (job_.tolerates_faults)
                watch_for_lost_host(incoming.connection, job_.network_timeout, ConnectionEnd::Mpirun);
            poller_.add(incoming.connection.descriptor());
            ranks_by_descriptor_[incoming.connection.descriptor()] = incoming.rank;
            agents_.emplace(incoming.rank, Agent{incoming.host, std::move(incoming.connection)});
            ++running_;
            has_unreleased_agents_ = true;
        }
    }

    /// Ranks without agents never answer a roll call, so the others then start without their local positions.
    void start_agents() {
        const bool is_complete = launch_.needs_roll_call && size_ != 0 && std::ssize(agents_) >= size_;
        const bool must_wait =
            launch_.needs_roll_call && size_ != 0 && !is_complete && !launcher_->has_ranks_without_agent();
        if (unstarted_.empty() || must_wait || outcome_.must_end())
            return;
        std::map<std::string, std::vector<int>> ranks_on;
        if (is_complete)
            for (const auto& [rank, agent] : agents_)
                ranks_on[agent.host].push_back(rank);
        for (const int rank : std::exchange(unstarted_, {})) {
            Agent& agent = agents_.at(rank);
            agent.has_started = true;
            if (agent.connection)
                agent.connection->send({Kind::Start, 0, settings_for(rank, ranks_on[agent.host]).text()});
            send_notices(agent);
        }
    }

    /// `neighbours` are the ranks of its host, in order, if they are known.
    AgentSettings settings_for(int rank, const std::vector<int>& neighbours) const {
        AgentSettings settings = launch_.settings;
        if (launch_.needs_roll_call && job_.size() != 0)
            settings.position.size = job_.size();
        if (!neighbours.empty()) {
            settings.position.local_rank = std::ranges::lower_bound(neighbours, rank) - neighbours.begin();
            settings.position.local_size = neighbours.size();
        }
        const Program& program = job_.program_of(rank);
        settings.path = program.path;
        settings.umask = program.umask;
        settings.withheld = withheld_variables(program);
        if (launch_.agents_bind) {
            Mapping mapping = job_.mapping;
            if (binds_by_seats_)
                mapping.cpu_lists = {rank < std::ssize(job_.seats) ? job_.seats[rank].cpus : ""};
            settings.binding = binding_text(mapping);
        }
        return settings;
    }

    /// Every reader must get the input from its start. Of those without an agent, a launcher can reach only rank 0.
    void start_input() {
        if (launcher_->needs_input())
            if (Descriptor input = launcher_->take_input(); input && job_.input.contains(0))
                input_readers_.push_back(std::move(input));
        if (input_readers_.empty() || has_started_input_) {
            input_readers_.clear();
        } else if (std::ssize(input_readers_) >= job_.input.count(size_)) {
            has_started_input_ = true;
            forward_input(duplicate(STDIN_FILENO), std::exchange(input_readers_, {}));
        } else if (launcher_->has_ranks_without_agent()) {
            outcome_.record_failure(1, "the input cannot be for several ranks, since some have no agent");
        }
    }

    void adopt_output(AgentConnection& incoming) try {
        output_.adopt(incoming.connection.release(), incoming.rank, incoming.host, incoming.channel);
    } catch (const Error& error) {
        outcome_.record_failure(1, error.message);
    }

    void receive_from_agent(int rank) {
        Agent& agent = agents_.at(rank);
        while (const std::optional<Message> message = agent.connection->receive()) {
            if (message->kind == Kind::Event && !message->text.empty()) {
                const auto kind = static_cast<RankEvent::Kind>(message->text.front());
                if (kind == RankEvent::Kind::Connected && !std::exchange(use_mpi_, true))
                    size_ = std::clamp(message->number, 1, most_ranks);
                outcome_.record({kind, rank, message->number, message->text.substr(1)});
                if (is_independent())
                    launcher_->mute();
            } else if (message->kind == Kind::Exited) {
                outcome_.record_exit(rank, message->number);
                agent.has_reported_exit = true;
                agent.sample = message->text;
                if (job_.tolerates_faults)
                    vacancies_.push_back({rank, agent.host, /*is_lost=*/false});
                running_ -= std::exchange(agent.is_running, false) ? 1 : 0;
            } else if (message->kind == Kind::Profile) {
                agent.profile += message->text;
            } else if (message->kind == Kind::Sample) {
                agent.sample = message->text;
                agent.is_sample_pending = false;
            } else if (message->kind == Kind::Description) {
                agent.description = message->text;
            }
        }
        if (!agent.connection->has_ended())
            return;
        if (job_.tolerates_faults)
            record_lost_agent(rank, agent);
        else if (agent.connection->is_broken()) // The agent may not have noticed, and would wait for ever.
            outcome_.record_failure(1, lost_connection(rank, agent.host));
        running_ -= std::exchange(agent.is_running, false) ? 1 : 0;
        ranks_by_descriptor_.erase(agent.connection->descriptor());
        poller_.remove(agent.connection->descriptor());
        finished_.push_back(agent.connection->release());
        agent.connection.reset();
        if (ranks_by_descriptor_.empty())
            finished_.clear();
        last_disconnect_ = Clock::now();
    }

    void record_lost_agent(int rank, Agent& agent) {
        const bool is_broken = agent.connection->is_broken();
        has_lost_agent_ |= is_broken || !agent.has_reported_exit;
        if (std::exchange(agent.has_reported_exit, true))
            return;
        outcome_.record_loss(
            rank,
            fmt::format(fmt::runtime(is_broken ? "host {} is lost" : "its agent on host {} has ended"), agent.host));
        vacancies_.push_back({rank, agent.host, /*is_lost=*/true});
    }

    void send_to_all(const Message& command) const {
        const bool ends_job = command.kind == Kind::Interrupt || command.kind == Kind::Kill ||
                              (command.kind == Kind::Signal && command.number == SIGTERM);
        for (const auto& [rank, agent] : agents_)
            if (agent.connection && (agent.has_started || ends_job)) // Any other command than Start makes it exit.
                agent.connection->send(command);
    }

    /// Records the launcher's exit. If it failed, it has printed the reason; it may also have missed a lost rank.
    void record_launcher_exit(int status) {
        if (std::exchange(has_recorded_launcher_exit_, true))
            return;
        if (status != 0 && !is_independent())
            outcome_.record_failure(status, "");
        for (const auto& [rank, agent] : agents_)
            if (!agent.has_reported_exit)
                outcome_.record_failure(1, fmt::format("rank {}: lost on host {}", rank, agent.host));
    }

    /// Ends a launcher that outlives the killed ranks: it can wait for ever for a host that is cut off, or hang in its
    /// own exit (prrte_watchdog.hpp lists PRRTE's cases). Returns when to call again.
    Time end_launcher() {
        const Time now = Clock::now();
        if (termination_time_ == never) {
            Time deadline =
                agents_.empty() ? kill_time_ : std::max(kill_time_, last_disconnect_) + launcher_exit_timeout;
            // An agent waits for a slow reader, and so does its launcher.
            if (const Time idle_since = output_.idle_since(); idle_since == never && !agents_.empty())
                deadline = now + launcher_exit_timeout;
            else if (!ranks_by_descriptor_.empty())
                deadline = std::max(kill_time_, idle_since) + agent_timeout;
            if (now < deadline)
                return deadline;
            finished_.clear();
            launcher_->signal(SIGTERM);
            termination_time_ = now;
        }
        if (now < termination_time_ + launcher_kill_delay)
            return termination_time_ + launcher_kill_delay;
        launcher_->kill();
        return now;
    }

    /// Runs the deadlock detector on the latest samples of all ranks, and returns the deadlocked ranks.
    std::set<int> check_samples() {
        if (!mirror_)
            mirror_.emplace(size_);
        for (const auto& [rank, agent] : agents_)
            mirror_->update(rank, Sample::parse(agent.sample), agent.has_reported_exit);
        return mirror_->find_deadlock();
    }

    /// A sample wakes an agent on a processor that its rank may need, so they are taken less often while no rank waits.
    void request_samples() {
        constexpr int checks_per_round = 3;
        if (checks_++ % checks_per_round != 0 && !(mirror_ && mirror_->shows_a_wait()))
            return;
        has_new_samples_ = true;
        for (auto& [rank, agent] : agents_)
            if (agent.is_running) {
                agent.connection->send({Kind::TakeSample});
                agent.is_sample_pending = true;
            }
    }

    const Job& job_;
    const bool binds_by_seats_ = seats_have_cpus(job_);
    const InheritedState& inherited_;
    Output& output_;
    Outcome& outcome_;
    ipc::Listener listener_{ipc::Listener::Reach::any_host};
    LauncherCommand launch_;
    ipc::Poller poller_;
    std::optional<LauncherProcess> launcher_;
    std::map<int, Agent> agents_;            ///< By rank.
    std::map<int, int> ranks_by_descriptor_; ///< Only for agents that have not finished.
    /// Finished agents' connections, held open so that none exits before the rest, which could end a Slurm step.
    std::vector<Descriptor> finished_;
    std::vector<int> unstarted_;            ///< The ranks whose agents wait for Start.
    std::vector<Descriptor> input_readers_; ///< Until all have connected.
    bool has_started_input_ = false;
    std::optional<WaitStateMirror> mirror_;
    bool has_new_samples_ = false;
    int checks_ = 0;
    int size_; ///< 0 if the launcher decides it, until a rank reports it.
    int running_ = 0;
    bool use_mpi_ = false;
    bool has_unreleased_agents_ = false;
    bool has_recorded_launcher_exit_ = false;

    // For a job that tolerates faults.
    std::vector<EndNotice> notices_;
    Time announcement_time_ = never;
    std::vector<Vacancy> vacancies_;
    bool has_lost_agent_ = false;

    Time last_disconnect_ = {};
    Time kill_time_ = never;        ///< When the ranks were killed.
    Time termination_time_ = never; ///< When the launcher got SIGTERM.
};

} // namespace

int run_remotely(const Job& job, const std::function<LauncherCommand(const Job&)>& translate) {
    const InheritedState inherited;
    reserve_descriptors(inherited, /*ranks=*/0); // If they run out, further ranks run without agents.
    // Ctrl-Z and fg reach only mpirun's process group, which these ranks are not in.
    return supervise(job, inherited, {SIGTSTP, SIGCONT}, [&](Output& output, Outcome& outcome) {
        return std::make_unique<RemoteRanks>(job, translate, inherited, output, outcome);
    });
}

} // namespace cohort::tools
