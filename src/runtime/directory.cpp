#include "runtime/directory.hpp"

#include "base/error.hpp"
#include "control/agent.hpp"
#include "control/mpirun_keys.hpp"
#include "control/pmix.hpp"
#include "registry/settings.hpp"
#include "runtime/job.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <list>
#include <utility>

namespace cohort {

/// Holds all that PMIx reads or writes while it works on a question, and keeps itself alive for as long.
struct Question::State {
    pmix_proc_t process{};
    pmix_info_t directive{};
    pmix_status_t status = PMIX_SUCCESS;
    std::string card;
    std::shared_ptr<State> while_asked;
    std::atomic<bool> answered = false; ///< Publishes the fields above from PMIx's thread.
};

namespace {

using State = Question::State;

constexpr const char* card_key = "cohort.card";

void (*wake_asker)() = nullptr;
bool all_cards_are_published = false;
/// Holds lookups back: a process that has its group may write to one that is about to, which would then have the
/// writer's card fetched. Every process is inside MPI_Init by then, so none needs a message in order to get there.
bool group_is_under_way = false;

std::string card_in(const pmix_value_t* value) {
    if (!value || value->type != PMIX_BYTE_OBJECT)
        return {};
    return {value->data.bo.bytes, value->data.bo.size};
}

void answer(pmix_status_t status, void* asked) {
    const std::shared_ptr<State> state = std::move(static_cast<State*>(asked)->while_asked);
    state->status = status;
    state->answered.store(true, std::memory_order_release);
    wake_asker();
}

/// How many lookups PMIx has. Orders nothing: PMIx takes up a new one only after it has returned from a callback.
std::atomic<int> pending_lookups = 0;

void answer_with_card(pmix_status_t status, pmix_value_t* value, void* asked) try {
    --pending_lookups;
    if (status == PMIX_SUCCESS)
        static_cast<State*>(asked)->card = card_in(value);
    answer(status, asked);
} catch (const std::bad_alloc&) {
    answer(PMIX_ERR_NOMEM, asked);
}

/// Starts a nonblocking PMIx call, which calls back only if it returns success.
template <typename Call>
void submit(const std::shared_ptr<State>& state, const Call& call) {
    state->answered.store(false, std::memory_order_relaxed);
    state->while_asked = state;
    if (const pmix_status_t status = call(*state); status != PMIX_SUCCESS)
        answer(status, state.get());
}

bool client_is_pmix(int major_version) {
    return std::string_view(PMIx_Get_version()).starts_with(fmt::format("OpenPMIx {}.", major_version));
}

/// From version 5 on, PMIx frees a lookup that it has answered, and then compares that with each later one that is
/// pending. So there they take turns.
bool lookups_take_turns() {
    static const bool take_turns = !client_is_pmix(4);
    return take_turns;
}

bool may_start_lookup() {
    return pending_lookups == 0 || !lookups_take_turns();
}

pmix_status_t get_card(State& state) {
    state.directive = pmix::integer(PMIX_TIMEOUT, 1); // In seconds. A process that is late must not keep its turn.
    ++pending_lookups;
    const pmix_status_t status =
        PMIx_Get_nb(&state.process, card_key, &state.directive, lookups_take_turns() ? 1 : 0, answer_with_card, &state);
    if (status != PMIX_SUCCESS)
        --pending_lookups;
    return status;
}

/// The lookups that wait for their turn, oldest first. The program's exit handlers may still use it.
auto& queued_lookups = *new std::list<std::shared_ptr<State>>;

void start_queued_lookups() {
    for (; !queued_lookups.empty() && may_start_lookup(); queued_lookups.pop_front())
        submit(queued_lookups.front(), get_card);
}

pmix_status_t enter_fence(State& state) {
    state.directive = pmix::flag(PMIX_COLLECT_DATA);
    return PMIx_Fence_nb(&state.process, 1, &state.directive, 1, answer, &state);
}

/// PMIx's fence ends early when any program disconnects, even the predecessor of one that is yet to come, and PMIx 6
/// then tells all ranks but one that it has succeeded. So our own launcher counts the ranks itself.
pmix_status_t arrive_at_mpirun(State& state) {
    state.directive = pmix::flag(mpirun_keys::arrives);
    return PMIx_Publish_nb(&state.directive, 1, answer, &state);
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

/// PRRTE 3 puts an empty block in front of what a fence has collected, and PMIx 5 stops reading there. Each card
/// would then be fetched from its host, and a job that ends during such a fetch can hang PRRTE. The construction of a
/// group collects the same and loses nothing, but it would not notice a rank that has left.
pmix_status_t construct_group(State& state) {
    state.directive = pmix::flag(PMIX_GROUP_ASSIGN_CONTEXT_ID); // Without it, each host would meet by itself.
    const auto answer_with_group = [](pmix_status_t status, pmix_info_t*, std::size_t, void* asked,
                                      pmix_release_cbfunc_t release, void* results) {
        if (release)
            release(results);
        answer(status, asked);
    };
    static const std::string& name = *new std::string(Job::get().name + ".world"); // Jobs may share their daemons.
    return PMIx_Group_construct_nb(name.c_str(), &state.process, 1, &state.directive, 1, answer_with_group, &state);
}

} // namespace

void publish_card(std::string_view card, void (*wake)()) {
    wake_asker = wake;
    pmix_value_t value{};
    value.type = PMIX_BYTE_OBJECT;
    value.data.bo = {const_cast<char*>(card.data()), card.size()}; // PMIx copies it.
    pmix::check(PMIx_Put(PMIX_GLOBAL, card_key, &value), "publish this rank's address");
    pmix::check(PMIx_Commit(), "publish this rank's address");
}

Question::Question() : state_(std::make_shared<State>()) {}

CardLookup::CardLookup(ProcessId process) : process_(process), is_published_(all_cards_are_published) {
    state_->process = pmix::name_of(Job::get().name, number(process));
    // Even after a fence, a launcher may have to fetch a card from its host, over a network that can fail.
    if (!is_published_ || !Job::get().is_local(process) || !may_start_lookup()) {
        ask();
        return;
    }
    state_->card = card_in(pmix::get(state_->process, card_key).get());
    if (state_->card.empty())
        fail(MPI_ERR_OTHER, "rank {} has published no address; is it linked with Cohort too?", number(process));
    state_->answered.store(true, std::memory_order_relaxed);
}

void CardLookup::ask() {
    if (!group_is_under_way)
        last_attempt_ = now();
    // PMIx would keep an outdated card for good.
    if (group_is_under_way || (!is_published_ && is_outdated && is_outdated(process_))) {
        state_->status = PMIX_ERR_NOT_FOUND;
        state_->answered.store(true, std::memory_order_relaxed);
        return;
    }
    state_->answered.store(false, std::memory_order_relaxed);
    queued_lookups.push_back(state_);
    start_queued_lookups();
}

std::optional<std::string> CardLookup::poll(bool is_waiting) {
    start_queued_lookups();
    if (state_->answered.load(std::memory_order_acquire)) {
        if (!state_->card.empty())
            return state_->card;
        if (now() >= last_attempt_ + (is_waiting || is_published_ ? poll_interval / 2 : 10 * second)) {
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
void CardLookup::check_status() {
    constexpr int most_prompt_errors = 3;
    const pmix_status_t status = state_->status;
    prompt_errors_ = status == PMIX_ERROR && now() - last_attempt_ < second ? prompt_errors_ + 1 : 0;
    const bool is_late = status == PMIX_ERR_TIMEOUT || status == PMIX_ERR_NOT_FOUND ||
                         (status == PMIX_ERROR && prompt_errors_ <= most_prompt_errors);
    if (!is_late)
        pmix::check(status, fmt::format("look up the address of rank {}", number(process_)));
}

void CardLookup::report_long_wait() {
    if (now() < report_time_)
        return;
    report_time_ = forever;
    if (!Job::get().under_mpirun) {
        tell_agent(RankEventKind::Awaits, number(process_));
        return;
    }
    submit(std::make_shared<State>(), [&](State& report) {
        report.directive = pmix::number(mpirun_keys::awaits, number(process_));
        return PMIx_Publish_nb(&report.directive, 1, answer, &report);
    });
}

void CardLookup::count_delay() {
    const Nanoseconds time = now();
    delay_ += std::min(time - std::exchange(last_poll_, time), 2 * poll_interval); // Not the time spent outside MPI.
    const Job& job = Job::get();
    if (const Nanoseconds timeout = settings().network_timeout; timeout != 0 && delay_ > timeout)
        fail(MPI_ERR_OTHER,
             "rank {} on host {} cannot reach rank {} on host {}: the launcher has not brought its address for {:g} s "
             "(COHORT_NETWORK_TIMEOUT)",
             number(job.self), job.host_name, number(process_), job.host_name_of(process_),
             static_cast<double>(timeout) / second);
}

JobFence::JobFence() : must_collect_again_(is_under_prrte_3() && can_construct_group_with_pmix_5()) {
    state_->process = pmix::name_of(Job::get().name, PMIX_RANK_WILDCARD);
    tell_agent(RankEventKind::Awaits, RankDatagram::everyone);
    submit(state_, Job::get().under_mpirun ? arrive_at_mpirun : enter_fence);
}

bool JobFence::poll() {
    if (!state_->answered.load(std::memory_order_acquire))
        return false;
    group_is_under_way = false;
    if (state_->status == PMIX_ERR_PARTIAL_SUCCESS)
        fail(MPI_ERR_OTHER, "another rank's program has ended without calling MPI_Init, which needs every rank");
    pmix::check(state_->status, "meet the other ranks");
    if (std::exchange(must_collect_again_, false)) {
        group_is_under_way = true;
        submit(state_, construct_group);
        return false;
    }
    all_cards_are_published = true;
    return true;
}

} // namespace cohort
