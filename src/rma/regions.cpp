#include "rma/regions.hpp"

#include "base/error.hpp"

#include <limits>
#include <span>

namespace cohort::rma {
namespace {

Count address_of(const void* pointer) {
    return reinterpret_cast<std::intptr_t>(pointer);
}

/// `end_of_last_from(address)` is the end of the last region that begins there or below, or 0 if there is none.
template <typename FindEnd>
bool is_covered(const Buffer& buffer, const FindEnd& end_of_last_from) {
    const auto covers = [&](Span span) {
        if (span.begin < 0 || span.end > std::numeric_limits<Count>::max())
            return false;
        for (auto held_until = static_cast<Count>(span.begin); held_until < span.end;) { // Regions may touch.
            const Count end = end_of_last_from(held_until);
            if (end <= held_until)
                return false;
            held_until = end;
        }
        return true;
    };
    return covers(span_of(address_of(buffer.base), buffer.count, *buffer.type)) ||
           visit_runs(buffer, [&](const std::byte* run, Count bytes) {
               return covers({address_of(run), WideCount{address_of(run)} + bytes});
           });
}

} // namespace

bool RegionTable::contains(const Buffer& buffer) const {
    const std::span regions(regions_.data(), size_);
    return is_covered(buffer, [&](Count address) {
        const auto next = std::ranges::upper_bound(regions, address, {}, &Region::begin);
        return next == regions.begin() ? 0 : std::prev(next)->end;
    });
}

void Regions::attach(const void* base, Count bytes) {
    const Count begin = address_of(base);
    if (bytes == 0) {
        ++empty_[begin];
        return;
    }
    Count end = 0;
    if (__builtin_add_overflow(begin, bytes, &end))
        fail(MPI_ERR_RMA_ATTACH, "{} bytes at {} are more than any memory", bytes, base);
    if (auto before = ends_.lower_bound(end); before != ends_.begin() && (--before)->second > begin)
        fail(MPI_ERR_RMA_ATTACH, "the {} bytes at {} overlap the {} bytes at {:#x}, which are attached already", bytes,
             base, before->second - before->first, before->first);
    ends_.emplace(begin, end);
}

void Regions::detach(const void* base) {
    if (ends_.erase(address_of(base)) > 0)
        return;
    const auto found = empty_.find(address_of(base));
    if (found == empty_.end())
        fail(MPI_ERR_BASE, "no memory that is attached to the window starts at {}", base);
    if (--found->second == 0)
        empty_.erase(found);
}

bool Regions::contains(const Buffer& buffer) const {
    return is_covered(buffer, [&](Count address) {
        const auto next = ends_.upper_bound(address);
        return next == ends_.begin() ? 0 : std::prev(next)->second;
    });
}

void Regions::publish(RegionTable& table) const {
    table.size_ = 0;
    for (auto region = ends_.begin(); region != ends_.end() && table.size_ < RegionTable::capacity; ++region)
        table.regions_[table.size_++] = {region->first, region->second};
}

} // namespace cohort::rma
