/// The recursive bisection of the ranks that underlies recursive doubling, recursive halving and the binomial tree.
///
///     level 2    0 1 | 2 3 4
///     level 1    0 | 1     2 | 3 4
///     level 0                  3 | 4
///
/// Each part is a run of consecutive ranks, and two halves differ by at most one member. So any number of ranks needs
/// just ceil(log2) levels, the data of a part is one stretch of memory, and operands always meet in rank order.
#pragma once

#include "coll/blocks.hpp"
#include "coll/team.hpp"

#include <bit>

namespace cohort::coll {

/// The two halves that meet at one level, as one of their members sees them.
struct Halves {
    Ranks own;
    Ranks other; ///< May be empty at level 0.
    int rank;

    bool other_is_lower() const { return other.first < own.first; }

    /// For an exchange between the halves: the rank that this one receives from, and those that it sends to. Ranks pair
    /// off in order, and the last of a smaller half also sends to the one that is left over.
    int partner() const { return std::min(opposite(), other.end - 1); }
    Ranks destinations() const { return {opposite(), rank == own.end - 1 ? other.end : opposite() + 1}; }

private:
    int opposite() const { return other.first + (rank - own.first); }
};

class Halving {
public:
    explicit Halving(const Team& team)
        : size_(team.size()), rank_(team.rank()), levels_(std::bit_width(static_cast<unsigned>(size_ - 1))),
          leaf_(static_cast<int>((((Count{rank_} + 1) << levels_) - 1) / size_)) {}

    int levels() const { return levels_; }

    /// This member's half at a level. Above the last level, that is all ranks.
    Ranks own(int level) const { return part(own_index(level), level); }
    Count own_index(int level) const { return leaf_ >> level; }
    Halves operator[](int level) const { return {own(level), part((leaf_ >> level) ^ 1, level), rank_}; }

    Ranks part(Count index, int level) const { return {first_rank(index << level), first_rank((index + 1) << level)}; }

    /// Calls `visit(lower, upper)` for the halves that meet from `level` up, within this member's part at `top`.
    template <typename Visit>
    void for_each_meeting(int level, int top, const Visit& visit) const {
        for (; level < top; ++level) {
            const Count first = own_index(top) << (top - level);
            for (Count index = first; index < first + (Count{1} << (top - level)); index += 2) {
                const Ranks lower = part(index, level);
                const Ranks upper = part(index + 1, level);
                if (!lower.empty() && !upper.empty())
                    visit(lower, upper);
            }
        }
    }

private:
    int first_rank(Count leaf) const { return static_cast<int>(leaf * size_ >> levels_); }

    int size_;
    int rank_;
    int levels_;
    int leaf_; ///< The ranks are spread evenly over the leaves of a complete binary tree, at most one to each.
};

/// A binomial tree with any root. Each part is a subtree, whose root is the tree's if it contains that, and otherwise
/// its first rank.
class BinomialTree {
public:
    BinomialTree(const Team& team, int root) : halving_(team), root_(root) {
        while (height_ < halving_.levels() && root_of(halving_.own(height_ + 1)) == team.rank())
            ++height_;
    }

    int root_of(Ranks part) const { return part.contains(root_) ? root_ : part.first; }

    /// This rank has a child subtree at each level below its height, of which the lowest may be empty.
    int height() const { return height_; }
    Ranks child_subtree(int level) const { return halving_[level].other; }

    /// This rank and all its descendants.
    Ranks subtree() const { return halving_.own(height_); }
    /// The root has none.
    int parent() const { return root_of(halving_.own(height_ + 1)); }

private:
    Halving halving_;
    int root_;
    int height_ = 0;
};

} // namespace cohort::coll
