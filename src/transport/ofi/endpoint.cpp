#include "transport/ofi/endpoint.hpp"

#include "base/error.hpp"
#include "base/namespaces.hpp"
#include "base/random.hpp"
#include "base/resources.hpp"
#include "base/threads.hpp"
#include "registry/settings.hpp"
#include "runtime/job.hpp"
#include "transport/ofi/backlog.hpp"
#include "transport/ofi/link.hpp"
#include "transport/ofi/lost_frames.hpp"

#include <algorithm>
#include <climits>

namespace cohort::ofi {
namespace {

/// How often the links check on their processes, and the ports that nobody has used yet are polled.
constexpr Nanoseconds round_interval = 5 * millisecond;

/// A provider retransmits and accepts connections only when polled, and its descriptor does not always ask for that.
constexpr Nanoseconds shortest_sleep = millisecond;
constexpr Nanoseconds longest_sleep = 100 * millisecond;

/// Without a descriptor no message ends a sleep, so this is how late one may be noticed.
constexpr Nanoseconds longest_deaf_sleep = 8 * millisecond;

/// A connection to each peer, or briefly one in each direction, and the probes.
int descriptors_for(const Job& job) {
    constexpr int besides_peers = 256;
    return besides_peers + 2 * std::min(job.size, INT_MAX / 4);
}

/// Opens the first provider that works on any interface.
std::deque<Port> open_ports(std::string& provider) {
    constexpr int descriptors_of_a_port = 16; // Without them, providers vanish or report input/output errors.
    raise_descriptor_limit(descriptors_for(Job::get()));
    require_descriptors("open libfabric", descriptors_of_a_port);
    const KeepSignalHandlers keep;
    const StartingLibraryThreads starting;
    std::deque<Port> ports;
    std::string first_failure;
    for (std::vector<Offer>& offers : find_offers(Job::get().spans_hosts())) {
        provider = offers.front().provider();
        for (Offer& offer : offers) {
            try {
                ports.emplace_back(std::move(offer));
            } catch (const Error& error) {
                if (first_failure.empty())
                    first_failure = error.message;
            }
        }
        if (!ports.empty())
            return ports;
    }
    throw Error(MPI_ERR_OTHER, first_failure);
}

/// The next process in the job that is on another host. If each watches that one, any split of the network is noticed
/// on both sides, even by processes that wait for somebody whom they have never met.
ProcessId next_remote_process(const Job& job) {
    ProcessId process = job.self;
    while (job.is_local(process))
        process = ProcessId{(number(process) + 1) % job.size};
    return process;
}

class Network final : public Endpoint {
public:
    explicit Network(IsWellFormed& is_well_formed);

    std::string card() const override { return card_.encode(); }
    std::unique_ptr<cohort::Link> connect(ProcessId process, std::string_view card) override;
    std::span<const ProcessId> strangers() const override { return strangers_; }
    bool poll(Deliver& deliver) override;
    Nanoseconds prepare_to_sleep() override;
    std::span<const int> descriptors() const override { return descriptors_; }
    bool try_flush(bool finalizing) override;
    std::uint32_t balance() const override;
    bool has_transfers() const override { return std::ranges::any_of(links_, &Link::has_transfers); }

private:
    bool poll(Port& port, Deliver& deliver);
    void take_in(std::span<const std::byte> bytes, Deliver& deliver);
    Arrivals& arrivals_from(ProcessId process);
    void make_round(Nanoseconds time);

    Card card_;
    Gate gate_;
    std::deque<Port> ports_;
    std::vector<int> descriptors_;
    std::vector<Desk> desks_;
    Backlog backlog_;
    LostFrames lost_frames_;

    std::unordered_map<ProcessId, Arrivals> arrivals_;
    std::vector<Link*> links_;
    std::vector<ProcessId> strangers_;

