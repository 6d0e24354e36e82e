#include "runtime/pmix_exchange.hpp"

#include "base/error.hpp"
#include "control/agent.hpp"
#include "control/mpirun_keys.hpp"
#include "control/pmix.hpp"
#include "registry/settings.hpp"
#include "runtime/abort.hpp"
#include "runtime/wait_states.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <list>
#include <utility>

namespace cohort::pmix {
namespace {

constexpr const char* address_key = "cohort.address";

bool all_addresses_are_published = false;

/// By rank, in a job that must outlast the loss of a host. PRRTE does not, and its PMIx servers go with it.
auto& fetched_addresses = *new std::vector<std::string>;
/// Defers lookups while the PMIx group is constructed (`construct_group`). A process that has finished may send to one
/// that has not, which would then fetch the sender's address from its host. Deferring is safe: every process is inside
/// MPI_Init by then, so none needs a message to get there.
bool group_is_under_way = false;

/// All that PMIx reads or writes while it works on a nonblocking call. It keeps itself alive for as long.
struct Call {
    explicit Call(ipc::Doorbell& to_ring) : doorbell(to_ring) {}

    ipc::Doorbell& doorbell;
    pmix_proc_t process{};
    pmix_info_t directive{};
    pmix_status_t status = PMIX_SUCCESS;
    std::string address;
    std::shared_ptr<Call> while_pending;
    std::atomic<bool> is_answered = false; ///< Publishes the fields above from PMIx's thread.
};

void answer(pmix_status_t status, void* pending) {
    const std::shared_ptr<Call> call = std::move(static_cast<Call*>(pending)->while_pending);
    call->status = status;
    call->is_answered.store(true, std::memory_order_release);
    call->doorbell.ring();
}

/// `start` makes a nonblocking PMIx call, which calls back only if it returns success.
template <typename Start>
void submit(const std::shared_ptr<Call>& call, const Start& start) {
    call->is_answered.store(false, std::memory_order_relaxed);
    call->while_pending = call;
    if (const pmix_status_t status = start(*call); status != PMIX_SUCCESS)
        answer(status, call.get());
}

bool client_is_pmix(int major_version) {
    return std::string_view(PMIx_Get_version()).starts_with(fmt::format("OpenPMIx {}.", major_version));
}

/// The number of lookups pending in PMIx. Orders nothing: PMIx takes up a new one only after it has returned from a
/// callback.
std::atomic<int> pending_lookups = 0;

/// From version 5 on, PMIx frees a lookup that it has answered, and then compares that with each later one that is
/// pending. So there only one is pending at a time.
bool lookups_are_serialized() {
    static const bool are_serialized = !client_is_pmix(4);
    return are_serialized;
}

bool may_start_lookup() {
    return pending_lookups == 0 || !lookups_are_serialized();
}

void answer_with_address(pmix_status_t status, pmix_value_t* value, void* pending) try {
    --pending_lookups;
    if (status == PMIX_SUCCESS)
        static_cast<Call*>(pending)->address = as_bytes(value);
    answer(status, pending);
} catch (const std::bad_alloc&) {
    answer(PMIX_ERR_NOMEM, pending);
}

pmix_status_t get_address(Call& call) {
    call.directive = integer(PMIX_TIMEOUT, 1); // In seconds. A process that is late must not hold up other lookups.
    ++pending_lookups;
    const pmix_status_t status = PMIx_Get_nb(&call.process, address_key, &call.directive,
                                             lookups_are_serialized() ? 1 : 0, answer_with_address, &call);
    if (status != PMIX_SUCCESS)
        --pending_lookups;
    return status;
}

/// Oldest first. The program's exit handlers may still use it.
auto& queued_lookups = *new std::list<std::shared_ptr<Call>>;

void start_queued_lookups() {
    for (; !queued_lookups.empty() && may_start_lookup(); queued_lookups.pop_front())
        submit(queued_lookups.front(), get_address);
}

class Lookup final : public AddressLookup {
public:
    Lookup(const Launcher& launcher, const WaitStates* wait_states, int rank, ipc::Doorbell& doorbell);

    /// Throws if the address is known to be published, but has not come within COHORT_NETWORK_TIMEOUT.
    std::optional<std::string> poll(bool is_urgent) override;

private:
    void ask();
    void check_status();
    void count_delay();
    void report_long_wait();

