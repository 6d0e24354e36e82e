#include "transport/shm/connection.hpp"

#include "ipc/process_memory.hpp"
#include "progress/wait.hpp"
#include "registry/settings.hpp"
#include "transport/shm/transport.hpp"

namespace cohort::shm {

Connection::Connection(Transport& transport, ipc::Segment peer_inbox)
    : cohort::Connection(Medium::memory, Ring::packet_limit), transport_(transport), segment_(std::move(peer_inbox)),
      writer_(this->peer_inbox().ring),
      may_read_peer_(settings().single_copy && segment_.address().is_in_own_pid_namespace()) {}

bool Connection::try_send_medium(const Header& header, const void* payload) {
    return writer_.try_write_once(header, [&](std::byte* to) { std::memcpy(to, payload, header.bytes); });
}

bool Connection::try_send(const Header& header, const Buffer& payload, Count offset) {
    assert(header.bytes <= packet_limit);
    const auto fill = [&](std::byte* to) { stores_.write(payload, offset, to, header.bytes); };
    RingWriter::Outcome outcome = writer_.try_write(header, fill);
    if (outcome == RingWriter::Outcome::full) {
        writer_.refresh_head();
        outcome = writer_.try_write(header, fill);
    }
    if (outcome == RingWriter::Outcome::written_to_sleeper)
        peer_inbox().doorbell.ring();
    return outcome != RingWriter::Outcome::full;
}

bool Connection::try_read(std::uintptr_t address, std::byte* into, Count bytes) {
    return may_read_peer_ = may_read_peer_ && ipc::read_process(segment_.address().pid, address, into, bytes);
}

bool Connection::try_write(std::uintptr_t address, const std::byte* from, Count bytes) {
    return may_write_peer_ = may_write_peer_ && ipc::write_process(segment_.address().pid, address, from, bytes);
}

bool Connection::peer_is_waiting() {
    constexpr Nanoseconds moment = 5 * microsecond; // What a single copy may cost more if the peer is about to wait.
    const Activity& peer = peer_inbox().activity;
    if (peer.waiters.get() > 0)
        return true;
    if (transport_.oversubscribed_ || peer.polls.get() == polls_when_not_waiting_)
        return false;
    for (const Nanoseconds start = now(); now() - start < moment; cpu_relax())
        if (peer.waiters.get() > 0)
            return true;
    polls_when_not_waiting_ = peer.polls.get();
    return false;
}

// A key is the transfer's start in its copy buffer, plus the index of that buffer, plus 1.

RemoteKey Connection::register_target(Transfer& target, bool /*source_is_contiguous*/) {
    if (target.bytes <= packet_limit || (!inbound_.buffer && transport_.free_buffers_.empty()))
        return no_key;
    if (!inbound_.buffer) {
        inbound_.buffer = transport_.free_buffers_.back();
        transport_.free_buffers_.pop_back();
        inbound_.buffer->reset();
    }
    const Count start = inbound_.buffer->reserve(target);
    enqueue(inbound_, target, start);
    return static_cast<RemoteKey>(start + (inbound_.buffer - transport_.inbox().copy_buffers.data()) + 1);
}

void Connection::put(Transfer& source, RemoteKey key) {
    const RemoteKey index = (key - 1) % Inbox::copy_buffer_count;
    outbound_.buffer = &peer_inbox().copy_buffers[index];
    enqueue(outbound_, source, static_cast<Count>(key - 1 - index));
}

void Connection::enqueue(Pipeline& pipeline, Transfer& transfer, Count start) {
    assert(transfer.bytes >= 1);
    auto* copy = new PipelinedCopy(transfer, start);
    if (pipeline.copies.empty())
        transport_.pipelines_.push_back(pipeline);
    pipeline.copies.push_back(*copy);
}

void Connection::wake_peer() {
    if (writer_.take_sleep_mark())
        peer_inbox().doorbell.ring();
}

bool Connection::wake_peer_if_away(PeerDemand demand, Nanoseconds time) {
    const Activity& peer = peer_inbox().activity;
    const std::int64_t polls = peer.polls.get();
    const std::int64_t operations = peer.operations.get();
    const std::int64_t posted = peer.posted_receives.get();
    if (const std::int64_t steps = polls + operations + posted;
        std::exchange(peer_steps_, steps) != steps || peer.waiters.get() > 0)
        peer_away_since_ = time;
    if (time - peer_away_since_ < patience_with_peers())
        return true;
    const bool has_new_work =
        peer.callbacks_due.get() != 0 || (operations > 0 && peer.polls_when_served.get() != polls);
    const bool could_use_packets = demand == PeerDemand::answer || operations > 0 || posted > 0;
    if (has_new_work || (could_use_packets && writer_.has_unread_packets()))
        peer_inbox().doorbell.progress_thread.wake();
    return true;
}

bool Connection::peer_has_finalized() const {
    return peer_inbox().owner_has_finalized && transport_.reader.claimed() == 0;
}

Connection::Fate Connection::probe_peer() const {
    if (!segment_.address().owner_has_exited())
        return Fate::running;
    return peer_inbox().owner_has_finalized ? Fate::exited : Fate::died;
}

void Connection::close(const Error& error) {
    if (inbound_.buffer && segment_.address().owner_has_exited()) // Or else it may still write there.
        transport_.free_buffers_.push_back(std::exchange(inbound_.buffer, nullptr));
    for (Pipeline* pipeline : {&inbound_, &outbound_}) {
        if (pipeline->is_linked())
            pipeline->unlink();
        while (!pipeline->copies.empty())
            std::unique_ptr<PipelinedCopy>(&pipeline->copies.pop_front())->transfer.fail(error);
    }
}

bool Pipeline::advance() {
    PipelinedCopy& copy = copies.front();
    if (!(is_inbound ? buffer->read(copy) : buffer->write(copy, connection.stores_)))
        return false;
    if (copy.done < copy.transfer.bytes)
        return true;
    const std::unique_ptr<PipelinedCopy> finished(&copies.pop_front());
    if (copies.empty()) {
        unlink();
        if (is_inbound)
            connection.transport_.free_buffers_.push_back(std::exchange(buffer, nullptr));
    }
    finished->transfer.complete();
    return true;
}

} // namespace cohort::shm
