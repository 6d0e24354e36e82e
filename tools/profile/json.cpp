// The only file that includes the JSON library, which compiles slowly.
#include "profile/json.hpp"

#include "base/text.hpp"
#include "profile/findings.hpp"

#include <fmt/core.h>
#define JSON_NO_IO
#include <nlohmann/json.hpp>

namespace cohort::profile {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& value) {
    return replace_all(value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace), "<", "\\u003c");
}

/// Writes the elements of an array as they come, one to a line.
class Elements {
public:
    explicit Elements(const Sink& out) : out_(out) {}

    void add_text(std::string_view json) {
        out_(std::exchange(separator_, ",\n"));
        out_(json);
    }
    void add(const Json& value) { add_text(text_of(value)); }

private:
    const Sink& out_;
    std::string_view separator_ = "\n";
};

/// Leaves the object open for `write_array`.
void open_object(const Json& members, const Sink& out) {
    std::string text = text_of(members);
    text.pop_back();
    out(text);
}

void write_array(std::string_view name, const Sink& out, const std::function<void(Elements&)>& fill) {
    out(fmt::format(",\n\"{}\":[", name));
    Elements elements(out);
    fill(elements);
    out("]");
}

Json files_json(const FileTotals& totals) {
    return {{"operations", totals.operations}, {"bytes", totals.bytes}, {"time", totals.time}};
}

Json rank_json(const JobProfile& job, const RankProfile& rank) {
    const Summary& summary = rank.snapshot.summary;
    RankRuns cpus;
    for (int cpu = 0; cpu < static_cast<int>(summary.cpus.size()); ++cpu)
        if (summary.cpus[cpu])
            append_rank(cpus, cpu);
    constexpr std::array clocks{"same", "sampled", "real_time"};
    return {{"rank", rank.rank()},
            {"host", summary.host.data()},
            {"program", summary.program.data()},
            {"cpus", cpus},
            {"clock", clocks.at(static_cast<std::size_t>(rank.clock.basis))},
            {"start", job.since_start(rank, summary.start)},
            {"end", job.since_start(rank, summary.end)},
            {"cut_short", rank.was_cut_short()},
            {"recorded", summary.recorded_time},
            {"outside_mpi", rank.outside_mpi()},
            {"in_mpi", rank.in_mpi},
            {"waiting", rank.waiting},
            {"waited_for", job.waited_for(rank.rank())},
            {"reads", files_json(summary.file_reads)},
            {"writes", files_json(summary.file_writes)},
            {"uncounted", summary.uncounted},
            {"dropped_events", summary.dropped_events}};
}

Json site_json(const CallSite& site) {
    return {{"function", site.function},     {"place", site.place},
            {"calls", site.calls},           {"time", site.time},
            {"waiting", site.waiting},       {"longest", site.longest},
            {"bytes_sent", site.bytes_sent}, {"most_time", site.most_time},
            {"most_rank", site.most_rank}};
}

Json delay_json(const Delay& delay) {
    return {{"late_rank", delay.late_rank}, {"site", delay.site}, {"cause", std::string(name_of(delay.cause))},
            {"calls", delay.calls},         {"time", delay.time}, {"waiting_ranks", delay.waiting_ranks}};
}

Json trace_summary(const JobProfile& job) {
    return {{"events", job.events},
            {"dropped_events", job.dropped_events},
            {"longest_dropped", job.longest_dropped},
            {"note", dropped_text(job)}};
}

/// A rank's calls by thread, in the order of their starts and on the job's clock.
std::map<int, std::vector<Event>> lanes_of(const JobProfile& job, const RankProfile& rank) {
    std::map<int, std::vector<Event>> lanes{{0, {}}};
    for (Event event : rank.snapshot.events) {
        const Nanoseconds end = std::max<Nanoseconds>(job.since_start(rank, event.start + event.duration), 0);
        event.start = std::clamp<Nanoseconds>(job.since_start(rank, event.start), 0, end);
        event.duration = end - event.start;
        lanes[event.thread].push_back(event);
    }
    for (auto& [thread, events] : lanes)
        std::ranges::sort(events, {}, [](const Event& event) { return std::pair(event.start, -event.duration); });
    return lanes;
}

