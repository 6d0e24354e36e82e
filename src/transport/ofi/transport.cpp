#include "transport/ofi/transport.hpp"

#include "base/namespaces.hpp"
#include "base/random.hpp"
#include "base/resources.hpp"
#include "base/threads.hpp"
#include "registry/settings.hpp"
#include "transport/ofi/accept_queue.hpp"
#include "transport/ofi/connection.hpp"
#include "transport/ofi/lost_frames.hpp"
#include "transport/ofi/queue_sizes.hpp"
#include "transport/ofi/rdma_device.hpp"
#include "transport/ofi/udp_port.hpp"

#include <algorithm>
#include <climits>

namespace cohort::ofi {
namespace {

/// How often the failure detectors run, and the endpoints that no connection uses yet are polled.
constexpr Nanoseconds check_interval = 5 * millisecond;

/// A provider retransmits and accepts connections only when polled, and its descriptor does not always ask for that.
constexpr Nanoseconds shortest_sleep = millisecond;
constexpr Nanoseconds longest_sleep = 100 * millisecond;

/// For how long a provider is polled after an event that has completed nothing. The rxm layer, for one, looks at
/// requests for connections only every 10 ms.
constexpr Nanoseconds time_to_handle_event = 50 * millisecond;

/// If the provider has no descriptor, no message ends a sleep, so this is how late one may be noticed.
constexpr Nanoseconds longest_sleep_without_descriptor = 8 * millisecond;

/// A connection to each peer, or briefly one in each direction, and the probes.
int descriptors_for(const Job& job) {
    constexpr int besides_peers = 256;
    return besides_peers + 2 * std::min(job.size, INT_MAX / 4);
}

/// One rank of each host says why it does not use the best that the host has. `failure` is that of a better provider.
void warn_of_slower_provider(const Job& job, const Offer& used, const std::string& failure) {
    if (job.rank != (job.local_ranks.empty() ? 0 : job.local_ranks.front()))
        return;
    const bool is_chosen = std::getenv("FI_PROVIDER") || !settings().interface.empty();
    const bool may_neglect_device = !used.is_for_special_hardware() && (!is_chosen || !failure.empty());
    const std::optional<std::string> device = may_neglect_device ? active_rdma_device() : std::nullopt;
    if (device)
        warn("host {} uses libfabric's provider {}, and not its RDMA device {}: {}. RDMA needs an IP address on the "
             "device and 'ulimit -l unlimited'; FI_PROVIDER='{}' silences this",
             job.host_name, used.provider(), *device, failure.empty() ? "libfabric has no provider for it" : failure,
             used.provider());
    else if (!failure.empty())
        warn("host {} uses libfabric's provider {}, and not a faster one: {}", job.host_name, used.provider(), failure);
}

/// Opens the first provider that works on any interface.
std::deque<Endpoint> open_endpoints(const Job& job, bool for_other_hosts, std::string& provider) {
    constexpr int descriptors_of_an_endpoint = 16; // Without them, providers vanish or report input/output errors.
    raise_descriptor_limit(descriptors_for(job));
    require_descriptors("open libfabric", descriptors_of_an_endpoint);
    const KeepSignalHandlers keep;
    const StartingLibraryThreads starting;
    const QueueEnvironment queue_sizes(job.size);
    std::deque<Endpoint> endpoints;
    std::string first_failure;
    for (std::vector<Offer>& offers : find_offers(job, for_other_hosts)) {
        const std::string failure_of_better = first_failure;
        provider = offers.front().provider();
        for (Offer& offer : offers) {
            if (provider == "udp;ofi_rxd" && !job.parent_port.empty())
                take_port_from_process_id(offer);
            try {
                endpoints.emplace_back(std::move(offer));
            } catch (const Error& error) {
                if (first_failure.empty())
                    first_failure = error.message;
            }
        }
        if (!endpoints.empty()) {
            warn_of_slower_provider(job, endpoints.front().offer(), failure_of_better);
            return endpoints;
        }
    }
    throw Error(MPI_ERR_OTHER, first_failure);
}

/// The index of the first endpoint whose offer agrees with that of `endpoint` in `property`.
std::uint8_t first_alike(const std::deque<Endpoint>& endpoints, const Endpoint& endpoint, const auto& property) {
    const auto of = [&](const Endpoint& each) { return std::invoke(property, each.offer()); };
    return static_cast<std::uint8_t>(std::ranges::find(endpoints, of(endpoint), of) - endpoints.begin());
}

/// The next rank of the job that is on another host. Each process monitors that one, so a partition of the network is
/// noticed on both sides, even by a process that waits for a peer to which it has no connection.
ProcessId next_remote_process(const Job& job) {
    int rank = job.rank;
    while (job.is_local(rank))
        rank = (rank + 1) % job.size;
    return ProcessId{rank};
}

class FabricTransport final : public Transport {
public:
    FabricTransport(const Job& job, bool for_other_hosts, ProcessDirectory& directory, Deliver& deliver,
                    IsWellFormed& is_well_formed);