    const Launcher& launcher_;
    const WaitStates* wait_states_;
    const int rank_;
    const bool is_published_ = all_addresses_are_published;
    const std::shared_ptr<Call> call_;
    Nanoseconds last_attempt_ = 0;
    int prompt_errors_ = 0; ///< In a row.
    Nanoseconds last_poll_ = now();
    Nanoseconds delay_ = 0;
    Nanoseconds report_time_ = now() + launcher_poll_interval;
};

Lookup::Lookup(const Launcher& launcher, const WaitStates* wait_states, int rank, ipc::Doorbell& doorbell)
    : launcher_(launcher), wait_states_(wait_states), rank_(rank), call_(std::make_shared<Call>(doorbell)) {
    if (is_published_ && wait_states)
        call_->address = wait_states->address_of(rank);
    if (rank < std::ssize(fetched_addresses))
        call_->address = fetched_addresses[rank];
    if (!call_->address.empty()) {
        call_->is_answered.store(true, std::memory_order_relaxed);
        return;
    }
    call_->process = name_of(launcher.job.name, rank);
    // Even after a fence, a launcher may have to fetch an address from its host, over a network that can fail.
    if (!is_published_ || !launcher.job.is_local(rank) || !may_start_lookup()) {
        ask();
        return;
    }
    call_->address = as_bytes(get(call_->process, address_key).get());
    if (call_->address.empty())
        fail(MPI_ERR_OTHER, "rank {} has published no address; is it linked with Cohort too?", rank);
    call_->is_answered.store(true, std::memory_order_relaxed);
}

void Lookup::ask() {
    if (!group_is_under_way)
        last_attempt_ = now();
    // PMIx would keep a stale address for good.
    if (group_is_under_way || (!is_published_ && wait_states_ && wait_states_->has_stale_address(rank_))) {
        call_->status = PMIX_ERR_NOT_FOUND;
        call_->is_answered.store(true, std::memory_order_relaxed);
        return;
    }
    call_->is_answered.store(false, std::memory_order_relaxed);
    queued_lookups.push_back(call_);
    start_queued_lookups();
}

std::optional<std::string> Lookup::poll(bool is_urgent) {
    start_queued_lookups();
    if (call_->is_answered.load(std::memory_order_acquire)) {
        if (!call_->address.empty())
            return call_->address;
        if (now() >= last_attempt_ + (is_urgent || is_published_ ? launcher_poll_interval / 2 : 10 * second)) {
            check_status();
            ask();
        }
    }
    if (is_published_)
        count_delay();
    report_long_wait();
    return std::nullopt;
}

/// The server gives up on a process that is late, but we do not. Slurm's reports that as a plain error, which differs
/// from a real one only in that it does not come back at once.
void Lookup::check_status() {
    constexpr int most_prompt_errors = 3;
    const pmix_status_t status = call_->status;
    prompt_errors_ = status == PMIX_ERROR && now() - last_attempt_ < second ? prompt_errors_ + 1 : 0;
    const bool is_late = status == PMIX_ERR_TIMEOUT || status == PMIX_ERR_NOT_FOUND ||
                         (status == PMIX_ERROR && prompt_errors_ <= most_prompt_errors);
    if (!is_late)
        check(status, fmt::format("look up the address of rank {}", rank_));
}

void Lookup::count_delay() {
    const Nanoseconds time = now();
    delay_ += std::min(time - std::exchange(last_poll_, time), 2 * launcher_poll_interval); // Not the time outside MPI.
    const Job& job = launcher_.job;
    if (const Nanoseconds timeout = settings().network_timeout; timeout != 0 && delay_ > timeout)
        fail(MPI_ERR_OTHER,
             "rank {} on host {} cannot reach rank {} on host {}: the launcher has not brought its address for {:g} s "
             "(COHORT_NETWORK_TIMEOUT)",
             job.rank, job.host_name, rank_, launcher_.describe_host_of({job.id, rank_}),
             static_cast<double>(timeout) / second);
}

/// Tells our mpirun, once the wait has grown long, which rank it is for: that process may have exited already.
void Lookup::report_long_wait() {
    if (now() < report_time_)
        return;
    report_time_ = forever;
    if (!launcher_.job.under_mpirun) {
        tell_agent(RankEventKind::Awaits, rank_);
        return;
    }
    submit(std::make_shared<Call>(call_->doorbell), [&](Call& report) {
        report.directive = number(mpirun_keys::awaits, rank_);
        return PMIx_Publish_nb(&report.directive, 1, answer, &report);
    });
}

pmix_status_t enter_fence(Call& call) {
    call.directive = flag(PMIX_COLLECT_DATA);
    return PMIx_Fence_nb(&call.process, 1, &call.directive, 1, answer, &call);
}

/// PMIx's fence ends early when any program disconnects, even the predecessor of one that is yet to come, and PMIx 6
/// then tells all ranks but one that it has succeeded. So our own launcher counts the ranks itself.
pmix_status_t arrive_at_mpirun(Call& call) {
    call.directive = flag(mpirun_keys::arrives);
    return PMIx_Publish_nb(&call.directive, 1, answer, &call);
}

/// PRRTE does not tell its version, but the later ones need PMIx 6.
bool is_under_prrte_3() {
    const char* server_version = std::getenv("PMIX_VERSION");
    return std::getenv("PRTE_LAUNCHED") && server_version && std::string_view(server_version).starts_with("5.");
}

/// PMIx 6 cannot read PMIx 5's account of a new group. It then fails the call, and says so on standard error.
bool can_construct_group_with_pmix_5() {
    return client_is_pmix(4) || client_is_pmix(5);
}

/// PRRTE 3 puts an empty block in front of what a fence has collected, and PMIx 5 stops reading there. Each address
/// would then be fetched from its host, and a job that ends during such a fetch can hang PRRTE. The construction of a
/// group collects the same and loses nothing, but it would not notice a rank that has left.
pmix_status_t construct_group(Call& call) {
    call.directive = flag(PMIX_GROUP_ASSIGN_CONTEXT_ID); // Without it, each host would synchronize only locally.
    const auto answer_with_group = [](pmix_status_t status, pmix_info_t*, std::size_t, void* pending,
                                      pmix_release_cbfunc_t release, void* results) {
        if (release)
            release(results);
        answer(status, pending);
    };
    // Jobs may share their daemons.
    static const std::string& name = *new std::string(std::string(call.process.nspace) + ".world");
    return PMIx_Group_construct_nb(name.c_str(), &call.process, 1, &call.directive, 1, answer_with_group, &call);
}

class JobFence final : public Fence {
public:
    JobFence(const Job& job, const WaitStates* wait_states, ipc::Doorbell& doorbell)
        : job_(job), wait_states_(wait_states), call_(std::make_shared<Call>(doorbell)) {
        call_->process = name_of(job.name, PMIX_RANK_WILDCARD);
        tell_agent(RankEventKind::Awaits, RankDatagram::everyone);
        submit(call_, job.under_mpirun ? arrive_at_mpirun : enter_fence);
    }

