/// Every operation first describes some ranks of a group as a list of progressions, and then keeps or drops them.
#include "group/algebra.hpp"

#include "base/error.hpp"
#include "group/progression.hpp"

#include <algorithm>
#include <optional>

namespace cohort {
namespace {

using Selection = std::vector<Progression>;

/// Up to this many progressions are compared pair by pair. More are marked in a bitmap, which is never quadratic.
constexpr std::size_t few = 32;

void append(Selection& selection, const Progression& ranks) {
    if (ranks.count > 0 && (selection.empty() || !selection.back().try_extend(ranks)))
        selection.push_back(ranks);
}

std::int64_t total(const Selection& selection) {
    std::int64_t count = 0;
    for (const Progression& ranks : selection)
        count += ranks.count;
    return count;
}

Progression all_ranks(const Group& group) {
    return {0, group.size(), 1};
}

/// The ids that some ranks have in a regular group.
Progression ids_of(const Group& group, const Progression& ranks) {
    return {number(group[ranks[0]]), ranks.count, ranks.count > 1 ? ranks.stride * group.stride() : 1};
}

/// Collects the members of a new group, and starts a table only when they stop being evenly spaced.
class Builder {
public:
    explicit Builder(std::int64_t size) : size_(static_cast<std::size_t>(size)) {}

    void add(ProcessId process) {
        if (table_.empty() && range_.try_extend({number(process), 1, 1}))
            return;
        if (table_.empty()) {
            table_.reserve(size_);
            for (std::int64_t index = 0; index < range_.count; ++index)
                table_.push_back(ProcessId{range_[index]});
        }
        table_.push_back(process);
    }

    void add(const Group& group, const Progression& ranks) {
        if (table_.empty() && group.is_regular() && range_.try_extend(ids_of(group, ranks)))
            return;
        for (std::int64_t index = 0; index < ranks.count; ++index)
            add(group[ranks[index]]);
    }

