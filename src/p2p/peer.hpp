/// The process table: what this process knows of each other one.
///
/// An entry starts as a sentinel, an id with no address and no mapping, and is resolved on first contact. Packets that
/// cannot leave yet, because the link is not there or is full, wait here in order, so sending never blocks. Whether a
/// process is local is a question for the Job, never for this table.
#pragma once

#include "base/clock.hpp"
#include "p2p/completion.hpp"
#include "p2p/packet.hpp"
#include "transport/shm/endpoint.hpp"

#include <memory>
#include <unordered_map>
#include <unordered_set>

namespace cohort {

class CardLookup;
struct Receive;
struct UnansweredSend;

class Peer : public Hook<> {
public:
    static void create_table(int job_size);
    static Peer& of(ProcessId process) {
        Peer* peer = table_[number(process)];
        return peer ? *peer : create(process);
    }

    /// Null for a sentinel.
    static Peer* if_met(ProcessId process) { return table_[number(process)]; }

    /// Null until the process has published its address. Failing to reach it ends the job.
    Link* link() { return link_ ? link_.get() : connect(); }

    /// Sends the first `bytes` of `payload`, in as many packets as that takes, each with `header`. If some have to
    /// wait, `completion` counts them.
    void send(const Header& header, const Buffer& payload, Count bytes, Completion& completion);

    /// The same for a program that will call again to complete the send. Far into a burst of short messages, where
    /// packets are costly, it waits to be bundled with those that follow: until the next progress or other send.
    void send_or_hold_back(const Header& header, const Buffer& payload, Count bytes, Completion& completion);

    /// Sends a packet whose payload is a small value, or nothing.
    void send_value(const Header& header, const void* value, std::size_t size);
    /// The same if it can leave at once.
    bool try_send_value(const Header& header, const void* value, std::size_t size);
    void tell(PacketKind kind, Serial serial = 0, const void* value = nullptr, std::size_t size = 0);

    /// Takes back a message that needs an answer, unless its first packet has left.
    bool try_withdraw(Serial serial);
    /// Drops the waiting packets that only concern cancelled messages. No message may be unanswered.
    void drop_cancellations();

    /// The longest message that may go without an announcement, or -1 if none may.
    Count eager_limit() const { return throttled_ ? -1 : link_ ? link_->packet_limit : least_packet_limit; }
    void set_throttled(bool throttled);

    /// The peers that have packets waiting.
    static const List<Peer>& backlogged() { return backlogged_; }
    /// Sends what there is room for by now, and returns whether that was anything.
    bool drain_backlog();

    const ProcessId id;

    // The messages that need an answer (p2p/packet.hpp), in both directions.
    Serial last_sent = 0;
    Serial last_received = 0;
    std::unordered_map<Serial, UnansweredSend*> unanswered;
    std::unordered_map<Serial, Receive*> awaiting_data;
    std::unordered_set<Serial> discarded;        ///< With their communicator. They may still be cancelled.
    std::uint64_t waiting_receives_in_a_row = 0; ///< Those that an early push would have gone straight into.
    bool tail_is_leaving = false;

    // Its unexpected messages in this process (p2p/flow_control.hpp).
    Count bytes_held = 0;
    bool told_to_throttle = false;

private:
    struct Outgoing;

    explicit Peer(ProcessId process);
    static Peer& create(ProcessId process);
    Link* connect();
    bool try_send(Header header, const Buffer& payload, Count& sent, Count bytes);
    Outgoing& enqueue(const Header& header, Count bytes);
    void enqueue_rest(const Header& header, const Buffer& payload, Count sent, Count bytes, Completion& completion);
    bool is_clear();
    bool gains_from_bundles() const { return link_ && link_->cost == Link::Cost::packets; }
    int try_send_from_backlog();
    void leave_backlogged();
    void update_express_link();

    static inline Peer** table_ = nullptr;
    static constinit List<Peer> backlogged_;

    std::unique_ptr<Link> link_;
    std::unique_ptr<CardLookup> lookup_;
    List<Outgoing> backlog_;
    std::unordered_map<Serial, Outgoing*> unsent_; ///< Those in the backlog that have a serial number.
    bool throttled_ = false;

    int held_back_ = 0; ///< How many have joined the backlog by choice since it was last tried.
    int burst_length_ = 0;
    Nanoseconds burst_paused_at_ = 0;
};

} // namespace cohort
