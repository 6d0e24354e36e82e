#include "rma/regions.hpp"

#include "base/error.hpp"

#include <limits>

namespace cohort::rma {
namespace {

Count address_of(const void* pointer) {
    return reinterpret_cast<std::intptr_t>(pointer);
}

} // namespace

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

bool Regions::contains(Span span) const {
    if (span.begin < 0 || span.end > std::numeric_limits<Count>::max())
        return false;
    for (auto held_until = static_cast<Count>(span.begin); held_until < span.end;) { // Regions may touch.
        auto region = ends_.upper_bound(held_until);
        if (region == ends_.begin() || (--region)->second <= held_until)
            return false;
        held_until = region->second;
    }
    return true;
}

bool Regions::contains(const Buffer& buffer) const {
    return contains(span_of(address_of(buffer.base), buffer.count, *buffer.type)) ||
           visit_runs(buffer, [&](const std::byte* run, Count bytes) {
               return contains(Span{address_of(run), WideCount{address_of(run)} + bytes});
           });
}

} // namespace cohort::rma
