#include "runtime/directory.hpp"

#include "base/error.hpp"
#include "base/settings.hpp"
#include "runtime/job.hpp"
#include "runtime/pmix.hpp"

#include <algorithm>
#include <atomic>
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

void answer_with_card(pmix_status_t status, pmix_value_t* value, void* asked) {
    if (status == PMIX_SUCCESS)
        static_cast<State*>(asked)->card = card_in(value);
    answer(status, asked);
}

/// Starts a nonblocking PMIx call, which calls back only if it returns success.
template <typename Call>
void submit(const std::shared_ptr<State>& state, const Call& call) {
    state->answered.store(false, std::memory_order_relaxed);
    state->while_asked = state;
    if (const pmix_status_t status = call(*state); status != PMIX_SUCCESS)
        answer(status, state.get());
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

Question::Question() : state_(std::make_shared<State>()), report_time_(now() + poll_interval) {}

void Question::report_long_wait(std::optional<ProcessId> awaited) {
    if (!Job::get().under_mpirun || now() < report_time_)
        return;
    report_time_ = forever;
    submit(std::make_shared<State>(), [&](State& report) {
        report.directive = pmix::flag("cohort.awaits");
        report.directive.value.type = PMIX_PROC_RANK;
        report.directive.value.data.rank = awaited ? static_cast<pmix_rank_t>(number(*awaited)) : PMIX_RANK_WILDCARD;
        return PMIx_Publish_nb(&report.directive, 1, answer, &report);
    });
}

CardLookup::CardLookup(ProcessId process) : process_(process), is_published_(all_cards_are_published) {
    state_->process = pmix::name_of(Job::get().name, number(process));
    // Even after a fence, PRRTE may have to fetch a card from its host, over a network that can fail.
    if (!is_published_ || !Job::get().is_local(process)) {
        ask();
        return;
    }
    state_->card = card_in(pmix::ask(state_->process, card_key).get());
    if (state_->card.empty())
        fail(MPI_ERR_OTHER, "rank {} has published no address; is it linked with Cohort too?", number(process));
    state_->answered.store(true, std::memory_order_relaxed);
}

void CardLookup::ask() {
    next_attempt_ = now() + poll_interval / 2;
    if (!is_published_ && is_outdated && is_outdated(process_)) { // PMIx would keep that card for good.
        state_->status = PMIX_ERR_NOT_FOUND;
        state_->answered.store(true, std::memory_order_relaxed);
        return;
    }
    submit(state_,
           [](State& state) { return PMIx_Get_nb(&state.process, card_key, nullptr, 0, answer_with_card, &state); });
}

std::optional<std::string> CardLookup::poll() {
    if (state_->answered.load(std::memory_order_acquire)) {
        if (!state_->card.empty())
            return state_->card;
        // The server gives up on a process that is late, but we do not.
        if (state_->status != PMIX_ERR_TIMEOUT && state_->status != PMIX_ERR_NOT_FOUND)
            pmix::check(state_->status, fmt::format("look up the address of rank {}", number(process_)));
        if (now() >= next_attempt_)
            ask();
    }
    if (is_published_)
        count_delay();
    report_long_wait(process_);
    return std::nullopt;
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

JobFence::JobFence() {
    enter();
}

void JobFence::enter() {
    submit(state_, [](State& state) {
        state.process = pmix::name_of(Job::get().name, PMIX_RANK_WILDCARD);
        state.directive = pmix::flag(PMIX_COLLECT_DATA);
        return PMIx_Fence_nb(&state.process, 1, &state.directive, 1, answer, &state);
    });
}

bool JobFence::poll() {
    if (!state_->answered.load(std::memory_order_acquire)) {
        report_long_wait(std::nullopt);
        return false;
    }
    if (state_->status == PMIX_ERR_PARTIAL_SUCCESS) {
        if (!Job::get().under_mpirun)
            fail(MPI_ERR_OTHER, "another rank's program has ended without calling MPI_Init, which needs every rank");
        // A script may yet run another program as that rank. If none does, mpirun's board will show it.
        enter();
        return false;
    }
    pmix::check(state_->status, "meet the other ranks");
    all_cards_are_published = true;
    return true;
}

} // namespace cohort
