#include "analysis/recorder.hpp"

#include "base/text.hpp"
#include "control/mpirun_keys.hpp"
#include "engine/engine.hpp"
#include "registry/counters.hpp"
#include "registry/settings.hpp"

#include <algorithm>
#include <bit>

#include <sched.h>

namespace cohort::analysis {
namespace {

std::optional<ipc::Segment> attach_parents_record() try {
    const char* digits = std::getenv(mpirun_keys::profile_variable);
    const std::string bytes = from_hexadecimal(digits ? digits : "");
    ipc::Segment::Address address{};
    if (bytes.size() != sizeof address)
        return std::nullopt;
    bytes.copy(reinterpret_cast<char*>(&address), sizeof address);
    return address.bytes >= sizeof(profile::Record) ? ipc::Segment::attach(address) : std::nullopt;
} catch (const Error& error) {
    warn("rank {} will be missing from the profile: {}", engine().job.rank, error.message);
    return std::nullopt;
}

ipc::Segment open_record() {
    std::optional<ipc::Segment> memory = attach_parents_record();
    if (!memory)
        memory = ipc::Segment::create(profile::Record::bytes_for(settings().traced_events(), engine().job.size));
    memory->close_descriptor();
    return std::move(*memory);
}

/// Null if the table is full. The entry is complete before it is counted, in case the rank is killed.
template <typename Entry, std::size_t capacity>
Entry* append(std::array<Entry, capacity>& table, std::uint32_t& count, const Entry& entry) {
    if (count >= capacity)
        return nullptr;
    table[count] = entry;
    std::atomic_signal_fence(std::memory_order_release);
    return &table[count++];
}

void add_change(profile::FileTotals& totals, profile::FileTotals& seen, const FileCounters& counted, bool adds) {
    const profile::FileTotals before = std::exchange(seen, {counted.operations, counted.bytes, counted.time});
    if (adds)
        totals = {totals.operations + seen.operations - before.operations, totals.bytes + seen.bytes - before.bytes,
                  totals.time + seen.time - before.time};
}

} // namespace

Recorder::Recorder() : memory_(open_record()), traffic_(engine().job.size) {
    const Job& job = engine().job;
    profile::Summary& own = summary();
    if (own.size != 0)
        return;
    job.host_name.copy(own.host.data(), own.host.size() - 1);
    std::string_view(program_invocation_short_name).copy(own.program.data(), own.program.size() - 1);
    if (cpu_set_t cpus{}; sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        for (std::size_t cpu = 0; cpu < own.cpus.size(); ++cpu)
            own.cpus[cpu] = CPU_ISSET(cpu, &cpus);
    timespec real_time{};
    clock_gettime(CLOCK_REALTIME, &real_time);
    own.start = own.end = now();
    own.to_real_time = real_time.tv_sec * second + real_time.tv_nsec - own.start;
    own.rank = job.rank;
    own.size = job.size;
}

std::optional<std::uint32_t> Recorder::add_text(const std::string& text) {
    if (const auto known = texts_.find(text); known != texts_.end())
        return known->second;
    const std::uint32_t offset = summary().text_bytes;
    if (offset + text.size() >= record_.texts.size())
        return std::nullopt;
    text.copy(&record_.texts[offset], text.size());
    summary().text_bytes += text.size() + 1;
    return texts_[text] = offset;
}

int Recorder::add_site(Site& site) {
    const std::optional<std::uint32_t> function = add_text(site.function);
    const std::optional<std::uint32_t> module = add_text(site.module);
    if (function && module &&
        append(record_.sites, summary().site_count, {*function, *module, site.address, 0, 0, 0, 0}))
        site.index_in_profile = static_cast<int>(summary().site_count) - 1;
    else
        ++summary().uncounted;
    return site.index_in_profile;
}

void Recorder::add_call(const profile::Event& call) {
    profile::Site& site = record_.sites[call.site];
    ++site.calls;
    site.time += call.duration;
    site.longest = std::max(site.longest, call.duration);
    if (events_.empty())
        return;
    profile::Summary& own = summary();
    if (own.event_count == events_.size())
        drop_shorter_events();
    if (call.duration < own.shortest_event) {
        ++own.dropped_events;
        return;
    }
    events_[own.event_count] = call;
    std::atomic_signal_fence(std::memory_order_release);
    ++own.event_count;
}

void Recorder::drop_shorter_events() {
    std::vector<Nanoseconds> durations(events_.size());
    std::ranges::transform(events_, durations.begin(), &profile::Event::duration);
    const auto median = durations.begin() + std::ssize(durations) / 2;
    std::ranges::nth_element(durations, median);
    profile::Summary& own = summary();
    own.shortest_event = *median + 1;
    const auto dropped = std::ranges::remove_if(
        events_, [&](Nanoseconds duration) { return duration < own.shortest_event; }, &profile::Event::duration);
    own.event_count -= dropped.size();
    own.dropped_events += std::ssize(dropped);
}

void Recorder::add_wait(int site, int rank, profile::Cause cause, Nanoseconds time) {
    const std::uint64_t key = (std::uint64_t(site) << 32 | std::uint64_t(rank)) << 2 | std::uint64_t(cause);
    const auto known = waits_.find(key);
    profile::Wait* wait = known != waits_.end() ? known->second
                                                : append(record_.waits, summary().wait_count,
                                                         {static_cast<std::uint32_t>(site), rank, cause, 0, 0, 0});
    if (!wait) {
        ++summary().uncounted;
        return;
    }
    if (known == waits_.end())
        waits_[key] = wait;
    ++wait->calls;
    wait->time += time;
}

void Recorder::add_message(int site, int destination, Count bytes, bool is_internal) {
    if (site >= 0)
        record_.sites[site].bytes_sent += bytes;
    if (!is_internal) {
        profile::SizeClass& sizes = summary().sizes[std::bit_width(static_cast<std::uint64_t>(bytes))];
        ++sizes.messages;
        sizes.bytes += bytes;
    }
    if (destination >= std::ssize(traffic_)) // It is of another job.
        return;
    profile::Traffic*& traffic = traffic_[destination];
    if (!traffic && !(traffic = append(record_.traffic, summary().traffic_count, {destination, 0, 0, 0, 0}))) {
        ++summary().uncounted;
        return;
    }
    ++(is_internal ? traffic->internal_messages : traffic->messages);
    (is_internal ? traffic->internal_bytes : traffic->bytes) += bytes;
}

void Recorder::add_file_accesses(bool were_recorded) {
    add_change(summary().file_reads, reads_seen_, counters.file_reads, were_recorded);
    add_change(summary().file_writes, writes_seen_, counters.file_writes, were_recorded);
}

} // namespace cohort::analysis
