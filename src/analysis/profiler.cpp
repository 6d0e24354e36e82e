#include "analysis/profiler.hpp"

#include "engine/engine.hpp"
#include "p2p/context.hpp"

namespace cohort::analysis {

using profile::Cause;
using profile::shortest_wait;

constinit thread_local Profiler::Call Profiler::own_call_;

void Profiler::set_recording(bool records) {
    if (records == is_recording())
        return;
    profile::Summary& summary = recorder.summary();
    const Nanoseconds time = now();
    while (!calls_.empty())
        finish(calls_.front(), time);
    recorder.add_file_accesses(/*were_recorded=*/!records);
    if (summary.recorded_time == 0 && records)
        summary.start = time;
    if (!records)
        summary.recorded_time += time - summary.recording_since;
    summary.end = time;
    summary.recording_since = records ? time : 0;
}

void Profiler::begin_call(const CurrentCall& what, const void* frame) {
    Call& call = own_call_;
    if (call.is_linked()) {
        if (frame < call.frame)
            return;
        call.unlink(); // An error handler has jumped out of it.
    }
    if (!is_recording() || (call.site = recorder.index_of(*what.site)) < 0)
        return;
    if (call.thread < 0)
        call.thread = threads_++;
    call.frame = frame;
    call.is_probe = what.is_probe;
    call.awaits_senders = what.receives || what.is_probe || what.completes;
    call.awaits_receivers = what.sends || what.completes;
    call.destination.reset();
    call.accesses_file = what.accesses_file;
    call.start = now();
    call.polls_before = own_activity->polls.get();
    call.latest = {call.start, engine().self, Cause::late_member};
    calls_.push_back(call);
    recorder.summary().calling_site = call.site;
    recorder.summary().calling_since = call.start;
}

void Profiler::end_call(const void* frame) {
    if (Call& call = own_call_; call.is_linked() && call.frame == frame)
        finish(call, now());
}

void Profiler::finish(Call& call, Nanoseconds time) {
    call.unlink();
    profile::Summary& summary = recorder.summary();
    summary.calling_since = calls_.empty() ? 0 : calls_.front().start;
    summary.calling_site = calls_.empty() ? 0 : calls_.front().site;

    // A short send waits only for room, which its receiver makes as soon as it is in MPI.
    if (call.destination && call.latest.process == engine().self && counters.queued_packets != call.queued_before)
        call.latest = {time, *call.destination, Cause::late_receiver};
    const Arrival& latest = call.latest;
    const Nanoseconds wait = std::min(latest.time, time) - call.start;
    const bool has_waited =
        wait > shortest_wait && latest.process != engine().self && !engine().processes.is_foreign(latest.process);
    if (has_waited)
        recorder.add_wait(call.site, number(latest.process), latest.cause, wait);
    recorder.add_call({call.start, time - call.start, static_cast<std::uint16_t>(call.site),
                       static_cast<std::uint16_t>(call.thread), has_waited ? number(latest.process) : profile::nobody});
    if (call.accesses_file)
        recorder.add_file_accesses(/*were_recorded=*/true);
}

void Profiler::send(ProcessId peer, MatchingId about, const Arrival& arrival, Nanoseconds time, bool is_answer) const {
    const Note note{arrival.time, time, engine().processes.name_of(arrival.process).global_id(), is_answer ? 1U : 0U};
    send_note(peer, about, std::as_bytes(std::span(&note, 1)));
}

SendMode Profiler::before_send(const Envelope& envelope, const Buffer& message, SendMode mode) {
    Call& call = own_call_;
    const bool is_own = !is_internal(envelope.matching) && current_call.sends;
    if (is_own && mode == SendMode::standard && engine().processes.peer(envelope.destination).if_connected()) {
        call.destination = envelope.destination;
        call.queued_before = counters.queued_packets;
    }
    if (is_recording())
        recorder.add_message(call.is_linked() ? call.site : -1, number(envelope.destination), message.bytes(), !is_own);
    if (is_internal(envelope.matching) && call.is_linked())
        if (const Nanoseconds time = now(); time - call.start > shortest_wait)
            send(envelope.destination, envelope.matching, call.latest, time, /*is_answer=*/false);
    return mode;
}

void Profiler::note_has_arrived(const Header& header, std::span<const std::byte> note) {
    if (note.size() != sizeof(Note))
        return;
    const auto [arrived_at, sent_at, global_id, is_answer] = read_payload<Note>(note.data());
    const ProcessTable& processes = engine().processes;
    const std::optional<ProcessId> process = processes.find(global_id);
    if (!process || arrived_at < 0 || sent_at < arrived_at)
        return;
    // On one host the clock is the same, and the time that the note has lain here must not count.
    const Nanoseconds time = now();
    const bool shares_clock = processes.is_local(processes.id_of(header.sender)) && sent_at <= time;
    const Arrival arrival{shares_clock ? arrived_at : time - (sent_at - arrived_at), *process,
                          is_internal(MatchingId{header.context}) ? Cause::late_member : Cause::late_receiver,
                          !shares_clock};
    if (is_answer != 0)
        offer(arrival);
    else
        announced_[header.sender] = arrival;
}

/// With several threads, there is no telling whose call it ends. But the last that each call is offered is its own.
void Profiler::offer(const Arrival& arrival, bool only_to_probes) {
    for (Call& call : calls_) {
        const bool was_there = arrival.is_as_seen && call.is_in_first_poll();
        const bool may_be_awaited = arrival.cause == Cause::late_member ||
                                    (arrival.cause == Cause::late_sender ? call.awaits_senders : call.awaits_receivers);
        if (arrival.time > call.latest.time && may_be_awaited && !was_there && (call.is_probe || !only_to_probes))
            call.latest = arrival;
    }
}

Profiler::Arrival Profiler::take_arrival_of(const Header& header) {
    if (!announced_.empty())
        if (const auto entry = announced_.extract(header.sender))
            return entry.mapped();
    // Reading the clock is a sixth of what a call costs, and the oldest call has polled the most.
    return {calls_.empty() || calls_.front().is_in_first_poll() ? 0 : now(), engine().processes.id_of(header.sender),
            is_internal(MatchingId{header.context}) ? Cause::late_member : Cause::late_sender, /*is_as_seen=*/true};
}

void Profiler::message_is_unexpected(const Header& header) {
    offer(take_arrival_of(header), /*only_to_probes=*/true);
}

void Profiler::message_has_matched(const Header& header, const Match& match) {
    const MatchingId matching{header.context};
    const Call& call = own_call_;
    if (header.kind == PacketKind::synchronous || header.kind == PacketKind::request_to_send) {
        const Nanoseconds time = now();
        const Arrival own{call.is_linked() ? call.start : time, engine().self};
        send(engine().processes.id_of(header.sender), matching,
             call.is_linked() && is_internal(matching) ? call.latest : own, time, /*is_answer=*/true);
    }
    if (!match.was_unexpected)
        offer(take_arrival_of(header));
}

} // namespace cohort::analysis
