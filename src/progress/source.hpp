/// The two kinds of progress source. Each registers itself, so the progress engine names none of them.
///
/// A source is polled with the lock held. It must keep the lock, and must neither wait nor make progress itself: work
/// that needs any of those belongs in a completion's callback.
#pragma once

#include "base/clock.hpp"
#include "base/list.hpp"
#include "ipc/doorbell.hpp"
#include "progress/alarm.hpp"
#include "progress/sleep.hpp"

namespace cohort {

/// Brings events from outside the process, as a transport does. It is polled for as long as it exists, and it can wake
/// a sleeping thread: through the process's doorbell, or through file descriptors.
class EventSource : public Hook<EventSource> {
public:
    EventSource() { all_.push_back(*this); }
    EventSource(const EventSource&) = delete;
    EventSource& operator=(const EventSource&) = delete;
    virtual ~EventSource() { unlink(); }

    /// Handles the events that are there, and returns whether there were any.
    virtual bool poll() = 0;

    /// How many events wait for a poll, if that is cheap to know.
    virtual int queued_events() const { return 0; }

    /// Called before the last poll ahead of a sleep: asks for the doorbell to be rung on the next event. Returns false
    /// if an event is on its way already and will not ring it.
    virtual bool arm() { return true; }
    /// Called when no thread sleeps any more.
    virtual void disarm() {}
    /// Called after that last poll, if it found nothing. Adds the descriptors that become readable on an event, and
    /// returns the longest safe sleep.
    virtual Nanoseconds prepare_to_sleep(ipc::PollSet& /*descriptors*/) { return forever; }
    /// Whether it needs no poll until its next event, so that the progress thread may sleep for longer than that.
    virtual bool is_idle() const { return true; }

    static const List<EventSource, EventSource>& all() { return all_; }

private:
    static List<EventSource, EventSource> all_;
};

/// Work that has to be retried, since no event says when it can go on: a send to a full ring, for one. It is polled
/// from `schedule` until it has none left, and meanwhile waiting threads sleep only briefly.
class PendingWork : public Hook<PendingWork> {
public:
    PendingWork(const PendingWork&) = delete;
    PendingWork& operator=(const PendingWork&) = delete;

    /// Whether any is scheduled. That may stay true until the next progress, although the work has gone.
    static bool any() { return !scheduled_.empty(); }

    static bool any_is_urgent() {
        for (const PendingWork& work : scheduled_)
            if (work.has_work() && work.is_urgent())
                return true;
        return false;
    }

    /// Returns whether any has advanced.
    static bool retry_all() {
        bool advanced = false;
        for (PendingWork& work : scheduled_) {
            advanced |= work.retry();
            if (!work.has_work())
                work.unlink();
        }
        return advanced;
    }

protected:
    constexpr PendingWork() = default;
    ~PendingWork() { assert(!is_linked()); }

    void schedule() {
        Alarm::note_work(is_urgent() ? Alarm::Level::soon : Alarm::Level::late);
        if (is_linked())
            return;
        scheduled_.push_back(*this);
        notify_threads(); // One of them may be asleep with no time limit.
    }

private:
    /// Returns whether it has advanced. May be called when there is no work.
    virtual bool retry() = 0;
    virtual bool has_work() const = 0;
    /// Whether a peer may be waiting for it without knowing, and so without waking the progress thread.
    virtual bool is_urgent() const { return true; }

    static List<PendingWork, PendingWork> scheduled_;
};

inline constinit List<EventSource, EventSource> EventSource::all_;
inline constinit List<PendingWork, PendingWork> PendingWork::scheduled_;

} // namespace cohort
