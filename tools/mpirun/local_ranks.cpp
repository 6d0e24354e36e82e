#include "mpirun/local_ranks.hpp"

#include "common/cpu_quota.hpp"
#include "mpirun/deadlock.hpp"
#include "mpirun/executable.hpp"
#include "mpirun/failure_log_writer.hpp"
#include "mpirun/hang_report.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/input.hpp"
#include "mpirun/layout.hpp"
#include "mpirun/placement.hpp"
#include "mpirun/processes.hpp"
#include "mpirun/rank_environment.hpp"
#include "mpirun/rank_records.hpp"
#include "mpirun/server.hpp"
#include "mpirun/supervisor.hpp"

#include <filesystem>

#include <fcntl.h>

namespace cohort::tools {
namespace {

constexpr int most_local_ranks = UINT16_MAX; // PMIx's limit

/// A one-host job with its size, executables and bindings resolved.
struct Plan {
    explicit Plan(Job request) : job(std::move(request)) {
        for (const Program& program : job.programs)
            executables.push_back(find_executable(program));

        confine_to_cpu_set(machine, job.mapping);
        if (seats_have_cpus(job)) {
            job.mapping.cpu_lists.resize(job.seats.size());
            std::ranges::transform(job.seats, job.mapping.cpu_lists.begin(), &Seat::cpus);
        }
        const int usable_cpus = std::min(hwloc_bitmap_weight(machine.cpus()), cpu_quota().value_or(INT_MAX));
        if (Program& only = job.programs.front(); only.ranks == 0)
            only.ranks = only.hosts.empty() || job.mapping.ranks_per_resource != 0 || job.mapping.ranks_per_host != 0
                             ? default_job_size(machine, job.mapping, usable_cpus)
                             : total_slots(only.hosts);
        if (job.size() > most_local_ranks)
            fail(MPI_ERR_ARG, "{} ranks are too many for one machine, where the limit is {}", job.size(),
                 most_local_ranks);
        check_input_ranks(job);
        if (job.mapping.forbids_oversubscription && job.programs.front().hosts.empty())
            refuse_oversubscription(usable_cpus);
        const int slots =
            job.mapping.ranks_per_host != 0 ? job.mapping.ranks_per_host : total_slots(job.programs.front().hosts);
        universe_size = std::max(job.size(), slots != 0 ? slots : default_job_size(machine, {}, usable_cpus));
        bindings = place_ranks(machine, job.mapping, job.size(), usable_cpus);
        is_oversubscribed = job.size() > std::min(usable_cpus, listed_cpus());
        if (const int width = job.mapping.cpus_per_rank; width != 0 && overlap(bindings))
            warn("there are too few cores for {} ranks with PE={} on CPUs {}, so ranks share them", job.size(), width,
                 to_text(machine.cpus()));
    }

    void refuse_oversubscription(int usable_cpus) const {
        if (const int slots = default_job_size(machine, job.mapping, usable_cpus); job.size() > slots)
            fail(MPI_ERR_ARG, "{} ranks do not fit {} slots, and --nooversubscribe is given", job.size(), slots);
    }

    /// How many CPUs the ranks have among them, if the user has listed them.
    int listed_cpus() const {
        const CpuSet used(hwloc_bitmap_alloc());
        for (const CpuSet& cpus : bindings)
            hwloc_bitmap_or(used.get(), used.get(), cpus.get());
        return job.mapping.cpu_lists.empty() ? INT_MAX : hwloc_bitmap_weight(used.get());
    }

    void report_map() const {
        for (int rank = 0; rank < job.size(); ++rank)
            report_place(rank, job.program_of(rank).command.front(),
                         bindings.empty() ? machine.cpus() : bindings[rank].get());
    }

    void report_bindings() const {
        if (bindings.empty())
            warn("no rank is bound; all may use CPUs {}", to_text(machine.cpus()));
        for (int rank = 0; const CpuSet& cpus : bindings)
            warn("rank {} is bound to CPUs {}", rank++, to_text(cpus.get()));
    }

    /// Null if the rank is unbound, or if the topology is synthetic and so has no CPUs to bind to.
    hwloc_const_cpuset_t cpus_of(int rank) const {
        return bindings.empty() || !hwloc_topology_is_thissystem(machine.topology()) ? nullptr : bindings[rank].get();
    }

    Job job;
    Machine machine;
    std::vector<std::string> executables;
    std::vector<CpuSet> bindings;
    bool is_oversubscribed = false;
    int universe_size = 0;
};

class LocalRanks final : public Ranks {
public:
    LocalRanks(const Plan& plan, const InheritedState& inherited, Output& output, Outcome& outcome)
        : plan_(plan), output_(output), outcome_(outcome),
          server_(plan.job, plan.machine, plan.is_oversubscribed, plan.universe_size, wait_state_memory_.address()),
          processes_(inherited) {
        if (plan.job.tolerates_faults)
            failure_log_.emplace(wait_states_, plan.job.size(), plan.job.size());
    }

