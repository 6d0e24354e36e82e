/// The shared-memory transport. It owns this process's inbox (transport/shm/inbox.hpp).
#pragma once

#include "transport/shm/connection.hpp"
#include "transport/shm/ring_repair.hpp"
#include "transport/transport.hpp"

#include <unordered_map>
#include <vector>

namespace cohort::shm {

class Transport final : public cohort::Transport {
public:
    /// On an `oversubscribed` host the two ends of a message seldom run at the same time.
    Transport(Deliver& deliver, bool oversubscribed);

    const ipc::Segment::Address& inbox_address() const { return segment_.address(); }
    std::string address() const override;
    std::string describe() const override;

    Connection* connect(ProcessId process, std::string_view address) override;
    Connection* connect_to_self(ProcessId self);
    bool try_disconnect(ProcessId process) override;

    bool poll() override;
    int queued_events() const override { return reader.claimed(); }
    bool arm() override { return reader.mark_asleep(); }
    void disarm() override { reader.mark_awake(); }

    bool try_flush(bool /*finalizing*/) override { return !has_transfers(); }
    void set_finalized(bool finalized) override { inbox().owner_has_finalized = finalized; }

    RingRepair& repair() { return repair_; }

    bool has_transfers() const { return !pipelines_.empty(); }
    ipc::Doorbell& doorbell() const { return inbox().doorbell; }
    ipc::ShareableHeap& heap() const { return inbox().heap; }
    Activity& activity() const { return inbox().activity; }

    RingReader reader; ///< The fast path of a receive takes packets from it without a poll.

private:
    friend class Connection;
    friend struct Pipeline;

    Inbox& inbox() const { return *reinterpret_cast<Inbox*>(segment_.data()); }
    bool advance_pipelines();

    Deliver* const deliver_;
    ipc::Segment segment_;
    std::unordered_map<ProcessId, Connection> connections_;
    List<Pipeline> pipelines_; ///< Those that have transfers.
    std::vector<CopyBuffer*> free_buffers_;
    const bool oversubscribed_;
    RingRepair repair_{inbox(), reader};
};

} // namespace cohort::shm
