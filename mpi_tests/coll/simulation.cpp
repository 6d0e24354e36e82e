#include "coll/simulation.hpp"

#include "base/lock.hpp"
#include "datatype/constructors.hpp"
#include "p2p/status.hpp"
#include "support/runner.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include <malloc.h>

namespace cohort {
namespace {

using simulation::Cost;
using simulation::Machine;

/// Process ids and context ids differ from ranks and from each other, so that mixing them up shows.
constexpr int first_process = 100;

int rank_of(ProcessId process) {
    return number(process) - first_process;
}

ContextId context_of_rank(int rank) {
    return ContextId{static_cast<std::uint64_t>(rank % 7) * 2};
}

Count allocated_bytes() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<Count>(heap.uordblks + heap.hblkhd);
}

struct Tally {
    Count messages = 0;
    Count bytes = 0;

    void add(Count length) {
        ++messages;
        bytes += length;
    }
};

class Network {
public:
    struct End {
        Buffer buffer;
        Completion* completion;
        MPI_Status* status;
    };
    struct Channel {
        std::vector<End> sends;
        std::vector<End> receives;
    };

    explicit Network(const Machine& simulated) : machine(simulated), sent_(machine.size()), received_(machine.size()) {}

    Channel& channel(ProcessId from, ProcessId to) { return channels_[{rank_of(from), rank_of(to)}]; }

    Cost run_to_end() {
        Cost cost;
        for (; !channels_.empty(); ++cost.rounds) {
            if (!deliver_round())
                throw std::logic_error("the ranks are deadlocked");
            Completion::run_due_callbacks();
            if (machine.size() >= 1024)
                cost.memory = std::max(cost.memory, (allocated_bytes() - allocated_at_start_) / machine.size());
        }
        for (int rank = 0; rank < machine.size(); ++rank) {
            cost.messages = std::max({cost.messages, sent_[rank].messages, received_[rank].messages});
            cost.bytes = std::max({cost.bytes, sent_[rank].bytes, received_[rank].bytes});
        }
        for (const auto& [host, tally] : sent_by_host_) {
            cost.network_messages = std::max(cost.network_messages, tally.messages);
            cost.network_bytes = std::max(cost.network_bytes, tally.bytes);
        }
        return cost;
    }

    const Machine& machine;

private:
    bool deliver_round() {
        bool advanced = false;
        for (auto entry = channels_.begin(); entry != channels_.end();) {
            auto& [sends, receives] = entry->second;
            for (; !sends.empty() && !receives.empty(); advanced = true) {
                deliver(entry->first.first, entry->first.second, sends.front(), receives.front());
                sends.erase(sends.begin());
                receives.erase(receives.begin());
            }
            entry = sends.empty() && receives.empty() ? channels_.erase(entry) : std::next(entry);
        }
        return advanced;
    }

    void deliver(int from, int to, const End& send, const End& receive) {
        const Count bytes = send.buffer.bytes();
        if (bytes > receive.buffer.bytes())
            receive.completion->record({MPI_ERR_TRUNCATE, "a message is longer than its receive"});
        else if (bytes < receive.buffer.bytes() && !receive.status)
            throw std::logic_error("a message is shorter than its receive, and nobody can notice");
        else
            copy(send.buffer, receive.buffer);
        describe_message(receive.status, from, 0, std::min(bytes, receive.buffer.bytes()));

        sent_[from].add(bytes);
        received_[to].add(bytes);
        if (machine.hosts[from] != machine.hosts[to])
            sent_by_host_[machine.hosts[from]].add(bytes);
        send.completion->finish();
        receive.completion->finish();
    }

    std::map<std::pair<int, int>, Channel> channels_;
    std::vector<Tally> sent_;
    std::vector<Tally> received_;
    std::map<int, Tally> sent_by_host_;
    const Count allocated_at_start_ = allocated_bytes();
};

Network* network = nullptr;

/// A team towards a remote group has no rank, but its matching context tells whose it is.
ProcessId owner_of(const MatchingContext& matching) {
    return ProcessId{static_cast<int>(matching.id)};
}

} // namespace

std::vector<int> Team::number_hosts(const Group& processes) {
    std::map<int, int> numbers;
    std::vector<int> hosts(processes.size());
    for (int rank = 0; rank < processes.size(); ++rank)
        hosts[rank] =
            numbers.try_emplace(network->machine.hosts[rank_of(processes[rank])], numbers.size()).first->second;
    return hosts;
}

