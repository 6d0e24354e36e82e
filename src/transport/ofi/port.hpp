/// One libfabric endpoint on one interface, with its completion queue and its buffers.
///
/// This is where the provider's limits and modes are honoured. A call that starts an operation returns libfabric's own
/// result: 0, -FI_EAGAIN or another error.
#pragma once

#include "transport/ofi/beacon.hpp"
#include "transport/ofi/card.hpp"
#include "transport/ofi/frame.hpp"
#include "transport/ofi/provider.hpp"

#include <rdma/fi_endpoint.h>

#include <deque>

namespace cohort::ofi {

class Link;

/// Something that libfabric will complete. Until then it must not move, and the base is the provider's to write on.
struct Operation : fi_context2 {
    enum class Kind : std::uint8_t { arrival, departure, body };

    explicit Operation(Kind what) : fi_context2{}, kind(what) {}
    void* context() { return static_cast<fi_context2*>(this); }
    void* descriptor() const { return region ? fi_mr_desc(region.get()) : nullptr; }

    const Kind kind;
    Link* link = nullptr; ///< Null for an arrival, which can be from anybody.
    Owned<fid_mr> region; ///< Null unless the provider wants memory registered.
};

/// Room for one frame.
struct Slot : Operation {
    explicit Slot(Kind what) : Operation(what) {} // Leaves the pages untouched.

    alignas(Frame) std::array<std::byte, largest_frame> bytes;
};

struct Outcome {
    Operation* operation; ///< Null for the failure of an injected frame.
    std::size_t bytes;    ///< Of something received.
    int error;
};

class Port {
public:
    explicit Port(Offer offer);

    const Contact& contact() const { return contact_; }
    fi_addr_t look_up(const Contact& other);

    /// A slot to fill and send. It stays with the port unless `send` takes it.
    Slot& free_slot();
    /// Whether a frame this short may be injected, which leaves its slot free at once and has no outcome if it works.
    bool injects(std::size_t bytes) const { return !is_rxd() && bytes <= offer_.info->tx_attr->inject_size; }
    /// Whether nothing else may be on its way to a process together with a message this long. The rxd layer can number
    /// another message's datagram in between those of a long one, and then waits for ever for their acknowledgement.
    bool must_travel_alone(std::size_t bytes) const { return is_rxd() && bytes > offer_.info->tx_attr->inject_size; }
    /// Whether tagged messages are safe. If the rxd layer matches a frame that had found no receive while a tagged
    /// message is arriving, it loses track of where the rest of that message belongs.
    bool carries_bodies() const { return !is_rxd(); }
    bool is_tcp() const { return offer_.provider().starts_with("tcp") || offer_.provider().starts_with("net"); }
    long inject(const Slot& slot, std::size_t bytes, fi_addr_t to);
    long send(Slot& slot, std::size_t bytes, fi_addr_t to);
    /// Takes back a slot that an outcome has named.
    void recycle(Slot& slot);

    /// Sets `count` consecutive tags aside, and returns the first. Nobody outside the job can guess it.
    std::uint64_t reserve_tags(std::uint64_t count);
    /// Registers memory for `operation` if the provider wants that. `access` is FI_SEND or FI_RECV.
    long enrol(Operation& operation, std::span<std::byte> memory, std::uint64_t access);
    long send_tagged(Operation& operation, std::span<std::byte> memory, fi_addr_t to, std::uint64_t tag);
    long receive_tagged(Operation& operation, std::span<std::byte> memory, std::uint64_t tag);

    /// Lets the provider work, and returns what has completed. The result is valid until the next call.
    std::span<const Outcome> poll();

    /// Becomes readable when a poll is due, provided that `may_sleep` said so. -1 if the provider has no such thing.
    int descriptor() const { return descriptor_; }
    bool may_sleep();

    /// Until this is set, the port need not be polled every time.
    bool in_use = false;

private:
    static constexpr std::size_t batch = 32;

    bool is_rxd() const { return offer_.info->ep_attr->protocol == FI_PROTO_RXD; }
    void open_queue();
    Slot& new_slot(Operation::Kind kind);
    void post_receives();

    // In the order of their opening, since they must close in the reverse.
    Offer offer_;
    std::optional<Beacon> beacon_;
    Owned<fid_fabric> fabric_;
    Owned<fid_domain> domain_;
    Owned<fid_cq> queue_;
    Owned<fid_av> addresses_;
    std::deque<Slot> slots_;
    Owned<fid_ep> endpoint_;

    Contact contact_;
    int descriptor_ = -1;
    std::vector<Slot*> free_;
    std::vector<Slot*> unposted_;
    std::uint64_t next_region_key_ = 0;
    std::uint64_t next_tag_ = 0;

    std::array<fi_cq_msg_entry, batch> entries_{};
    long entries_read_ahead_ = 0;
    std::array<Outcome, batch> outcomes_{};
};

} // namespace cohort::ofi
