#include "profile/screen.hpp"

#include "base/text.hpp"
#include "profile/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace cohort::profile {
namespace {

constexpr std::size_t most_late_ranks = 3;
constexpr std::size_t function_width = 30;

struct Detail {
    int delays_of_a_rank;
    std::size_t sites;
};

class Screen {
public:
    Screen(const JobProfile& job, Detail detail) : job_(job), detail_(detail) {}

    std::vector<std::string> lines() && {
        add_line("Profile of {}: {} on {}, {}", name_text(join(job_.programs, ", "), 48), counted(job_.size, "rank"),
                 counted(job_.hosts, "host"), time_text(job_.duration));
        for (const std::string& caveat : caveats_of(job_))
            add_wrapped(caveat);
        add_times();
        add_waits();
        add_sites();
        add_messages();
        add_files();
        add_findings();
        return std::move(lines_);
    }

private:
    template <typename... Arguments>
    void add_line(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
        lines_.push_back(fmt::format(format, arguments...));
    }

    void add_wrapped(std::string_view text) {
        for (bool is_first = true; const std::string& word : split_at(text, " ")) {
            if (std::exchange(is_first, false))
                lines_.push_back("  " + word);
            else if (lines_.back().size() + 1 + word.size() > screen_width)
                lines_.push_back("    " + word);
            else
                lines_.back() += ' ' + word;
        }
    }

    /// The place comes last in its line, and gets the room that is left, or else a line of its own.
    void append_place(const std::string& lead, const CallSite& site) {
        constexpr std::size_t least_room = 20;
        if (lines_.back().size() + lead.size() + place_text(site.place, least_room).size() > screen_width)
            lines_.emplace_back(14, ' ');
        lines_.back() += lead;
        lines_.back() += place_text(site.place, screen_width - lines_.back().size());
    }

    void add_spread(std::string_view title, Nanoseconds (*time_of)(const RankProfile&)) {
        Nanoseconds total = 0;
        for (const RankProfile& rank : job_.ranks)
            add(total, time_of(rank));
        const auto with_rank = [&](const RankProfile& rank) {
            return fmt::format("{:>9} (rank {})", time_text(time_of(rank)), rank.rank());
        };
        add_line("  {:<20}{:>5} {:>9}  {:<21} {}", title, percent_text(total, job_.recorded_time),
                 time_text(total / std::ssize(job_.ranks)),
                 with_rank(*std::ranges::min_element(job_.ranks, {}, time_of)),
                 with_rank(*std::ranges::max_element(job_.ranks, {}, time_of)));
    }

    void add_times() {
        add_line("{:<22}{:>5} {:>9}  {:>9}{:12} {:>9}", "Time of a rank", "share", "mean", "least", "", "most");
        add_spread("outside MPI", [](const RankProfile& rank) { return rank.outside_mpi(); });
        add_spread("in MPI", [](const RankProfile& rank) { return rank.in_mpi; });
        add_spread("  waiting for a rank", [](const RankProfile& rank) { return rank.waiting; });
    }

    void add_delays_by(int late_rank) {
        constexpr std::array reasons{"to send", "to receive", "to arrive"};
        for (int shown = 0; const Delay& delay : job_.delays) {
            if (delay.late_rank != late_rank)
                continue;
            if (shown == detail_.delays_of_a_rank || (shown != 0 && delay.time < job_.waiting / 100))
                break;
            ++shown;
            const CallSite& site = job_.sites[delay.site];
            add_line("  {:>9}  {} waited for it {},", time_text(delay.time), ranks_text(delay.waiting_ranks),
                     reasons.at(static_cast<std::size_t>(delay.cause)));
            append_place(fmt::format(" in {} at ", name_text(site.function, function_width)), site);
        }
    }

