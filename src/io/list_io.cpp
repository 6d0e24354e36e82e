#include "io/list_io.hpp"

#include "base/bytes.hpp"
#include "registry/tunables.hpp"

#include <algorithm>

namespace cohort::io {
namespace {

/// A page of a mapping costs about as much as two calls of pwrite.
constexpr Count longest_stride_for_mapping = 2 * kibibyte;
constexpr Count longest_mapping = 4 * mebibyte;

/// The first of `runs`, and as many as follow it while `continues(previous, next)` holds.
template <typename Run>
std::span<Run> leading(std::span<Run> runs, const auto& continues) {
    std::size_t count = 1;
    while (count < runs.size() && continues(runs[count - 1], runs[count]))
        ++count;
    return runs.first(count);
}

bool touches(const Range& previous, const Range& next) {
    return previous.end == next.begin;
}

} // namespace

bool ListIo::flush() {
    bool goes_on = true;
    for (Runs rest = runs_; goes_on && !rest.empty();) {
        const Runs contiguous = leading(rest, touches);
        const Runs cluster = leading_cluster(rest);
        const bool has_holes = cluster.size() > contiguous.size();
        if (!has_holes)
            goes_on = move_directly(contiguous);
        else if (direction_ == Direction::read)
            goes_on = read_by_sieving(cluster);
        else if (!try_scatter(cluster))
            move_directly(cluster);
        rest = rest.subspan(has_holes ? cluster.size() : contiguous.size());
    }
    runs_.clear();
    return goes_on;
}

/// Short runs that ascend and lie close together.
ListIo::Runs ListIo::leading_cluster(Runs runs) const {
    const Count distance = storage_.sieving_distance();
    const Count limit = runs.front().begin + (direction_ == Direction::read ? sieve_bytes_ : longest_mapping);
    return leading(runs, [&](const Range& previous, const Range& next) {
        return previous.end <= next.begin && next.end <= std::min(previous.end + distance, limit) &&
               previous.bytes() <= distance;
    });
}

bool ListIo::read_by_sieving(Runs cluster) {
    const Range span{cluster.front().begin, cluster.back().end};
    bytes_.resize(std::max(std::ssize(bytes_), span.bytes()));
    const Count end = span.begin + storage_.read(span.begin, bytes_.data(), span.bytes());
    for (const Run& run : cluster) {
        const Count bytes = std::clamp<Count>(end - run.begin, 0, run.bytes());
        copy_bytes(run.memory, bytes_.data() + (run.begin - span.begin), bytes);
        moved_ += bytes;
    }
    return end == span.end;
}

bool ListIo::try_scatter(Runs cluster) {
    if (!storage_.can_scatter())
        return false;
    ranges_.clear();
    Count bytes = 0;
    bool is_packed = true;
    for (const Run& run : cluster) {
        is_packed &= run.memory == cluster.front().memory + bytes;
        bytes += run.bytes();
        if (!ranges_.empty() && touches(ranges_.back(), run))
            ranges_.back().end = run.end;
        else
            ranges_.push_back(run);
    }
    const Count mean_stride = (ranges_.back().end - ranges_.front().begin) / std::ssize(ranges_);
    if (std::ssize(ranges_) < tunables.io_mapped_runs || mean_stride > longest_stride_for_mapping)
        return false;

    if (!is_packed) {
        bytes_.resize(std::max(std::ssize(bytes_), bytes));
        for (std::byte* next = bytes_.data(); const Run& run : cluster)
            copy_bytes(std::exchange(next, next + run.bytes()), run.memory, run.bytes());
    }
    if (!storage_.try_scatter(ranges_, is_packed ? cluster.front().memory : bytes_.data()))
        return false;
    moved_ += bytes;
    return true;
}

bool ListIo::move_directly(Runs runs) {
    while (!runs.empty()) {
        const Runs contiguous = leading(runs, touches);
        const Range range{contiguous.front().begin, contiguous.back().end};
        vectors_.clear();
        for (const Run& run : contiguous)
            vectors_.push_back({run.memory, static_cast<std::size_t>(run.bytes())});
        if (direction_ == Direction::write)
            storage_.write(range.begin, vectors_);
        const Count bytes = direction_ == Direction::write ? range.bytes() : storage_.read(range.begin, vectors_);
        moved_ += bytes;
        if (bytes < range.bytes())
            return false;
        runs = runs.subspan(contiguous.size());
    }
    return true;
}

} // namespace cohort::io
