/// The fuzzing target for ranks' profiles, and the report that is made of them.
#pragma once

#include "fuzz/input.hpp"
#include "profile/json.hpp"
#include "profile/screen.hpp"

#include <algorithm>

namespace cohort::fuzz {

/// Random bytes are too seldom a snapshot. So this makes one with tables of the right lengths, and then damages it.
inline std::string snapshot_from(Input& input) {
    const auto amount = [&] {
        const Count digits = input.take<std::uint8_t>();
        return digits << (input.take<std::uint8_t>() % 54);
    };
    const auto small = [&] { return input.take<std::uint8_t>() % 4U; };
    profile::Summary summary{};
    summary.rank = input.take<std::uint8_t>();
    summary.size = summary.rank + 4;
    input.word().copy(summary.host.data(), summary.host.size());
    input.word().copy(summary.program.data(), summary.program.size());
    summary.cpus = small();
    for (Count* field : {&summary.start, &summary.end, &summary.recorded_time, &summary.recording_since,
                         &summary.calling_since, &summary.clock_samples[0].own, &summary.clock_samples[0].reference,
                         &summary.clock_samples[1].own, &summary.clock_samples[1].reference, &summary.to_real_time,
                         &summary.sizes[3].messages, &summary.file_reads.operations, &summary.dropped_events})
        *field = amount();
    summary.end = summary.start + summary.end / 256;
    std::string tables = input.word() + '\0';
    summary.text_bytes = tables.size();
    const auto append = [&](const auto& entry) { tables.append(reinterpret_cast<const char*>(&entry), sizeof entry); };
    const auto site = [&] { return static_cast<std::uint16_t>(small() % std::max(summary.site_count, 1U)); };
    const auto rank = [&] { return static_cast<std::int32_t>(small()); };
    for (; small() != 0; ++summary.site_count)
        append(profile::Site{0, 0, small(), amount(), amount(), amount(), amount()});
    for (; small() != 0; ++summary.wait_count)
        append(profile::Wait{site(), rank(), static_cast<profile::Cause>(small() % 3), 0, amount(), amount()});
    for (; small() != 0; ++summary.traffic_count)
        append(profile::Traffic{rank(), amount(), amount(), amount(), amount()});
    for (; small() != 0; ++summary.event_count)
        append(profile::Event{amount(), amount(), site(), input.take<std::uint8_t>(), rank() - 1});
    std::string bytes = std::string(reinterpret_cast<const char*>(&summary), sizeof summary) + tables;
    while (small() == 1) {
        const std::size_t position = input.take<std::uint16_t>() % bytes.size();
        bytes[position] = input.take<char>();
    }
    return small() == 1 ? bytes.substr(0, input.take<std::uint16_t>()) : bytes;
}

inline void profile_report(Input input) {
    std::vector<std::string> snapshots;
    while (!input.rest.empty())
        snapshots.push_back(snapshot_from(input));
    const auto job = profile::JobProfile::merge(std::move(snapshots), 0, [](const std::string& module, auto address) {
        return module + std::to_string(address);
    });
    if (job.ranks.empty())
        return;
    const std::vector<std::string> lines = profile::screen_of(job);
    require(lines.size() <= profile::screen_height);
    for (const std::string& line : lines)
        require(line.size() <= profile::screen_width &&
                std::ranges::none_of(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }));
    for (const auto write : {profile::write_profile_json, profile::write_trace_json, profile::write_lanes_json})
        write(job, [](std::string_view text) {
            require(std::ranges::none_of(text, [](unsigned char byte) { return byte == '<' || byte > 0x7f; }));
        });
}

} // namespace cohort::fuzz
