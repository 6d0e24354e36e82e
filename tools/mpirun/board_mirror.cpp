#include "mpirun/board_mirror.hpp"

#include <fmt/core.h>

#include <sstream>
#include <utility>

namespace cohort::tools {
namespace {

struct Sample {
    explicit Sample(std::string_view text) {
        std::istringstream(std::string(text)) >> looks >> network_balance >> is_conclusive >> episode;
    }

    std::uint64_t looks = 0;
    std::uint32_t network_balance = 0;
    bool is_conclusive = false;
    std::uint64_t episode = 0;
};

} // namespace

std::string sample_of(Notice& notice) {
    // The episode is read last, so that an unchanged one vouches for the rest.
    const std::uint64_t looks = notice.looks.fetch_add(0); // A write, as in the detector.
    const std::uint32_t balance = notice.network_balance;
    const std::unique_ptr<WaitReport> report = read_report(notice);
    return fmt::format("{} {} {:d} {}", looks, balance, report && report->is_conclusive, notice.episode.load());
}

bool shows_conclusive_wait(std::string_view sample) {
    return Sample(sample).is_conclusive;
}

void BoardMirror::update(int rank, std::string_view sample, bool has_exited) {
    const Sample values(sample);
    exited_.at(rank) = has_exited;
    Notice& notice = board_[rank];
    notice.looks = values.looks;
    notice.network_balance = values.network_balance;
    notice.episode = values.episode;
    notice.report.is_conclusive = values.is_conclusive;
    notice.report.uses_network = true;
}

std::set<int> BoardMirror::visit() {
    const std::set<int> earlier = std::exchange(suspects_, detector_.visit(exited_));
    return suspects_ == earlier ? suspects_ : std::set<int>();
}

} // namespace cohort::tools