/// There are too many of these to build an object for each. They hold only numbers and what the library has written.
std::string trace_event(const std::array<std::string, 2>& name_and_place, int rank, const Event& event) {
    const bool has_waited = event.waited_for != nobody;
    return fmt::format(
        R"({{"name":{},"cat":"{}","ph":"X","pid":{},"tid":{},"ts":{}.{:03},"dur":{}.{:03},"args":{{"place":{}{}}}}})",
        name_and_place[0], has_waited ? "wait" : "mpi", rank, event.thread, event.start / microsecond,
        event.start % microsecond, event.duration / microsecond, event.duration % microsecond, name_and_place[1],
        has_waited ? fmt::format(R"(,"waited_for":{})", event.waited_for) : "");
}

Json process_metadata(const char* name, int rank, const char* key, Json value) {
    return {{"name", name}, {"ph", "M"}, {"pid", rank}, {"args", {{key, std::move(value)}}}};
}

} // namespace

void write_profile_json(const JobProfile& job, const Sink& out) {
    open_object({{"format", "cohort-profile"},
                 {"version", format_version},
                 {"programs", job.programs},
                 {"size", job.size},
                 {"hosts", job.hosts},
                 {"duration", job.duration},
                 {"missing_ranks", job.missing},
                 {"caveats", caveats_of(job)},
                 {"trace", trace_summary(job)}},
                out);
    write_array("findings", out, [&](Elements& list) {
        for (const Finding& finding : findings_of(job))
            list.add({{"kind", std::string(finding.kind)}, {"text", finding.text}});
    });
    write_array("ranks", out, [&](Elements& list) {
        for (const RankProfile& rank : job.ranks)
            list.add(rank_json(job, rank));
    });
    write_array("sites", out, [&](Elements& list) {
        for (const CallSite& site : job.sites)
            list.add(site_json(site));
    });
    write_array("waits", out, [&](Elements& list) {
        for (const Delay& delay : job.delays)
            list.add(delay_json(delay));
    });
    write_array("message_sizes", out, [&](Elements& list) {
        for (std::size_t width = 0; width < job.sizes.size(); ++width)
            if (const auto [messages, bytes] = job.sizes[width]; messages != 0) {
                const std::uint64_t limit = std::uint64_t{1} << width;
                list.add({{"least", limit / 2}, {"most", limit - 1}, {"messages", messages}, {"bytes", bytes}});
            }
    });
    write_array("traffic", out, [&](Elements& list) {
        for (const RankProfile& rank : job.ranks)
            for (const Traffic& to : rank.snapshot.traffic)
                list.add_text(fmt::format("[{},{},{},{},{},{}]", rank.rank(), to.rank, to.messages, to.bytes,
                                          to.internal_messages, to.internal_bytes));
    });
    out("}\n");
}

void write_trace_json(const JobProfile& job, const Sink& out) {
    std::vector<std::array<std::string, 2>> texts;
    texts.reserve(job.sites.size());
    for (const CallSite& site : job.sites)
        texts.push_back({text_of(site.function), text_of(site.place)});

    open_object({{"displayTimeUnit", "ns"}, {"otherData", trace_summary(job)}}, out);
    write_array("traceEvents", out, [&](Elements& list) {
        for (const RankProfile& rank : job.ranks) {
            const Count dropped = rank.snapshot.summary.dropped_events;
            const std::string name = fmt::format("rank {} on {}{}", rank.rank(), rank.host(),
                                                 dropped == 0 ? "" : ", less " + counted(dropped, "short call"));
            list.add(process_metadata("process_name", rank.rank(), "name", name));
            list.add(process_metadata("process_sort_index", rank.rank(), "sort_index", rank.rank()));
            for (const auto& [thread, events] : lanes_of(job, rank))
                for (const Event& event : events)
                    list.add_text(trace_event(texts[rank.sites[event.site]], rank.rank(), event));
        }
    });
    out("}\n");
}

void write_lanes_json(const JobProfile& job, const Sink& out) {
    out("[");
    Elements list(out);
    for (const RankProfile& rank : job.ranks)
        for (const auto& [thread, events] : lanes_of(job, rank)) {
            list.add_text(fmt::format("[{},{},[", rank.rank(), thread));
            for (std::string_view separator; const Event& event : events)
                out(fmt::format("{}{},{},{},{}", std::exchange(separator, ","), event.start, event.duration,
                                rank.sites[event.site], event.waited_for));
            out("]]");
        }
    out("]\n");
}

} // namespace cohort::profile