    std::string address() const override { return address_.encode(); }
    std::string describe() const override {
        return fmt::format("libfabric's provider {} {}", address_.provider, address_.describe());
    }
    Connection* connect(ProcessId process, std::string_view address) override;
    bool try_disconnect(ProcessId process) override;
    bool poll() override;
    Nanoseconds prepare_to_sleep(ipc::PollSet& descriptors) override;
    bool is_idle() const override;
    bool try_flush(bool finalizing) override;
    std::optional<std::vector<PacketCount>> packet_counts() const override;
    bool has_uncounted_events() const override { return phase_ != Phase::running || rdma_device_; }
    RdmaDevice* rdma_device() override { return rdma_device_ ? &*rdma_device_ : nullptr; }

private:
    bool has_descriptors() const { return std::ranges::all_of(endpoints_, &Endpoint::has_descriptor); }
    bool poll(Endpoint& endpoint);
    void receive_frame(std::span<const std::byte> bytes);
    InboundState& inbound_from(ProcessId process);
    void request_connections();
    void check_peers(Nanoseconds time);

    const Job& job_;
    Deliver& deliver_;
    IsWellFormed& is_well_formed_;
    TransportState shared_;
    Address address_;
    std::deque<Endpoint> endpoints_;
    std::optional<RdmaDevice> rdma_device_;
    std::vector<DeliveryCheckServer> delivery_servers_;
    AcceptQueueMonitor accept_queue_;
    LostFrames lost_frames_;

    std::unordered_map<ProcessId, InboundState> inbound_;
    std::unordered_map<ProcessId, Connection> owned_;
    std::vector<Connection*> connections_; ///< The same, oldest first.
    /// The peers that this transport needs a connection to: to acknowledge their packets, or to monitor them.
    std::vector<ProcessId> unconnected_;