    void start(const std::function<bool()>& should_continue) override {
        const Descriptor null_device = opened(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null");
        const int size = plan_.job.size();
        std::vector<Descriptor> input_copies;
        int rank = 0;
        for (auto executable = plan_.executables.begin(); const Program& program : plan_.job.programs) {
            Environment shared = program.environment;
            if (!program.directory.empty())
                shared.emplace("PWD", std::filesystem::canonical(program.directory));
            shared.insert(environment_.begin(), environment_.end());
            for (const std::string& name : withheld_variables(program))
                shared.erase(name);

            for (const int end = rank + program.ranks; rank < end; ++rank) {
                // A large job takes seconds to start, so check for a failure or Ctrl-C along the way.
                if ((rank + 1) % 64 == 0 && !should_continue())
                    return;
                Environment environment = server_.client_environment(rank);
                environment.merge(variables_of({rank, size, rank, size}));
                environment.insert(shared.begin(), shared.end());
                records_.open(rank, environment);
                const auto [output, errors] = output_.connect(rank);
                // A lone reader gets mpirun's own standard input, which needs no copy and no read-ahead.
                int input = plan_.job.input.contains(rank) ? STDIN_FILENO : null_device.get();
                Channel copy;
                if (input == STDIN_FILENO && plan_.job.input.count(size) > 1) {
                    copy = open_pipe();
                    input = copy.reader.get();
                    input_copies.push_back(std::move(copy.writer));
                }
                processes_.start(
                    rank,
                    {*executable, program, environment, {input, output.get(), errors.get()}, plan_.cpus_of(rank)});
            }
            ++executable;
        }
        if (!input_copies.empty())
            forward_input(duplicate(STDIN_FILENO), std::move(input_copies));
    }

    int descriptor() const override { return server_.descriptor(); }

    void reap(pid_t earliest) override { std::ranges::copy(processes_.reap(earliest), std::back_inserter(exits_)); }

    Time record_events() override {
        // Record PMIx events first, since a rank's events precede its exit.
        for (const RankEvent& event : server_.take_events())
            outcome_.record(event);
        for (const Processes::Exit& exit : std::exchange(exits_, {})) {
            if (wait_states_[exit.rank].finalized) // One that leaves through _exit or exec has not told PMIx.
                outcome_.record({RankEvent::Kind::Finalized, exit.rank});
            outcome_.record_exit(exit.rank, exit.wait_status);
            records_.close(exit.rank);
            exited_[exit.rank] = true;
            wait_states_[exit.rank].has_exited = true;
            wait_states_.any_has_exited = true;
        }
        return never;
    }

    bool are_running() const override { return processes_.are_running(); }
    bool have_delivered_output() const override { return true; }

    void signal(int number) override { processes_.signal_ranks(number); }
    void interrupt(int number, bool is_from_terminal) override { processes_.interrupt(number, is_from_terminal); }
    void kill_all() override {
        processes_.kill_all();
        records_.close_all();
    }

    void kill_rank(int rank) override { processes_.kill_rank(rank); }
    void announce(std::span<const EndNotice> notices) override { failure_log_->add(notices); }

    std::vector<std::string> take_profiles() override { return records_.take_snapshots(); }

    bool use_mpi() const override {
        for (int rank = 0; rank < plan_.job.size(); ++rank)
            if (wait_states_[rank].process != 0)
                return true;
        return false;
    }

    std::vector<std::string> describe() override { return describe_job(wait_states_, exited_); }
    std::set<int> find_deadlock() override { return detector_.find_deadlock(exited_); }
    std::set<int> stalled_ranks() const override { return detector_.stalled_ranks(); }

private:
    const Plan& plan_;
    Output& output_;
    Outcome& outcome_;
    ipc::Segment wait_state_memory_ = ipc::Segment::create(WaitStateTable::bytes_for(plan_.job.size()));
    WaitStateTable& wait_states_ = *reinterpret_cast<WaitStateTable*>(wait_state_memory_.data());
    std::optional<FailureLogWriter> failure_log_;
    DeadlockDetector detector_{wait_states_, plan_.job.size()};
    std::vector<bool> exited_ = std::vector<bool>(plan_.job.size());
    std::vector<Processes::Exit> exits_;                      ///< Reaped, and yet to be recorded.
    const Environment environment_ = inherited_environment(); ///< Before the server changes it.
    RankRecords records_{plan_.job.analysis.events_if_profiled(), plan_.job.size()};
    Server server_;
    Processes processes_;
};

} // namespace

int run_locally(Job job) {
    const InheritedState inherited;
    const Plan plan(std::move(job));
    reserve_descriptors(inherited, plan.job.size(), plan.job.analysis.profiles);
    if (plan.job.report_bindings)
        plan.report_bindings();
    if (plan.job.report_map)
        plan.report_map();
    return supervise(plan.job, inherited, {}, [&](Output& output, Outcome& outcome) {
        return std::make_unique<LocalRanks>(plan, inherited, output, outcome);
    });
}

} // namespace cohort::tools