    void add_waits() {
        if (job_.waiting == 0)
            return add_line("No wait for another rank was recorded");
        std::vector<std::pair<int, Nanoseconds>> late(job_.time_by_late_rank.begin(), job_.time_by_late_rank.end());
        std::ranges::sort(late, {}, [](const auto& entry) { return std::pair(-entry.second, entry.first); });
        add_line("Who was waited for (summed over the ranks that waited)");
        Nanoseconds rest = job_.waiting;
        for (std::size_t shown = 0; const auto& [rank, time] : late) {
            if (shown == most_late_ranks || (shown != 0 && time < job_.waiting / 50))
                return add_line("  {}: {}, {} of all waiting", counted(std::ssize(late) - shown, "other rank"),
                                time_text(rest), percent_text(rest, job_.waiting));
            add_line("  rank {} kept others waiting for {}, {} of all waiting", rank, time_text(time),
                     percent_text(time, job_.waiting));
            add_delays_by(rank);
            rest = std::max<Nanoseconds>(rest - time, 0);
            ++shown;
        }
    }

    void add_sites() {
        const auto sites = std::span(job_.sites).first(std::min(job_.sites.size(), detail_.sites));
        if (sites.empty())
            return;
        std::size_t width = 14;
        for (const CallSite& site : sites)
            width = std::max(width, name_text(site.function, function_width).size());
        add_line("{:<{}} {:>9} {:>6} {:>9} {:>9} {:>9}  {}", "Costliest calls", width + 2, "time", "of MPI", "waiting",
                 "calls", "sent", "place");
        for (const CallSite& site : sites) {
            add_line("  {:<{}} {:>9} {:>6} {:>9} {:>9} {:>9}", name_text(site.function, function_width), width,
                     time_text(site.time), percent_text(site.time, job_.in_mpi), time_text(site.waiting),
                     count_text(site.calls), bytes_text(site.bytes_sent));
            append_place("  ", site);
        }
    }

    void add_messages() {
        const auto totals = [](const SizeClass& sizes) {
            return fmt::format("{} ({})", count_text(sizes.messages), bytes_text(sizes.bytes));
        };
        add_line("Messages: {} point to point, and {} for collectives, windows and files", totals(job_.messages),
                 totals(job_.internal_messages));
        constexpr std::array<std::pair<std::size_t, const char*>, 5> bands{
            {{8, "under 256 B"}, {12, "from 256 B"}, {16, "from 4 KiB"}, {20, "from 64 KiB"}, {63, "from 1 MiB"}}};
        std::vector<std::string> parts;
        for (std::size_t width = 0; const auto& [last_width, name] : bands) {
            Count messages = 0;
            for (; width <= last_width; ++width)
                add(messages, job_.sizes[width].messages);
            if (messages != 0)
                parts.push_back(fmt::format("{} {}", percent_text(messages, job_.messages.messages), name));
        }
        if (!parts.empty())
            add_line("  by size: {}", join(parts, ", "));
    }

    void add_files() {
        std::vector<std::string> parts;
        for (const auto& [name, totals] : {std::pair("read", job_.file_reads), std::pair("write", job_.file_writes)})
            if (totals.operations != 0)
                parts.push_back(fmt::format("{} of {} in all took {}", counted(totals.operations, name),
                                            bytes_text(totals.bytes), time_text(totals.time)));
        if (!parts.empty())
            add_line("Files: {}", join(parts, "; "));
    }

    void add_findings() {
        const std::vector<Finding> findings = findings_of(job_);
        if (!findings.empty())
            add_line("Findings");
        for (const Finding& finding : findings)
            add_wrapped(finding.text);
    }

    const JobProfile& job_;
    Detail detail_;
    std::vector<std::string> lines_;
};

} // namespace

std::vector<std::string> screen_of(const JobProfile& job) {
    std::vector<std::string> lines = Screen(job, {.delays_of_a_rank = 2, .sites = 8}).lines();
    return lines.size() <= screen_height ? lines : Screen(job, {.delays_of_a_rank = 1, .sites = 5}).lines();
}

} // namespace cohort::profile
