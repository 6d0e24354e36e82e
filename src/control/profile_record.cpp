#include "control/profile_record.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <cstring>

namespace cohort::profile {
namespace {

/// Even in a very large job, a rank's timeline shows its longest calls.
constexpr Count fewest_events = 64;

/// As a time, this is half a year.
constexpr Count largest_amount = Count{1} << 54;

template <typename T>
void append(std::string& bytes, std::span<T> items) {
    bytes.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

void expect(bool well_formed) {
    if (!well_formed)
        fail(MPI_ERR_OTHER, "a rank's profile is damaged");
}

template <typename Container>
void take(std::string_view& bytes, Container& items, std::uint64_t count) {
    constexpr std::size_t item_bytes = sizeof(typename Container::value_type);
    expect(count <= bytes.size() / item_bytes);
    items.resize(count);
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(items.data()), count * item_bytes));
}

void expect_amounts(std::initializer_list<Count> amounts) {
    expect(std::ranges::all_of(amounts, [](Count amount) { return amount >= 0 && amount < largest_amount; }));
}

/// A monotonic clock may have run for years.
void expect_times(std::initializer_list<Nanoseconds> times) {
    expect(std::ranges::all_of(times, [](Nanoseconds time) { return time >= 0 && time < forever / 4; }));
}

void check(Summary& summary) {
    expect(summary.rank >= 0 && summary.rank < summary.size && summary.size <= 1 << 24);
    expect_times({summary.start, summary.end, summary.recording_since, summary.calling_since});
    expect(summary.to_real_time > -forever / 2 && summary.to_real_time < forever / 2);
    for (const ClockSample& sample : summary.clock_samples)
        expect_times({sample.own, sample.reference});
    expect_amounts({summary.end - summary.start, summary.recorded_time, summary.dropped_events, summary.shortest_event,
                    summary.uncounted});
    for (const SizeClass& sizes : summary.sizes)
        expect_amounts({sizes.messages, sizes.bytes});
    for (const FileTotals& totals : {summary.file_reads, summary.file_writes})
        expect_amounts({totals.operations, totals.bytes, totals.time});
    expect(summary.calling_since == 0 || (summary.calling_site >= 0 && summary.calling_site < summary.site_count));
    summary.host.back() = summary.program.back() = '\0';
}

/// Counts what the rank was in the middle of.
void finish(Snapshot& snapshot) {
    Summary& summary = snapshot.summary;
    if (summary.recording_since != 0)
        summary.recorded_time += std::clamp<Nanoseconds>(summary.end - summary.recording_since, 0, largest_amount);
    if (summary.calling_since == 0)
        return;
    const auto duration = std::clamp<Nanoseconds>(summary.end - summary.calling_since, 0, largest_amount);
    Site& site = snapshot.sites[summary.calling_site];
    ++site.calls;
    site.time += duration;
    site.longest = std::max(site.longest, duration);
    snapshot.events.push_back(
        {summary.calling_since, duration, static_cast<std::uint16_t>(summary.calling_site), 0, nobody});
}

} // namespace

std::size_t Record::bytes_for(Count job_events, int ranks) {
    return sizeof(Record) + sizeof(Event) * (job_events == 0 ? 0 : std::max(job_events / ranks, fewest_events));
}

std::string take_snapshot(std::span<std::byte> memory, Nanoseconds end) {
    auto& record = *reinterpret_cast<Record*>(memory.data());
    Summary summary = record.summary;
    if (summary.size == 0)
        return "";
    if (summary.recording_since != 0)
        summary.end = std::max(end, summary.recording_since);
    const auto used = [](auto table, auto& count) {
        return table.first(count = std::min<std::size_t>(count, table.size()));
    };
    std::string tables;
    append(tables, used(std::span<char>(record.texts), summary.text_bytes));
    append(tables, used(std::span<Site>(record.sites), summary.site_count));
    append(tables, used(std::span<Wait>(record.waits), summary.wait_count));
    append(tables, used(std::span<Traffic>(record.traffic), summary.traffic_count));
    append(tables, used(record.events(memory.size()), summary.event_count));
    std::string bytes;
    append(bytes, std::span(&summary, 1));
    return bytes + tables;
}

Snapshot Snapshot::parse(std::string_view bytes) {
    Snapshot snapshot{};
    Summary& summary = snapshot.summary;
    expect(bytes.size() >= sizeof summary);
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&summary), sizeof summary));
    check(summary);
    take(bytes, snapshot.texts, summary.text_bytes);
    take(bytes, snapshot.sites, summary.site_count);
    take(bytes, snapshot.waits, summary.wait_count);
    take(bytes, snapshot.traffic, summary.traffic_count);
    take(bytes, snapshot.events, summary.event_count);
    expect(bytes.empty());

    const auto is_rank = [&](std::int64_t rank) { return rank >= 0 && rank < summary.size; };
    for (const Site& site : snapshot.sites) {
        expect(site.function < summary.text_bytes && site.module < summary.text_bytes);
        expect_amounts({site.calls, site.time, site.longest, site.bytes_sent});
    }
    for (const Wait& wait : snapshot.waits) {
        expect(wait.site < summary.site_count && is_rank(wait.rank) && wait.cause <= Cause::late_member);
        expect_amounts({wait.calls, wait.time});
    }
    for (const Traffic& traffic : snapshot.traffic) {
        expect(is_rank(traffic.rank));
        expect_amounts({traffic.messages, traffic.bytes, traffic.internal_messages, traffic.internal_bytes});
    }
    for (const Event& event : snapshot.events) {
        expect(event.site < summary.site_count && (event.waited_for == nobody || is_rank(event.waited_for)));
        expect_times({event.start});
        expect_amounts({event.duration});
    }
    finish(snapshot);
    return snapshot;
}

} // namespace cohort::profile