    bool poll() override;

private:
    void check_for_failures();

    const Job& job_;
    const WaitStates* wait_states_;
    const std::shared_ptr<Call> call_;
    Nanoseconds deadline_ = forever;
    bool must_collect_again_ = is_under_prrte_3() && can_construct_group_with_pmix_5();
};

/// A rank may have failed just after the fence, and then the answer is on its way here.
void JobFence::check_for_failures() {
    const std::span<const EndNotice> notices =
        wait_states_ ? wait_states_->end_notices() : std::span<const EndNotice>();
    const auto failure = std::ranges::find_if(notices, &EndNotice::has_failed);
    if (failure == notices.end())
        return;
    deadline_ = std::min(deadline_, now() + 5 * second);
    if (now() > deadline_)
        abort_job(MPI_ERR_OTHER, fmt::format("MPI_Init: rank {} has failed before the end of MPI_Init, which needs "
                                             "every rank (MPI_ERR_OTHER)",
                                             failure->rank));
}

bool JobFence::poll() {
    if (!call_->is_answered.load(std::memory_order_acquire)) {
        // A rank that had come to the fence could not have finalized while this one is still there.
        if (const std::optional<int> rank = wait_states_ ? wait_states_->find_ended_rank() : std::nullopt)
            abort_job(MPI_ERR_OTHER, fmt::format("MPI_Init: rank {} has ended without calling MPI_Init, which needs "
                                                 "every rank (MPI_ERR_OTHER)",
                                                 *rank));
        check_for_failures();
        return false;
    }
    group_is_under_way = false;
    if (call_->status == PMIX_ERR_PARTIAL_SUCCESS)
        fail(MPI_ERR_OTHER, "another rank's program has ended without calling MPI_Init, which needs every rank");
    check(call_->status, "meet the other ranks");
    if (std::exchange(must_collect_again_, false)) {
        group_is_under_way = true;
        submit(call_, construct_group);
        return false;
    }
    all_addresses_are_published = true;
    if (settings().fault_tolerance && job_.spans_hosts())
        for (int rank = 0; rank < job_.size; ++rank)
            fetched_addresses.push_back(as_bytes(get(name_of(job_.name, rank), address_key).get()));
    return true;
}

} // namespace

void publish_address(std::string_view address) {
    pmix_value_t value{};
    value.type = PMIX_BYTE_OBJECT;
    value.data.bo = {const_cast<char*>(address.data()), address.size()}; // PMIx copies it.
    check(PMIx_Put(PMIX_GLOBAL, address_key, &value), "publish this rank's address");
    check(PMIx_Commit(), "publish this rank's address");
}

std::unique_ptr<AddressLookup> look_up_address(const Launcher& launcher, const WaitStates* wait_states, int rank,
                                               ipc::Doorbell& doorbell) {
    return std::make_unique<Lookup>(launcher, wait_states, rank, doorbell);
}

std::unique_ptr<Fence> start_fence(const Job& job, const WaitStates* wait_states, ipc::Doorbell& doorbell) {
    return std::make_unique<JobFence>(job, wait_states, doorbell);
}

} // namespace cohort::pmix
