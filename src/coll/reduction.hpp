/// Helpers that the reduction algorithms share.
#pragma once

#include "coll/algorithms.hpp"

#include <vector>

namespace cohort::coll {

inline void combine(const Op& op, const Buffer& left, const Buffer& right, const Buffer& result) {
    op.combine(left.base, right.base, result.base, result.count, *result.type);
}

inline Scratch scratch_like(const Buffer& model) {
    return {model.count, *model.type};
}

/// Temporary memory for several operands of `count` elements each.
///
/// They lie in one array only if the type is dense. Elements of other types may interleave, as the columns of a matrix
/// do, and then more of them than the program has would overlap.
class Operands {
public:
    Operands(int number, Count count, const Datatype& type) : count_(count) {
        if (type.is_dense()) [[likely]] {
            array_ = Scratch(number * count, type);
            return;
        }
        separate_.reserve(number);
        for (int index = 0; index < number; ++index)
            separate_.emplace_back(count, type);
    }

    Buffer operator[](int index) const {
        return separate_.empty() ? array_.buffer().slice(index * count_, count_) : separate_[index].buffer();
    }

private:
    Count count_;
    Scratch array_;
    std::vector<Scratch> separate_;
};

/// The hosts, if reducing on each of them first gives the right result.
inline const Hosts* hosts_for(const Team& team, const Op& op) {
    const Hosts* hosts = team.hosts();
    return hosts && (hosts->keeps_rank_order || op.is_commutative()) ? hosts : nullptr;
}

/// How many elements a long reduction works on at a time, so that what arrives is still cached when it is combined.
inline Count segment_length(const Datatype& type, Count most_bytes = INT64_MAX) {
    return std::max<Count>(1, std::min(tunables.coll_segment_bytes, most_bytes) / std::max<Count>(1, type.size()));
}

/// The `length` elements from `first` on, or as many as there are.
inline Buffer segment_of(const Buffer& whole, Count first, Count length) {
    return whole.slice(first, std::min(length, whole.count - first));
}

/// A partial result, which starts as this rank's input and is combined with operands as they arrive. It never copies:
/// the first operand arrives right where the result will be, and only later ones need memory of their own.
class Accumulator {
public:
    Accumulator(const Op& op, const Buffer& input, const Buffer& result)
        : op_(op), value_(input), result_base_(result.base) {}

    const Buffer& value() const { return value_; }

    /// Where the next operand should be received. It does not overlap the partial result.
    Buffer receive_buffer() {
        if (!is_in_result())
            return result_buffer();
        if (scratch_.buffer().count == 0)
            scratch_ = scratch_like(value_);
        return scratch_.buffer();
    }

    void accumulate(const Buffer& operand, bool from_lower_ranks) {
        combine(op_, from_lower_ranks ? operand : value_, from_lower_ranks ? value_ : operand, result_buffer());
        value_.base = result_base_;
    }

    /// Leaves the value in the result, even if no operand has come.
    void finish() const {
        if (!is_in_result())
            copy(value_, result_buffer());
    }

private:
    bool is_in_result() const { return value_.base == result_base_; }
    Buffer result_buffer() const { return {result_base_, value_.count, value_.type}; }

    const Op& op_;
    Buffer value_;
    void* result_base_;
    Scratch scratch_;
};

} // namespace cohort::coll