/// Only a deadlock leaves messages pending here, and `run` frees nothing after one.
void Team::cancel_and_wait(Completion& /*completion*/) {
    std::terminate();
}

void Team::start_send(int to, const Buffer& message, Completion& completion) const {
    if (members_->contexts[to] != context_of_rank(rank_of(members_->processes[to])))
        throw std::logic_error("a message is addressed to the wrong context");
    completion.expect();
    network->channel(owner_of(*matching_), members_->processes[to]).sends.push_back({message, &completion, nullptr});
}

void Team::start_receive(int from, const Buffer& buffer, Completion& completion, bool /*awaited_next*/,
                         MPI_Status* status) const {
    completion.expect();
    network->channel(members_->processes[from], owner_of(*matching_)).receives.push_back({buffer, &completion, status});
}

void Team::start_borrowing(int from, const Buffer& buffer, Completion& completion, Loan& /*loan*/) const {
    start_receive(from, buffer, completion, false, nullptr);
}

namespace simulation {

Machine::Machine(std::string description, int size, const std::function<int(int rank)>& host_of, bool oversubscribed)
    : name(fmt::format("{} ranks {}{}", size, description, oversubscribed ? ", oversubscribed" : "")) {
    const ContextIds contexts(size, context_of_rank);
    for (int rank = 0; rank < size; ++rank) {
        hosts.push_back(host_of(rank));
        memberships_.push_back(
            {Group::range(ProcessId{first_process}, size), contexts, rank, oversubscribed, hosts[0] >= 0});
    }
}

ContextId Machine::context_of(int rank) {
    return context_of_rank(rank);
}

Machine Machine::one_host(int size, bool oversubscribed) {
    return {"on one host", size, [](int) { return -1; }, oversubscribed};
}

Machine Machine::in_blocks(int size, int ranks_per_host) {
    return {fmt::format("in blocks of {}", ranks_per_host), size, [=](int rank) { return rank / ranks_per_host; }};
}

Machine Machine::round_robin(int size, int hosts) {
    return {fmt::format("dealt to {} hosts", hosts), size, [=](int rank) { return (rank + 1) % hosts; }};
}

Cost Machine::run(const std::function<Task(const Team&)>& start) const {
    struct Process {
        explicit Process(int rank) : matching(MatchingId{static_cast<std::uint64_t>(first_process + rank)}) {}

        MatchingContext matching;
        Task task;
        Completion completion;
    };
    Network own_network(*this);
    network = &own_network;
    std::vector<std::unique_ptr<Process>> processes;
    for (const Membership& membership : memberships_) {
        Process& process = *processes.emplace_back(std::make_unique<Process>(membership.rank));
        process.task = start(Team(membership, process.matching, 0, CallMode::nonblocking));
        process.task.start(process.completion);
    }
    Cost cost;
    try {
        cost = own_network.run_to_end();
    } catch (const std::logic_error&) {
        std::ranges::for_each(processes, &std::unique_ptr<Process>::release); // Their tasks are still waiting.
        throw;
    }
    network = nullptr;
    for (const auto& process : processes)
        process->completion.throw_if_failed();
    return cost;
}

Numbers::Numbers(Count count, bool has_gaps)
    : stride_(has_gaps ? 2 : 1), type_(&predefined_type(MPI_UINT64_T)), words_(count * stride_, untouched) {
    static const Ref<Datatype> spaced = make_resized(*type_, 0, 2 * type_->size());
    spaced->commit();
    if (has_gaps)
        type_ = spaced.get();
}

bool Numbers::operator==(const std::vector<std::uint64_t>& expected) const {
    if (stride_ == 1)
        return words_ == expected;
    std::vector<std::uint64_t> spaced(expected.size() * 2, untouched);
    for (std::size_t index = 0; index < expected.size(); ++index)
        spaced[2 * index] = expected[index];
    return words_ == spaced;
}

} // namespace simulation
} // namespace cohort

int main(int argc, char** argv) {
    const cohort::Locked locked; // The layers expect to run as they do inside an MPI call.
    cohort::predefined_types();
    return run_test_cases(argc, argv);
}
