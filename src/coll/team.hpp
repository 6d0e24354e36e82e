/// A team, which is all that a collective algorithm sees: the participating ranks, and messages to and from them.
///
/// A team stands for one call of one collective, whose messages its tag keeps apart from all others. Between two
/// members they match in the order in which they are started. A source is a global id and not a rank, so any subset of
/// the members can act as a team of its own, with the same tag.
#pragma once

#include "coll/error_flag.hpp"
#include "coll/membership.hpp"
#include "coll/task.hpp"
#include "datatype/buffer.hpp"
#include "p2p/loan.hpp"
#include "p2p/matching.hpp"

namespace cohort {

class Hosts;
class Step;

enum class CallMode : std::uint8_t { blocking, nonblocking };

/// A small value. The membership and the matching context must outlive the algorithm.
class Team {
public:
    Team(const Membership& members, MatchingContext& matching, Tag tag, CallMode mode)
        : members_(&members), matching_(&matching), tag_(tag), mode_(mode) {}

    /// The same call, with another set of members of the same communicator.
    Team with(const Membership& members) const {
        Team other = *this;
        other.members_ = &members;
        return other;
    }
    /// The same call, with errors propagated from rank to rank (coll/error_flag.hpp).
    Team with_error_flag(ErrorFlag& error_flag) const {
        Team other = *this;
        other.error_flag_ = &error_flag;
        return other;
    }

    const Membership& members() const { return *members_; }
    int size() const { return members_->size(); }
    int rank() const { return members_->rank; }
    MatchingContext& matching() const { return *matching_; }
    Tag tag() const { return tag_; }
    CallMode mode() const { return mode_; }
    /// The same for all members.
    bool is_oversubscribed() const { return members_->host_is_oversubscribed && !members_->may_span_hosts; }

    /// Null unless the members are on several hosts, and some of them share one.
    const Hosts* hosts() const { return size() > 2 ? find_hosts() : nullptr; }

    /// The member that far along the ring of ranks. `distance` is from 0 to the size.
    int ahead(int distance) const { return behind(size() - distance); }
    int behind(int distance) const { return distance <= rank() ? rank() - distance : rank() - distance + size(); }

    // Each starts at once, and must be awaited.
    Step send(int to, const Buffer& message) const;
    Step receive(int from, const Buffer& buffer) const;
    Step exchange(int to, const Buffer& message, int from, const Buffer& buffer) const;
    Step exchange_empty(int to, int from) const;

private:
    friend class Batch;

    const Hosts* find_hosts() const;

    // The only calls into the engine. They are all that team.cpp defines, so that a test can simulate a large machine.
    static std::vector<int> number_hosts(const Group& processes);
    static void cancel_and_wait(Completion& completion);
    void start_send(int to, const Buffer& message, Completion& completion) const;
    /// `awaited_next` says that nothing else will be started before this has arrived.
    void start_receive(int from, const Buffer& buffer, Completion& completion, bool awaited_next,
                       MPI_Status* status) const;
    void start_borrowing(int from, const Buffer& buffer, Completion& completion, Loan& loan) const;

    const Membership* members_;
    MatchingContext* matching_;
    ErrorFlag* error_flag_ = nullptr;
    Tag tag_;
    CallMode mode_;
};

/// Any number of messages that are under way together. Once it has been awaited, it can be used again.
///
/// If an exception unwinds it first, it cancels its messages and waits for them. So declare it after their buffers and
/// statuses.
class [[nodiscard]] Batch {
public:
    explicit Batch(const Team& team) : team_(team) {}
    ~Batch() {
        if (!completion_.is_done()) [[unlikely]]
            Team::cancel_and_wait(completion_);
    }

    void send(int to, const Buffer& message) {
        if (team_.error_flag_) [[unlikely]]
            return team_.start_send(to, team_.error_flag_->outgoing(message), completion_);
        team_.start_send(to, message, completion_);
    }
    void receive(int from, const Buffer& buffer, MPI_Status* status = nullptr) {
        team_.start_receive(from, buffer, completion_, false, status);
    }
    /// Quicker, for a receive that comes just before the batch is awaited.
    void receive_last(int from, const Buffer& buffer, MPI_Status* status = nullptr) {
        team_.start_receive(from, buffer, completion_, true, status);
    }

    /// Like `receive_last`, but afterwards the message is at `loan.message(buffer)`. Declare the loan before this
    /// batch. This rank's sends belong in another, which is declared before the loan and awaited once that is over.
    void borrow(int from, const Buffer& buffer, Loan& loan) { team_.start_borrowing(from, buffer, completion_, loan); }

    /// A failure ends the whole call, so the members that wait for this one must hear of it before it unwinds.
    struct Awaiter : Awaiting {
        void await_resume() const {
            if (const Error* error = batch->completion_.error(); error && error->is_fault()) [[unlikely]]
                batch->team_.matching_->abandon(batch->team_.tag_);
            Awaiting::await_resume();
        }
        const Batch* batch;
    };

    Awaiter operator co_await() {
        if (!completion_.is_done() && team_.mode_ == CallMode::blocking)
            wait_until([&] { return completion_.is_done(); });
        return {Awaiting(&completion_, team_.error_flag_), this};
    }

private:
    Team team_;
    Completion completion_;
};

/// At most one send and one receive.
class [[nodiscard]] Step : public Batch {
public:
    Step(const Team& team, int to, const Buffer& message, int from, const Buffer& buffer) : Batch(team) {
        if (to != MPI_PROC_NULL)
            send(to, message);
        if (from != MPI_PROC_NULL)
            receive_last(from, buffer);
    }
};

inline Buffer no_data() {
    return bytes_at(nullptr, 0);
}

inline Step Team::exchange(int to, const Buffer& message, int from, const Buffer& buffer) const {
    return {*this, to, message, from, buffer};
}
inline Step Team::send(int to, const Buffer& message) const {
    return exchange(to, message, MPI_PROC_NULL, message);
}
inline Step Team::receive(int from, const Buffer& buffer) const {
    return exchange(MPI_PROC_NULL, buffer, from, buffer);
}
inline Step Team::exchange_empty(int to, int from) const {
    return exchange(to, no_data(), from, no_data());
}

} // namespace cohort
