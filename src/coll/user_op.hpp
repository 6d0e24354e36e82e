/// Runs a reduction whose operation may be the program's own, and so may throw.
#pragma once

#include "coll/error_flag.hpp"
#include "coll/team.hpp"
#include "datatype/op.hpp"

#include <optional>

namespace cohort::coll {

/// Wraps a user-defined operation for one call, and stores what it throws: unwinding the algorithm would leave its
/// messages pending in memory that is gone. After a failure the operands mean nothing, so it is not called again.
class GuardedOp final : public Op {
public:
    GuardedOp(const Op& op, ErrorFlag& error_flag) : Op(&op), op_(op), error_flag_(error_flag) {}

    void call_user(const Buffer& in, const Buffer& in_out) const override {
        try {
            if (!error_flag_.is_set())
                op_.call_user(in, in_out);
        } catch (Error& error) {
            error_ = std::move(error);
            error_flag_.set();
        }
    }

    void throw_if_failed() const {
        if (error_)
            throw Error(*error_);
    }

private:
    const Op& op_;
    ErrorFlag& error_flag_;
    mutable std::optional<Error> error_;
};

template <typename Algorithm>
Task with_user_op(Team team, const Op& op, Algorithm algorithm) {
    ErrorFlag error_flag;
    const GuardedOp guarded(op, error_flag);
    co_await algorithm(team.with_error_flag(error_flag), guarded);
    guarded.throw_if_failed();
}

/// Out of line, so that the predefined operations do not pay for setting up the coroutine above.
template <typename Algorithm>
[[gnu::noinline]] Task start_with_user_op(const Team& team, const Op& op, Algorithm algorithm) {
    return with_user_op(team, op, algorithm).calling_program();
}

/// The task that `algorithm(team, op)` makes.
template <typename Algorithm>
[[gnu::always_inline]] inline Task with_op(const Team& team, const Op& op, const Algorithm& algorithm) {
    if (op.is_predefined()) [[likely]]
        return algorithm(team, op);
    return start_with_user_op(team, op, algorithm);
}

} // namespace cohort::coll
