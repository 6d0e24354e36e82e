/// What this process does about failures, over all its communicators (comm/recovery.hpp has what each of them does).
#pragma once

#include "comm/communicator.hpp"

#include <span>
#include <string_view>

namespace cohort {

/// Call this once, when the engine has started.
void start_handling_failures();

/// Tells the communicators that `process` is in.
void note_failure(ProcessId process);
/// Tells a communicator that has just got its members of the earlier failures.
void note_earlier_failures(Communicator& comm);

/// For a call that asks for failures: looks for news of any, and has the members probed soon.
void look_for_failures(Communicator& comm);

bool has_failed_members(const Communicator& comm);

/// For a wait that depends on a whole group, which is no communicator's or which it does not reach by messages. While
/// this exists, those members are probed whose failure the launcher would not report.
class GroupWatch : public Hook<GroupWatch> {
public:
    explicit GroupWatch(const Group& group);
    /// It also fails the team's messages, if a member has failed and the call does not end soon.
    explicit GroupWatch(const Team& team);
    GroupWatch(const GroupWatch&) = delete;
    GroupWatch& operator=(const GroupWatch&) = delete;
    ~GroupWatch();

    void check();

private:
    std::optional<ProcessId> find_failed() const;

    const Group& group_;
    const Team* team_ = nullptr;
    Nanoseconds deadline_ = forever;
    std::uint64_t probe_rounds_ = 0;
};

/// Runs `barrier`, the last collective on `comm`. Returns once every member has come to it or has failed.
void close_after(const Task& barrier, Communicator& comm);

/// For a communicator that the program frees. It stays for as long as a member may ask for an agreement's result.
void start_closing(Communicator& comm);
void wait_until_closed(const Communicator& comm);

/// Does both for the communicators of a session that is being finalized.
void close_communicators(const Session& session);

/// Before this process finalizes: tells the peers that no launcher will tell.
void say_goodbye();

/// For an abort in a job that tolerates faults: asks those of `processes` to end that the launcher will not end.
void ask_to_abort(std::span<const ProcessName> processes, int status, std::string_view reason);
/// Likewise asks the jobs that this process is connected to.
void ask_connected_jobs_to_abort(int status, std::string_view reason);

} // namespace cohort
