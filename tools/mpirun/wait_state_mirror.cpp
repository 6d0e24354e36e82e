#include "mpirun/wait_state_mirror.hpp"

#include <fmt/core.h>

#include <sstream>
#include <utility>

namespace cohort::tools {
namespace {

struct Sample {
    explicit Sample(std::string_view text) {
        std::istringstream(std::string(text)) >> idle_polls >> packet_balance >> is_conclusive >> version;
    }

    std::uint64_t idle_polls = 0;
    std::uint32_t packet_balance = 0;
    bool is_conclusive = false;
    std::uint64_t version = 0;
};

} // namespace

std::string sample_of(WaitState& state) {
    // The version is read last, so that an unchanged one validates the other fields.
    const std::uint64_t idle_polls = state.idle_polls.fetch_add(0); // A read-modify-write, as in the detector.
    const std::uint32_t balance = state.packet_balance;
    const std::unique_ptr<WaitReport> report = read_report(state);
    return fmt::format("{} {} {:d} {}", idle_polls, balance, report && report->is_conclusive, state.version.load());
}

bool shows_conclusive_wait(std::string_view sample) {
    return Sample(sample).is_conclusive;
}

void WaitStateMirror::update(int rank, std::string_view sample, bool has_exited) {
    const Sample values(sample);
    exited_.at(rank) = has_exited;
    WaitState& state = wait_states_[rank];
    state.idle_polls = values.idle_polls;
    state.packet_balance = values.packet_balance;
    state.version = values.version;
    state.report.is_conclusive = values.is_conclusive;
    state.report.uses_network = true;
}

std::set<int> WaitStateMirror::find_deadlock() {
    const std::set<int> earlier = std::exchange(suspects_, detector_.find_deadlock(exited_));
    return suspects_ == earlier ? suspects_ : std::set<int>();
}

} // namespace cohort::tools