    Phase phase_ = Phase::running;
    Nanoseconds last_activity_ = now();
    Nanoseconds last_sleep_ = 0;
    Nanoseconds last_unexplained_event_ = 0;
    Nanoseconds next_check_ = 0;
    Nanoseconds time_to_monitor_neighbour_ = forever;
};

FabricTransport::FabricTransport(const Job& job, bool for_other_hosts, ProcessDirectory& directory, Deliver& deliver,
                                 IsWellFormed& is_well_formed)
    : job_(job), deliver_(deliver), is_well_formed_(is_well_formed), shared_{directory, job.self().global_id()},
      endpoints_(open_endpoints(job, for_other_hosts, address_.provider)) {
    address_.key = random_bits();
    address_.network_namespace = own_network_namespace();
    address_.host = job.host_name;
    for (const Endpoint& endpoint : endpoints_) {
        EndpointAddress& own = address_.endpoints.emplace_back(endpoint.address());
        own.interface = first_alike(endpoints_, endpoint, &Offer::interface);
        own.grade = first_alike(endpoints_, endpoint,
                                [](const Offer& offer) { return std::pair(offer.distance, offer.link_speed); });
        if (own.has_ip_address())
            own.delivery_port = delivery_servers_.emplace_back(own.subnet.address, address_.key).port();
    }
    endpoints_.front().in_use = endpoints_.size() == 1;
    shared_.next_tag = Connection::first_tag(endpoints_.front());
    if (endpoints_.front().offer().has_rdma())
        rdma_device_.emplace(endpoints_);
    if (job.spans_hosts() && settings().network_timeout != 0)
        time_to_monitor_neighbour_ = now() + settings().network_timeout / 8; // A short job is spared the lookup.
}

Connection* FabricTransport::connect(ProcessId process, std::string_view address) {
    const Address other = Address::decode(address);
    const bool same_host = shared_.directory.is_local(process);
    const bool is_first = shared_.self < shared_.directory.name_of(process).global_id();
    const std::vector<Route> routes =
        is_first ? choose_rails(address_, other, same_host) : choose_rails(other, address_, same_host);
    const auto failure = [&](const std::string& here, const std::string& there) {
        return fmt::format("rank {} {} cannot reach {} {} through libfabric's provider {}", job_.rank, here,
                           shared_.directory.describe(process), there, address_.provider);
    };
    if (routes.empty())
        fail(MPI_ERR_OTHER, "{}: {}", failure(address_.describe(), other.describe()),
             !address_.can_talk_to(other)
                 ? fmt::format("that rank uses {}; set FI_PROVIDER to one that both have, and "
                               "LD_LIBRARY_PATH if they load different versions",
                               other.provider)
                 : "none of these addresses leads from one to the other; see COHORT_INTERFACE");

    Connection::Destination peer{.process = process,
                                 .is_watched = shared_.directory.is_watched_by_launcher(process),
                                 .key = other.key,
                                 .rails = {},
                                 .endpoint_index = is_first ? routes.front().second : routes.front().first,
                                 .failure_prefix = {}};
    for (const Route& route : routes)
        peer.rails.push_back({&endpoints_[is_first ? route.first : route.second],
                              other.endpoints[is_first ? route.second : route.first]});
    const Rails::Ends& ends = peer.rails.front();
    peer.failure_prefix = failure(fmt::format("on host {} ({})", address_.host, ends.endpoint->address().text()),
                                  fmt::format("on host {} ({})", other.host, ends.remote.text()));
    if (!ends.endpoint->claim_address(ends.remote, other.key))
        fail(MPI_ERR_OTHER, "{}: an earlier peer had the same address, and this provider cannot tell the two apart",
             peer.failure_prefix);
    Connection& connection = owned_.try_emplace(process, shared_, inbound_from(process), peer).first->second;
    connections_.push_back(&connection);
    std::erase(unconnected_, process);
    return &connection;
}

bool FabricTransport::try_disconnect(ProcessId process) {
    if (const auto owned = owned_.find(process); owned != owned_.end()) {
        if (!owned->second.try_remove())
            return false;
        lost_frames_.forget(owned->second);
        std::erase(connections_, &owned->second);
        owned_.erase(owned);
    }
    inbound_.erase(process);
    std::erase(unconnected_, process);
    return true;
}

InboundState& FabricTransport::inbound_from(ProcessId process) {
    const auto [entry, is_new] = inbound_.try_emplace(process);
    if (is_new)
        unconnected_.push_back(process);
    return entry->second;
}

bool FabricTransport::poll() {
    const Nanoseconds time = now();
    Alarm::note_work(Alarm::Level::late);
    const bool check_is_due = time >= next_check_;
    bool advanced = false;
    for (Endpoint& endpoint : endpoints_)
        if (endpoint.in_use || endpoint.transfers > 0 || check_is_due)
            advanced |= poll(endpoint);
    if (std::exchange(shared_.has_deferred_work, false))
        for (Connection* connection : connections_)
            connection->send_deferred(phase_);
    if (std::exchange(shared_.has_posted, false) || advanced)
        last_activity_ = time;
    // What a peer sent before it exited must be delivered before its exit is acted on.
    if (check_is_due && !advanced)
        check_peers(time);
    request_connections();
    return advanced;
}

bool FabricTransport::poll(Endpoint& endpoint) {
    const std::span<const CompletionEntry> entries = endpoint.poll();
    for (const CompletionEntry& entry : entries) {
        if (!entry.request) [[unlikely]] {
            if (endpoint.in_use) // Nothing is injected on a further rail.
                lost_frames_.note(entry.error, connections_);
        } else if (entry.request->connection) {
            entry.request->connection->handle(entry);
        } else if (entry.request->kind == WorkRequest::Kind::rdma) {
            RdmaQueue::handle(entry);
        } else {
            // A failed receive was too long to be a frame, or was cut short by a failure that its sender or a probe
            // will notice.
            auto& buffer = static_cast<FrameBuffer&>(*entry.request);
            if (entry.error == 0 && buffer.kind == WorkRequest::Kind::receive)
                receive_frame({buffer.bytes.data(), entry.bytes});
            endpoint.recycle(buffer);
        }
    }
    return !entries.empty();
}

void FabricTransport::receive_frame(std::span<const std::byte> bytes) {
    const FrameFilter filter{address_.key, shared_.self, is_well_formed_};
    const std::optional<Frame> frame = filter.admit(bytes);
    const std::optional<ProcessId> sender = frame ? shared_.directory.find(frame->header.sender) : std::nullopt;
    if (!frame || !sender || (disruptions != 0 && shared_.directory.has_failed(*sender))) [[unlikely]]
        return;
    InboundState& inbound = inbound_from(*sender);
    inbound.has_ever_heard = inbound.has_heard_lately = true;
    if (is_after(frame->received, inbound.confirmed))
        inbound.confirmed = frame->received;
    switch (frame->kind) {
    [[likely]] case FrameKind::packet:
        inbound.count += inbound.reorder_buffer.accept(frame->header, bytes.data() + sizeof(Frame), deliver_);
        break;
    case FrameKind::ack: break;
    case FrameKind::ack_request: inbound.ack_wanted_at = frame->header.stamp; break;
    case FrameKind::shutdown:
        inbound.count_at_shutdown = frame->header.stamp;
        shared_.has_deferred_work = inbound.wants_shutdown_ack = true;
        break;
    case FrameKind::shutdown_ack: inbound.has_acked_shutdown = true; break;
    case FrameKind::rail_probe: inbound.rails.probed.set(frame->header.stamp % most_rails); break;
    case FrameKind::rail_probe_ack: inbound.rails.confirmed.set(frame->header.stamp % most_rails); break;
    }
    shared_.has_deferred_work |= inbound.ack_is_due();
}

void FabricTransport::request_connections() {
    for (std::size_t index = unconnected_.size(); index-- > 0;) // Backwards, since `connect` erases its peer.
        if (const ProcessId process = unconnected_[index]; !shared_.directory.request_connection(process))
            std::erase(unconnected_, process);
}

void FabricTransport::check_peers(Nanoseconds time) {
    next_check_ = time + check_interval + std::ssize(connections_) * 10 * microsecond;
    for (Connection* connection : connections_)
        connection->check_peer(time, phase_);
    if (!settings().fault_tolerance) // There a dead peer would get a live one blamed. The delivery check finds a loss.
        lost_frames_.check(time, connections_);
    for (DeliveryCheckServer& server : delivery_servers_)
        server.serve([&](GlobalId sender) {
            const std::optional<ProcessId> process = shared_.directory.find(sender);
            return process && inbound_.contains(*process) ? inbound_[*process].count : 0;
        });
    accept_queue_.check(time, address_.endpoints);
    if (rdma_device_)
        rdma_device_->check_loopback();
    if (time >= time_to_monitor_neighbour_) {
        time_to_monitor_neighbour_ = forever;
        inbound_from(next_remote_process(job_));
    }
}

Nanoseconds FabricTransport::prepare_to_sleep(ipc::PollSet& descriptors) {
    for (Endpoint& endpoint : endpoints_) {
        const std::optional<int> descriptor = endpoint.prepare_to_sleep();
        if (!descriptor) {
            next_check_ = 0; // It may be an endpoint that is not in use yet.
            if (last_activity_ < last_sleep_)
                last_activity_ = last_unexplained_event_ = now();
            return 0;
        }
        descriptors.add(*descriptor);
    }
    last_sleep_ = now();
    const Nanoseconds idle = last_sleep_ - last_activity_;
    return has_descriptors() ? std::clamp(idle / 4, shortest_sleep, longest_sleep)
                             : std::clamp(idle / 32, shortest_sleep, longest_sleep_without_descriptor);
}

bool FabricTransport::is_idle() const {
    const bool expects_packets = own_activity->operations.get() > 0 || own_activity->posted_receives.get() > 0;
    return (has_descriptors() || !expects_packets) && now() - last_unexplained_event_ > time_to_handle_event &&
           !shared_.has_deferred_work && unconnected_.empty() &&
           std::ranges::none_of(connections_, &Connection::has_sends_in_flight);
}

bool FabricTransport::try_flush(bool finalizing) {
    const Phase phase = finalizing ? Phase::finalizing : Phase::flushing;
    for (Connection* connection : connections_)
        connection->send_deferred(phase);
    const bool is_done =
        std::ranges::all_of(connections_, [&](const Connection* each) { return each->is_flushed(phase); }) &&
        std::ranges::none_of(unconnected_, [&](ProcessId process) { return inbound_[process].has_ever_heard; });
    phase_ = is_done ? Phase::running : phase;
    return is_done;
}

std::optional<std::vector<PacketCount>> FabricTransport::packet_counts() const {
    std::vector<PacketCount> counts;
    for (const auto& [process, inbound] : inbound_)
        if (!shared_.directory.is_foreign(process))
            counts.push_back({number(process), inbound.connection ? inbound.connection->sent() : 0, inbound.count});
    return counts;
}

} // namespace

std::unique_ptr<Transport> open_transport(const Job& job, bool for_other_hosts, ProcessDirectory& directory,
                                          Deliver& deliver, IsWellFormed& is_well_formed) {
    return std::make_unique<FabricTransport>(job, for_other_hosts, directory, deliver, is_well_formed);
}

} // namespace cohort::ofi
