#include "p2p/transports.hpp"

#include "base/error.hpp"
#include "p2p/completion.hpp"
#include "p2p/peer.hpp"
#include "registry/settings.hpp"
#include "runtime/directory.hpp"
#include "runtime/job.hpp"

#include <array>

#include <sys/prctl.h>

namespace cohort {
namespace {

/// Stands in for the link to a process that has exited. What a program sends there is lost as it would be in an inbox
/// that nobody reads, and if the process failed, it is for the launcher to say so.
struct LinkToExited final : Link {
    LinkToExited() : Link(least_packet_limit, Cost::bytes) {}
    bool try_send(const Header&, const Buffer&, Count) override { return true; }
    bool peer_has_finalized() const override { return true; }
};

/// The start of a process's card. The network's own card follows if it has one.
struct CardFront {
    ipc::Segment::Address inbox;
    TransportOrder order;
    bool finds_host_oversubscribed;
    std::array<std::byte, 6> unused{}; ///< In place of padding, which would travel uninitialized.
};
static_assert(std::has_unique_object_representations_v<CardFront>);

CardFront take_front(std::string_view& card) {
    CardFront front{};
    card.remove_prefix(card.copy(reinterpret_cast<char*>(&front), sizeof front));
    return front;
}

ofi::Endpoint* open_network_if_wanted(const Job& job) {
    const TransportOrder order = settings().transport;
    if (order == TransportOrder::shm_only || (order == TransportOrder::shm_then_ofi && !job.spans_hosts()))
        return nullptr;
    try {
        return ofi::Endpoint::open(is_well_formed).release();
    } catch (const Error& error) {
        if (job.spans_hosts())
            fail(error.error_class, "this job spans hosts and needs libfabric on {}: {}", job.host_name, error.message);
        if (order == TransportOrder::ofi_only)
            fail(error.error_class, "COHORT_TRANSPORT=ofi needs libfabric: {}", error.message);
        if (job.self == ProcessId{0})
            warn("using shared memory in place of libfabric: {}", error.message);
        return nullptr;
    }
}

} // namespace

void wake_sleeping_threads() {
    transports.shared_memory->doorbell().ring();
}

void Transports::start() {
    if (shared_memory)
        return;
    const Job& job = Job::get();
    settings(); // A bad value stops the job now, and not when it is first needed.
    network = open_network_if_wanted(job);
    self = job.self;
    Peer::create_table(job.size);
    if (job.local_size() > 1)
        ipc::Door::open();
    shared_memory = new shm::Endpoint(job.oversubscribed);
    // Where Yama limits who may read this process, admit the launcher's descendants: the other ranks.
    if (settings().single_copy && job.launcher != 0)
        prctl(PR_SET_PTRACER, job.launcher);
    if (network)
        shared_memory->doorbell().open_socket();
    if (!job.has_launcher)
        return;
    const CardFront front{shared_memory->address(), settings().transport, job.oversubscribed};
    const std::string back = network ? network->card() : "";
    publish_card(std::string(reinterpret_cast<const char*>(&front), sizeof front) + back, wake_sleeping_threads);
}

std::unique_ptr<Link> Transports::link_to(ProcessId process, std::string_view card) const {
    const CardFront front = take_front(card);
    const auto either_says = [&](TransportOrder order) {
        return settings().transport == order || front.order == order;
    };
    const bool is_local = Job::get().is_local(process);
    const bool can_share = is_local && !either_says(TransportOrder::ofi_only);
    if (network && !card.empty() && !(can_share && either_says(TransportOrder::shm_then_ofi)))
        return network->connect(process, card);
    if (!can_share)
        fail(MPI_ERR_OTHER,
             "rank {} on host {} cannot reach rank {} on host {}: {}, and rank {} has not opened libfabric; "
             "set COHORT_TRANSPORT={} for every rank",
             number(self), Job::get().host_name, number(process), Job::get().host_name_of(process),
             is_local ? "one of them may not use shared memory" : "shared memory does not join hosts",
             number(network ? process : self), is_local ? "ofi" : "shm,ofi");
    try {
        if (std::unique_ptr<Link> link = shared_memory->connect(front.inbox))
            return link;
    } catch (const Error& error) {
        fail(error.error_class == MPI_ERR_NO_MEM ? MPI_ERR_NO_MEM : MPI_ERR_OTHER,
             "rank {} cannot reach rank {} through shared memory: {}", number(self), number(process), error.message);
    }
    return std::make_unique<LinkToExited>();
}

bool Transports::finds_host_oversubscribed(std::string_view card) {
    return take_front(card).finds_host_oversubscribed;
}

std::unique_ptr<Link> Transports::link_to_self() const {
    return shared_memory->connect_to_self();
}

} // namespace cohort