    Group finish() {
        if (!table_.empty())
            return Group::adopt(std::move(table_));
        return Group::range(ProcessId{range_[0]}, static_cast<int>(range_.count), static_cast<int>(range_.stride));
    }

private:
    std::size_t size_;
    Progression range_;
    std::vector<ProcessId> table_;
};

void check_rank(const Group& group, int rank) {
    if (group.empty())
        fail(MPI_ERR_RANK, "rank {} is not in the group, which is empty", rank);
    if (rank < 0 || rank >= group.size())
        fail(MPI_ERR_RANK, "rank {} is not in the group, which has ranks 0-{}", rank, group.size() - 1);
}

[[noreturn]] void fail_repeated(int rank) {
    fail(MPI_ERR_RANK, "rank {} is named twice, but the ranks must be distinct", rank);
}

/// A bit for each rank of the group, set for the selected ones. Fails if any is selected twice.
std::vector<bool> mark(const Group& group, const Selection& selection) {
    std::vector<bool> selected(static_cast<std::size_t>(group.size()));
    for (const Progression& ranks : selection) {
        for (std::int64_t index = 0; index < ranks.count; ++index) {
            auto bit = selected[static_cast<std::size_t>(ranks[index])];
            if (bit)
                fail_repeated(ranks[index]);
            bit = true;
        }
    }
    return selected;
}

void check_distinct(const Group& group, const Selection& selection) {
    if (selection.size() > few) {
        mark(group, selection);
        return;
    }
    for (std::size_t later = 1; later < selection.size(); ++later)
        for (std::size_t earlier = 0; earlier < later; ++earlier)
            if (const Progression both = common_terms(selection[earlier], selection[later]); both.count > 0)
                fail_repeated(both[0]);
}

Selection select(const Group& group, std::span<const int> ranks) {
    Selection selection;
    for (const int rank : ranks) {
        check_rank(group, rank);
        append(selection, {rank, 1, 1});
    }
    check_distinct(group, selection);
    return selection;
}

Selection select(const Group& group, std::span<const RankRange> ranges) {
    Selection selection;
    for (const auto [first, last, stride] : ranges) {
        if (stride == 0)
            fail(MPI_ERR_ARG, "the range from {} to {} has a stride of 0", first, last);
        if (stride > 0 ? first > last : first < last)
            fail(MPI_ERR_ARG, "a stride of {} does not lead from rank {} to rank {}", stride, first, last);
        const Progression ranks{first, (std::int64_t{last} - first) / stride + 1, stride};
        check_rank(group, first);
        check_rank(group, ranks.last());
        append(selection, ranks);
    }
    check_distinct(group, selection);
    return selection;
}

/// The ranks in `group` of the processes that are also in `other`, in ascending order.
Selection select_common(const Group& group, const Group& other) {
    Selection selection;
    if (group.is_regular() && other.is_regular()) {
        const Progression ids = common_terms(ids_of(group, all_ranks(group)), ids_of(other, all_ranks(other)));
        if (ids.count > 0) {
            const std::int64_t stride = ids.count > 1 ? ids.stride / group.stride() : 1;
            append(selection, Progression{group.rank_of(ProcessId{ids[0]}), ids.count, stride}.ascending());
        }
    } else if (other.size() < group.size() / 16) {
        // Sorting the small group beats scanning the large one.
        std::vector<int> ranks;
        for (int rank = 0; rank < other.size(); ++rank)
            if (const int found = group.rank_of(other[rank]); found != MPI_UNDEFINED)
                ranks.push_back(found);
        std::sort(ranks.begin(), ranks.end());
        for (const int rank : ranks)
            append(selection, {rank, 1, 1});
    } else {
        for (int rank = 0; rank < group.size(); ++rank)
            if (other.contains(group[rank]))
                append(selection, {rank, 1, 1});
    }
    return selection;
}

/// The smallest rank that has `index` unselected ranks below it and is unselected itself, by bisection.
std::int64_t nth_unselected(const Group& group, const Selection& selection, std::int64_t index) {
    std::int64_t low = 0;
    std::int64_t high = group.size() - 1;
    while (low < high) {
        const std::int64_t middle = (low + high) / 2;
        std::int64_t unselected = middle + 1;
        for (const Progression& ranks : selection)
            unselected -= ranks.count_up_to(middle);
        if (unselected > index)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/// The unselected ranks, if they are evenly spaced. Their number and the first two leave only one candidate.
std::optional<Progression> regular_rest(const Group& group, const Selection& selection) {
    Progression rest{0, group.size() - total(selection), 1};
    if (rest.count > 0)
        rest.first = nth_unselected(group, selection, 0);
    if (rest.count > 1)
        rest.stride = nth_unselected(group, selection, 1) - rest.first;
    if (rest.count_up_to(group.size() - 1) < rest.count)
        return std::nullopt;
    for (const Progression& ranks : selection)
        if (common_terms(ranks, rest).count > 0)
            return std::nullopt;
    return rest;
}

Group keep(const Group& group, const Selection& selection) {
    Builder builder(total(selection));
    for (const Progression& ranks : selection)
        builder.add(group, ranks);
    return builder.finish();
}

Group drop(const Group& group, const Selection& selection) {
    if (selection.empty())
        return group;
    if (selection.size() <= few)
        if (const std::optional<Progression> rest = regular_rest(group, selection))
            return keep(group, {*rest});

    const std::vector<bool> selected = mark(group, selection);
    Builder builder(group.size() - total(selection));
    for (int rank = 0; rank < group.size(); ++rank)
        if (!selected[static_cast<std::size_t>(rank)])
            builder.add(group[rank]);
    return builder.finish();
}

} // namespace

Group include(const Group& group, std::span<const int> ranks) {
    return keep(group, select(group, ranks));
}

Group include(const Group& group, std::span<const RankRange> ranges) {
    return keep(group, select(group, ranges));
}

Group exclude(const Group& group, std::span<const int> ranks) {
    return drop(group, select(group, ranks));
}

Group exclude(const Group& group, std::span<const RankRange> ranges) {
    return drop(group, select(group, ranges));
}

Group union_of(const Group& first, const Group& second) {
    const Group rest = difference(second, first);
    if (rest.empty())
        return first;
    Builder builder(std::int64_t{first.size()} + rest.size());
    builder.add(first, all_ranks(first));
    builder.add(rest, all_ranks(rest));
    return builder.finish();
}

Group intersection(const Group& first, const Group& second) {
    return keep(first, select_common(first, second));
}

Group difference(const Group& first, const Group& second) {
    return drop(first, select_common(first, second));
}

int compare(const Group& first, const Group& second) {
    if (first == second)
        return MPI_IDENT;
    const bool same_members = first.size() == second.size() && total(select_common(first, second)) == first.size();
    return same_members ? MPI_SIMILAR : MPI_UNEQUAL;
}

int translate(const Group& from, int rank, const Group& to) {
    if (rank == MPI_PROC_NULL)
        return MPI_PROC_NULL;
    check_rank(from, rank);
    return to.rank_of(from[rank]);
}

} // namespace cohort
