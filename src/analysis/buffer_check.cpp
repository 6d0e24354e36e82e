#include "analysis/buffer_check.hpp"

#include "analysis/misuse.hpp"
#include "base/hash.hpp"
#include "datatype/runs.hpp"
#include "engine/engine.hpp"

namespace cohort::analysis {
namespace {

std::size_t checksum_of(const Buffer& buffer) {
    std::uint64_t checksum = 0;
    visit_runs(buffer, [&](const std::byte* run, Count bytes) {
        const std::string_view text(reinterpret_cast<const char*>(run), bytes);
        checksum = hash_combine(checksum, static_cast<std::int64_t>(std::hash<std::string_view>()(text)));
        return true;
    });
    return checksum;
}

/// Calls `visit(begin, end)`.
void visit_first_runs(const Buffer& buffer, const auto& visit) {
    std::size_t visited = 0;
    visit_runs(buffer, [&](const std::byte* run, Count bytes) {
        visit(reinterpret_cast<std::uintptr_t>(run), reinterpret_cast<std::uintptr_t>(run) + bytes);
        return ++visited < BufferCheck::most_runs;
    });
}

} // namespace

void BufferCheck::expect_free(std::uintptr_t begin, std::uintptr_t end, const Site& site) const {
    const auto after = runs_.lower_bound(end);
    if (after != runs_.begin() && std::prev(after)->second.end > begin)
        report_misuse(fmt::format("the buffer of {} overlaps that of {}, which has not been completed", describe(site),
                                  describe(*std::prev(after)->second.site)));
}

void BufferCheck::expect_free(const Buffer& buffer, const Site& site) const {
    if (!runs_.empty())
        visit_first_runs(buffer, [&](std::uintptr_t begin, std::uintptr_t end) { expect_free(begin, end, site); });
}

void BufferCheck::expect_apart(const Buffer& outgoing, const Buffer& incoming, const Site& site) {
    if (outgoing.is_contiguous() && incoming.is_contiguous() &&
        std::max(outgoing.data(), incoming.data()) <
            std::min(displaced(outgoing.data(), outgoing.bytes()), displaced(incoming.data(), incoming.bytes())))
        report_misuse(fmt::format("the two buffers of {} overlap", describe(site)));
}

void BufferCheck::add(Request& request, const Site& site, std::optional<Buffer> outgoing,
                      std::optional<Buffer> incoming) {
    entries_[request.handle] = {
        &request, outgoing, incoming, {outgoing ? outgoing->type : nullptr, incoming ? incoming->type : nullptr}};
    note_started(request.handle, site);
}

void BufferCheck::note_started(std::uintptr_t handle, const Site& site) {
    const auto found = entries_.find(handle);
    if (found == entries_.end() || found->second.site || !found->second.request->active)
        return;
    Entry& entry = found->second;
    sites_[&entry.request->completion] = entry.site = &site;
    entry.start = now();
    if (entry.outgoing)
        entry.checksum = checksum_of(*entry.outgoing);
    if (!entry.incoming)
        return;
    expect_free(*entry.incoming, site);
    visit_first_runs(*entry.incoming, [&](std::uintptr_t begin, std::uintptr_t end) {
        if (const auto after = runs_.lower_bound(end); after != runs_.begin() && std::prev(after)->second.end > begin)
            report_misuse(fmt::format("the datatype of {} names some bytes twice", describe(site)));
        runs_[begin] = {end, &site};
    });
}

void BufferCheck::note_tested(std::uintptr_t handle, const Site& site, bool is_last_look) {
    const auto found = entries_.find(handle);
    if (found == entries_.end() || !found->second.site)
        return;
    Entry& entry = found->second;
    if (entry.request->active && !is_last_look)
        return warn_if_polled_for_long(entry);
    if (entry.outgoing && checksum_of(*entry.outgoing) != entry.checksum)
        report_misuse(
            fmt::format("the buffer of {} was changed before {} completed it", describe(*entry.site), describe(site)));
    release(entry);
}

/// No deadlock is ever reported of a rank that polls.
void BufferCheck::warn_if_polled_for_long(const Entry& entry) {
    constexpr Nanoseconds patience = 20 * second;
    if (entry.outgoing && !entry.request->completion.is_done() && !entry.request->is_collective() &&
        now() - entry.start > patience && !std::exchange(has_warned_, true))
        warn("rank {}: check: the message of {} has found no receive for {} s. With --check no send is buffered, so a "
             "program that relies on buffering never ends",
             engine().job.rank, describe(*entry.site), patience / second);
}

void BufferCheck::release(Entry& entry) {
    if (!std::exchange(entry.site, nullptr))
        return;
    sites_.erase(&entry.request->completion);
    if (entry.incoming)
        visit_first_runs(*entry.incoming, [&](std::uintptr_t begin, std::uintptr_t /*end*/) { runs_.erase(begin); });
}

void BufferCheck::forget(std::uintptr_t handle) {
    if (auto entry = entries_.extract(handle))
        release(entry.mapped());
}

const Site* BufferCheck::site_of(const Completion& completion) const {
    const auto found = sites_.find(&completion);
    return found == sites_.end() ? nullptr : found->second;
}

} // namespace cohort::analysis
