/// One libfabric endpoint on one interface, with its completion queue and its buffers.
///
/// This is where the provider's limits and modes are honoured. A call that starts an operation returns libfabric's own
/// result: 0, -FI_EAGAIN or another error.
#pragma once

#include "transport/ofi/address.hpp"
#include "transport/ofi/frame.hpp"
#include "transport/ofi/provider.hpp"
#include "transport/ofi/tcp.hpp"

#include <rdma/fi_endpoint.h>

#include <deque>
#include <map>

namespace cohort::ofi {

class Connection;

/// The most that is given to a provider at once. Some report no limit, but cannot count further.
constexpr std::uint64_t largest_segment = std::uint64_t{1} << 30;

/// An operation that has been posted to libfabric. It must not move until it completes. The base class is the
/// provider's scratch space (FI_CONTEXT2).
struct WorkRequest : fi_context2 {
    enum class Kind : std::uint8_t { receive, send, tagged, rdma };

    explicit WorkRequest(Kind what) : fi_context2{}, kind(what) {}
    void* context() { return static_cast<fi_context2*>(this); }
    void* descriptor() const { return region ? fi_mr_desc(region.get()) : nullptr; }

    const Kind kind;
    Connection* connection = nullptr; ///< That of a frame's send or of a transfer. Null for a rail probe.
    Owned<fid_mr> region;             ///< Null unless the provider wants memory registered.
};

/// Room for one frame, or the bounce buffer of an RDMA operation.
struct FrameBuffer : WorkRequest {
    explicit FrameBuffer(Kind what) : WorkRequest(what) {} // Leaves the pages untouched.

    alignas(Frame) std::array<std::byte, largest_frame> bytes;
};

struct CompletionEntry {
    WorkRequest* request; ///< Null for the failure of an injected frame.
    std::size_t bytes;    ///< Of something received.
    int error;
};

class Endpoint {
public:
    explicit Endpoint(Offer offer);

    const Offer& offer() const { return offer_; }
    const EndpointAddress& address() const { return address_; }
    fi_addr_t insert_address(const EndpointAddress& other);
    void remove_address(fi_addr_t other) { fi_av_remove(address_vector_.get(), &other, 1, 0); }
    /// For the process with that key. False if another has had the address, and the provider would take the two for one
    /// (transport/ofi/udp_port.hpp).
    bool claim_address(const EndpointAddress& other, std::uint64_t key) {
        return !is_rxd() || keys_by_name_.try_emplace(other.name, key).first->second == key;
    }

    /// A buffer to fill and send. It stays free unless `send` takes it.
    FrameBuffer& free_buffer();
    /// Whether a frame this short may go by fi_inject, which frees its buffer at once and has no completion unless it
    /// fails.
    bool injects(std::size_t bytes) const { return !is_rxd() && bytes <= offer_.info->tx_attr->inject_size; }
    /// Whether a message this long must be the only one in flight to its peer. The rxd layer can number
    /// another message's datagram in between those of a long one, and then waits for ever for their acknowledgement.
    bool must_be_sent_alone(std::size_t bytes) const { return is_rxd() && bytes > offer_.info->tx_attr->inject_size; }
    /// Whether tagged messages are safe. If the rxd layer matches a frame that had found no receive while a tagged
    /// message is arriving, it loses track of where the rest of that message belongs. The tests' scenario
    /// long-behind-short stalls over the udp provider without this.
    bool has_safe_tagged_messages() const { return !is_rxd(); }
    /// Whether what is sent before anything has come from the peer may be lost. If both ends connect at once, the net
    /// provider can mistake the connection for that of an earlier peer, and replace it.
    bool needs_handshake() const { return offer_.provider() == "net"; }
    bool is_tcp() const { return offer_.provider().starts_with("tcp") || offer_.provider().starts_with("net"); }
    Count packet_limit() const {
        return is_tcp() && offer_.info->ep_attr->max_msg_size >= largest_frame ? ofi::packet_limit : least_packet_limit;
    }
    long inject(const FrameBuffer& buffer, std::size_t bytes, fi_addr_t to);
    long send(FrameBuffer& buffer, std::size_t bytes, fi_addr_t to);
    FrameBuffer& take_bounce_buffer();
    /// Takes back a buffer whose operation has completed.
    void recycle(FrameBuffer& buffer);

    /// Registers memory for `request`, with a local kind of access, if the provider needs that.
    long register_memory(WorkRequest& request, std::span<std::byte> memory, std::uint64_t access);
    /// Registers memory for peers to read and write, until the result is closed.
    Owned<fid_mr> expose(std::span<std::byte> memory);
    /// Takes back a receive if the provider has not matched it yet.
    void cancel(WorkRequest& request);
    long send_tagged(WorkRequest& request, std::span<std::byte> memory, fi_addr_t to, std::uint64_t tag);
    long receive_tagged(WorkRequest& request, std::span<std::byte> memory, std::uint64_t tag);

    /// Lets the provider work, and returns what has completed. The result is valid until the next call.
    std::span<const CompletionEntry> poll();

    /// Call this after a poll that has found nothing. Returns a descriptor that becomes readable when the next is due,
    /// or -1 if the provider has no such thing, or nothing if one is due now.
    std::optional<int> prepare_to_sleep();
    bool has_descriptor() const { return descriptor_ >= 0; }

    fid_ep* handle() const { return endpoint_.get(); }
    fid_domain* domain() const { return domain_.get(); }

    /// Unless one of these is set, the endpoint need not be polled every time.
    bool in_use = false;
    int transfers = 0;

private:
    static constexpr std::size_t batch = 32;

    bool is_rxd() const { return offer_.info->ep_attr->protocol == FI_PROTO_RXD; }
    std::size_t frame_limit() const { return sizeof(Frame) + packet_limit(); }
    void check_locked_memory_limit();
    void open_queue();
    FrameBuffer& new_buffer(WorkRequest::Kind kind);
    long open_region(Owned<fid_mr>& region, std::span<std::byte> memory, std::uint64_t access, std::uint64_t key,
                     std::uint64_t flags);
    void post_receives();

    // In the order of their opening, since they must close in the reverse.
    Offer offer_;
    std::optional<TcpListener> liveness_listener_;
    Owned<fid_fabric> fabric_;
    Owned<fid_domain> domain_;
    Owned<fid_cq> queue_;
    Owned<fid_av> address_vector_;
    std::deque<FrameBuffer> buffers_;
    Owned<fid_ep> endpoint_;

    EndpointAddress address_;
    std::map<std::string, std::uint64_t> keys_by_name_; ///< Of all the peers that the rxd layer has ever had.
    int descriptor_ = -1;
    Descriptor edges_;               ///< An epoll instance that watches `descriptor_`, edge-triggered.
    bool has_watched_edges_ = false; ///< Not from the start, since that costs each arrival a little.
    std::vector<FrameBuffer*> free_;
    std::vector<FrameBuffer*> unposted_;
    std::vector<FrameBuffer*> free_bounce_buffers_;
    std::uint64_t next_region_key_ = 0;
    bool only_tries_registrations_ = false;

    std::array<fi_cq_msg_entry, batch> entries_{};
    std::array<CompletionEntry, batch> completions_{};
};

} // namespace cohort::ofi