    Phase phase_ = Phase::running;
    Nanoseconds last_activity_ = now();
    Nanoseconds next_round_ = 0;
    Nanoseconds time_to_watch_neighbour_ = forever;
};

Network::Network(IsWellFormed& is_well_formed)
    : gate_{random_bits(), Job::get().self, Job::get().size, is_well_formed}, ports_(open_ports(card_.provider)) {
    card_.key = gate_.key;
    card_.network_namespace = own_network_namespace();
    card_.host = Job::get().host_name;
    for (const Port& port : ports_) {
        Contact& contact = card_.contacts.emplace_back(port.contact());
        if (contact.has_ip_address())
            contact.desk = desks_.emplace_back(contact.subnet.address, card_.key).port();
        descriptors_.push_back(port.descriptor());
    }
    ports_.front().in_use = ports_.size() == 1;
    if (Job::get().spans_hosts() && settings().network_timeout != 0)
        time_to_watch_neighbour_ = now() + settings().network_timeout / 8; // A short job is spared the lookup.
}

std::unique_ptr<cohort::Link> Network::connect(ProcessId process, std::string_view card) {
    const Card other = Card::decode(card);
    const bool same_host = Job::get().is_local(process);
    const bool is_first = gate_.self < process;
    const std::optional<Route> route =
        is_first ? choose_route(card_, other, same_host) : choose_route(other, card_, same_host);
    const auto failure = [&](const std::string& here, const std::string& there) {
        return fmt::format("rank {} {} cannot reach rank {} {} through libfabric's provider {}", number(gate_.self),
                           here, number(process), there, card_.provider);
    };
    if (!route)
        fail(MPI_ERR_OTHER, "{}: {}", failure(card_.whereabouts(), other.whereabouts()),
             !card_.can_talk_to(other) ? fmt::format("that rank uses {}; set FI_PROVIDER to one that both have, and "
                                                     "LD_LIBRARY_PATH if they load different versions",
                                                     other.provider)
                                       : "none of these addresses leads from one to the other; see COHORT_INTERFACE");

    Port& port = ports_[is_first ? route->first : route->second];
    const Contact& contact = other.contacts[is_first ? route->second : route->first];
    auto link = std::make_unique<Link>(port, gate_.self, other.key, contact, arrivals_from(process),
                                       failure(fmt::format("on host {} ({})", card_.host, port.contact().text()),
                                               fmt::format("on host {} ({})", other.host, contact.text())));
    links_.push_back(link.get());
    std::erase(strangers_, process);
    return link;
}

Arrivals& Network::arrivals_from(ProcessId process) {
    const auto [entry, is_new] = arrivals_.try_emplace(process);
    if (is_new)
        strangers_.push_back(process);
    return entry->second;
}

bool Network::poll(Deliver& deliver) {
    const Nanoseconds time = now();
    const bool round_is_due = time >= next_round_;
    bool advanced = false;
    for (Port& port : ports_)
        if (port.in_use || round_is_due)
            advanced |= poll(port, deliver);
    if (std::exchange(Link::any_lags, false))
        for (Link* link : links_)
            link->catch_up(phase_);
    if (std::exchange(Link::any_has_sent, false) || advanced)
        last_activity_ = time;
    // What a process sent before it exited must be taken in before its exit is acted on.
    if (round_is_due && !advanced)
        make_round(time);
    return advanced;
}

bool Network::poll(Port& port, Deliver& deliver) {
    const std::span<const Outcome> outcomes = port.poll();
    for (const Outcome& outcome : outcomes) {
        if (!outcome.operation) [[unlikely]] {
            lost_frames_.note(outcome.error, links_);
            continue;
        }
        if (outcome.operation->kind != Operation::Kind::arrival) {
            outcome.operation->link->complete(outcome);
            continue;
        }
        // One that failed was too long to be ours, or was cut short by an end that its sender or a probe will notice.
        Slot& slot = static_cast<Slot&>(*outcome.operation);
        if (outcome.error == 0)
            take_in({slot.bytes.data(), outcome.bytes}, deliver);
        port.recycle(slot);
    }
    return !outcomes.empty();
}

void Network::take_in(std::span<const std::byte> bytes, Deliver& deliver) {
    const std::optional<Frame> frame = gate_.admit(bytes);
    if (!frame) [[unlikely]]
        return;
    Arrivals& arrivals = arrivals_from(frame->header.sender);
    arrivals.any = arrivals.any_lately = true;
    if (is_after(frame->received, arrivals.confirmed))
        arrivals.confirmed = frame->received;
    switch (frame->purpose) {
    [[likely]] case Purpose::packet:
        arrivals.count += arrivals.sequencer.accept(frame->header, bytes.data() + sizeof(Frame), deliver);
        break;
    case Purpose::receipt: break;
    case Purpose::inquiry: arrivals.inquiry = frame->header.stamp; break;
    case Purpose::farewell:
        arrivals.farewell = frame->header.stamp;
        Link::any_lags = arrivals.awaits_farewell_receipt = true;
        break;
    case Purpose::farewell_receipt: arrivals.has_received_farewell = true; break;
    }
    Link::any_lags |= arrivals.inquiry_is_met();
}

void Network::make_round(Nanoseconds time) {
    next_round_ = time + round_interval + std::ssize(links_) * 10 * microsecond;
    for (Link* link : links_)
        link->watch(time, phase_);
    lost_frames_.watch(time, links_);
    for (Desk& desk : desks_)
        desk.serve([&](ProcessId process) { return arrivals_.contains(process) ? arrivals_[process].count : 0; });
    backlog_.watch(time, card_.contacts);
    if (time >= time_to_watch_neighbour_) {
        time_to_watch_neighbour_ = forever;
        arrivals_from(next_remote_process(Job::get()));
    }
}

Nanoseconds Network::prepare_to_sleep() {
    if (!std::ranges::all_of(ports_, &Port::may_sleep)) {
        next_round_ = 0; // It may be a port that is not in use yet.
        return 0;
    }
    const Nanoseconds idle = now() - last_activity_;
    if (std::ranges::count(descriptors_, -1) > 0)
        return std::clamp(idle / 32, shortest_sleep, longest_deaf_sleep);
    return std::clamp(idle / 4, shortest_sleep, longest_sleep);
}

bool Network::try_flush(bool finalizing) {
    const Phase phase = finalizing ? Phase::finalizing : Phase::flushing;
    for (Link* link : links_)
        link->catch_up(phase);
    const bool is_done = std::ranges::all_of(links_, [&](const Link* link) { return link->is_settled(phase); }) &&
                         std::ranges::none_of(strangers_, [&](ProcessId process) { return arrivals_[process].any; });
    phase_ = is_done ? Phase::running : phase;
    return is_done;
}

std::uint32_t Network::balance() const {
    std::uint32_t total = 0;
    for (const auto& [process, arrivals] : arrivals_)
        total += (arrivals.link ? arrivals.link->sent() : 0) - arrivals.count;
    return total;
}

} // namespace

std::unique_ptr<Endpoint> Endpoint::open(IsWellFormed& is_well_formed) {
    return std::make_unique<Network>(is_well_formed);
}

} // namespace cohort::ofi
