/// Times the program's calls, counts its messages, and finds out whom each call has waited for.
///
/// A call has waited for the rank that was the last to do its part, until it did. A message tells that its sender has
/// just done so. Where that would mislead, a note says who and when: a rank that passes a collective's message on
/// names the latest member that it knows of, and one that answers a rendezvous says when it began to receive. Notes
/// are rare unless ranks wait, and hosts' clocks need not agree.
#pragma once

#include "analysis/current_call.hpp"
#include "analysis/recorder.hpp"
#include "base/list.hpp"
#include "p2p/tracing.hpp"
#include "progress/activity.hpp"

namespace cohort::analysis {

class Profiler final : public MessageObserver {
public:
    Profiler() : MessageObserver(Kind::profile) {}

    /// Stopping ends the calls in progress.
    void set_recording(bool records);

    /// `frame` is the address of a variable that lasts as long as the call. A call within another counts as part of
    /// that.
    void begin_call(const CurrentCall& what, const void* frame);
    void end_call(const void* frame);

    SendMode before_send(const Envelope& envelope, const Buffer& message, SendMode mode) override;
    void note_has_arrived(const Header& header, std::span<const std::byte> note) override;
    void message_is_unexpected(const Header& header) override;
    void message_has_matched(const Header& header, const Match& match) override;

    Recorder recorder;

private:
    /// That a rank has done its part.
    struct Arrival {
        Nanoseconds time = 0;
        ProcessId process{};
        profile::Cause cause{};
        bool is_as_seen = false; ///< The time goes by when this rank read a packet, which may have lain here for long.
    };

    /// A thread's outermost call. It is in `calls_` while it is being recorded.
    struct Call : Hook<> {
        /// What that poll finds was there before the call. Or else a late rank would blame those that await it.
        bool is_in_first_poll() const { return own_activity->polls.get() - polls_before <= 1; }

        const void* frame = nullptr;
        int site = -1;
        int thread = -1;
        bool is_probe = false;
        bool awaits_senders = false;
        bool awaits_receivers = false;
        std::optional<ProcessId> destination; ///< Of a blocking send, if it was connected to that already.
        Count queued_before = 0;
        bool accesses_file = false;
        Nanoseconds start = 0;
        Count polls_before = 0;
        Arrival latest;
    };

    struct Note {
        Nanoseconds arrived_at; ///< By the sender's clock, as is the next.
        Nanoseconds sent_at;
        GlobalId process;
        std::uint32_t is_answer; ///< Otherwise it is about the sender's next message.
    };

    bool is_recording() const { return recorder.summary().recording_since != 0; }
    void finish(Call& call, Nanoseconds time);
    void send(ProcessId peer, MatchingId about, const Arrival& arrival, Nanoseconds time, bool is_answer) const;
    void offer(const Arrival& arrival, bool only_to_probes = false);
    Arrival take_arrival_of(const Header& header);

    static constinit thread_local Call own_call_;

    List<Call> calls_;
    int threads_ = 0;
    std::unordered_map<GlobalId, Arrival> announced_; ///< From the notes whose messages are yet to come.
};

} // namespace cohort::analysis
