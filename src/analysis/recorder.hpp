/// Fills the tables of this rank's profile record (control/profile_record.hpp).
#pragma once

#include "analysis/call_sites.hpp"
#include "control/profile_record.hpp"
#include "ipc/segment.hpp"

#include <unordered_map>

namespace cohort::analysis {

class Recorder {
public:
    /// Attaches the record that the rank's parent has made, or else makes one. It may hold what an earlier program of
    /// this rank has recorded.
    Recorder();

    profile::Summary& summary() const { return record_.summary; }
    std::string snapshot() const { return profile::take_snapshot({memory_.data(), memory_.address().bytes}, now()); }

    /// The site's index in the record, or -1 if there is no room for it.
    int index_of(Site& site) { return site.index_in_profile >= 0 ? site.index_in_profile : add_site(site); }

    void add_call(const profile::Event& call);
    void add_wait(int site, int rank, profile::Cause cause, Nanoseconds time);
    /// `site` may be -1.
    void add_message(int site, int destination, Count bytes, bool is_internal);
    /// Takes the totals from the library's counters, less those of the times when nothing was recorded.
    void add_file_accesses(bool were_recorded);

private:
    int add_site(Site& site);
    std::optional<std::uint32_t> add_text(const std::string& text);
    void drop_shorter_events();

    ipc::Segment memory_;
    profile::Record& record_ = *reinterpret_cast<profile::Record*>(memory_.data());
    std::span<profile::Event> events_ = record_.events(memory_.address().bytes);
    std::unordered_map<std::string, std::uint32_t> texts_;
    std::unordered_map<std::uint64_t, profile::Wait*> waits_;
    std::vector<profile::Traffic*> traffic_; ///< By destination.
    profile::FileTotals reads_seen_{};
    profile::FileTotals writes_seen_{};
};

} // namespace cohort::analysis
