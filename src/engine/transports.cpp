#include "engine/transports.hpp"

#include "base/never_destroyed.hpp"
#include "engine/process_table.hpp"
#include "registry/settings.hpp"
#include "transport/ofi/transport.hpp"

#include <sys/prctl.h>

namespace cohort {
namespace {

/// Stands for the connection to a process that has exited. What is sent there is lost, as it would be in an inbox that
/// nobody reads. If the process has failed, it is for the launcher to say so.
struct ConnectionToExited final : Connection {
    ConnectionToExited() : Connection(Medium::network, least_packet_limit) {}
    bool try_send(const Header&, const Buffer&, Count) override { return true; }
    bool peer_has_finalized() const override { return true; }
};

/// The start of a business card. The address for shared memory follows, and then that for the network if there is one.
struct Preamble {
    std::uint16_t shared_memory_bytes;
    TransportOrder order;
    bool finds_host_oversubscribed;
};
static_assert(std::has_unique_object_representations_v<Preamble>);

struct BusinessCard {
    explicit BusinessCard(std::string_view bytes) {
        bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&preamble), sizeof preamble));
        shared_memory = bytes.substr(0, preamble.shared_memory_bytes);
        network = bytes.substr(shared_memory.size());
    }

    Preamble preamble{};
    std::string_view shared_memory;
    std::string_view network;
};

std::unique_ptr<Transport> open_network_if_wanted(const Job& job, ProcessDirectory& directory, Deliver& deliver,
                                                  IsWellFormed& is_well_formed) {
    const TransportOrder order = settings().transport;
    if (order == TransportOrder::shm_only || (order == TransportOrder::shm_then_ofi && !job.spans_hosts()))
        return nullptr;
    try {
        return ofi::open_transport(job, job.spans_hosts(), directory, deliver, is_well_formed);
    } catch (const Error& error) {
        if (job.spans_hosts())
            fail(error.error_class, "this job spans hosts and needs libfabric on {}: {}", job.host_name, error.message);
        if (order == TransportOrder::ofi_only)
            fail(error.error_class, "COHORT_TRANSPORT=ofi needs libfabric: {}", error.message);
        if (job.rank == 0)
            warn("using shared memory in place of libfabric: {}", error.message);
        return nullptr;
    }
}

} // namespace

Transports::Transports(const Launcher& launcher, ProcessTable& processes, Deliver& deliver,
                       IsWellFormed& is_well_formed)
    : launcher_(launcher), processes_(processes), deliver_(deliver), is_well_formed_(is_well_formed),
      network_(open_network_if_wanted(launcher.job, processes, deliver, is_well_formed)),
      descriptor_server_(launcher.job.local_size() > 1 ? std::optional<ipc::DescriptorServer>(std::in_place)
                                                       : std::optional<ipc::DescriptorServer>()),
      shared_memory_(deliver, launcher.job.oversubscribed) {
    if (network_) // A thread that sleeps on the network's descriptors cannot sleep on a futex too.
        doorbell_socket_ = doorbell().open_socket();
    // Where Yama limits who may read this process, admit the launcher's descendants: the other ranks.
    if (settings().single_copy && launcher.job.launcher_pid != 0)
        prctl(PR_SET_PTRACER, launcher.job.launcher_pid);
}

void Transports::open_to_other_jobs(bool on_other_hosts) {
    if (!descriptor_server_)
        descriptor_server_.emplace();
    const Job& job = launcher_.job;
    if (on_other_hosts && uses_loopback_only_)
        fail(MPI_ERR_OTHER,
             "COHORT_TRANSPORT has made this job on {} open libfabric on loopback; to reach other hosts, "
             "unset it or set COHORT_INTERFACE",
             job.host_name);
    if (!on_other_hosts || network_)
        return;
    try {
        if (settings().transport == TransportOrder::shm_only)
            fail(MPI_ERR_OTHER, "COHORT_TRANSPORT is shm");
        if (!doorbell_socket_)
            doorbell_socket_ = doorbell().open_socket();
        network_ = ofi::open_transport(job, /*for_other_hosts=*/true, processes_, deliver_, is_well_formed_);
    } catch (const Error& error) {
        fail(error.error_class, "jobs on different hosts or of different users need libfabric on {}: {}", job.host_name,
             error.message);
    }
}

void Transports::open_heap() const {
    const TransportOrder order = settings().transport;
    if (descriptor_server_ && settings().single_copy &&
        (order == TransportOrder::shm_then_ofi || order == TransportOrder::shm_only))
        ipc::open_shareable_heap(shared_memory_.heap());
}

RdmaDevice* Transports::rdma_device(bool spans_hosts) const {
    const bool uses_network = network_ && (spans_hosts || settings().transport != TransportOrder::shm_then_ofi);
    return uses_network ? network_->rdma_device() : nullptr;
}

std::string Transports::address() const {
    const std::string shared_memory = shared_memory_.address();
    const Preamble preamble{static_cast<std::uint16_t>(shared_memory.size()), settings().transport,
                            launcher_.job.oversubscribed};
    return std::string(reinterpret_cast<const char*>(&preamble), sizeof preamble) + shared_memory +
           (network_ ? network_->address() : "");
}

bool Transports::finds_host_oversubscribed(std::string_view address) {
    return BusinessCard(address).preamble.finds_host_oversubscribed;
}

NewConnection Transports::connect(ProcessId process, std::string_view address) {
    const Job& job = launcher_.job;
    const BusinessCard card(address);
    const auto either_says = [&](TransportOrder order) {
        return settings().transport == order || card.preamble.order == order;
    };
    const bool is_local = processes_.is_local(process);
    const bool can_share = is_local && !either_says(TransportOrder::ofi_only);
    if (network_ && !card.network.empty() && !(can_share && either_says(TransportOrder::shm_then_ofi)))
        return {network_->connect(process, card.network)};
    if (!can_share)
        fail(MPI_ERR_OTHER,
             "rank {} on host {} cannot reach {} on host {}: {}, and {} has not opened libfabric; "
             "set COHORT_TRANSPORT={} for every rank",
             job.rank, job.host_name, processes_.describe(process), processes_.describe_host_of(process),
             is_local ? "one of them may not use shared memory" : "shared memory does not join hosts",
             processes_.describe(network_ ? process : ProcessId{job.rank}), is_local ? "ofi" : "shm,ofi");
    try {
        if (shm::Connection* connection = shared_memory_.connect(process, card.shared_memory))
            return {connection, connection};
    } catch (const Error& error) {
        fail(error.error_class == MPI_ERR_NO_MEM ? MPI_ERR_NO_MEM : MPI_ERR_OTHER,
             "rank {} cannot reach {} through shared memory: {}", job.rank, processes_.describe(process),
             error.message);
    }
    if (settings().fault_tolerance && !processes_.is_watched_by_launcher(process))
        fail(MPI_ERR_PROC_ABORTED, "it has exited");
    return connection_to_exited();
}

NewConnection Transports::connection_to_exited() {
    static NeverDestroyed<ConnectionToExited> to_exited;
    return {&to_exited.value};
}

NewConnection Transports::connect_to_self(ProcessId self) {
    shm::Connection* connection = shared_memory_.connect_to_self(self);
    return {connection, connection};
}

std::string Transports::describe() const {
    if (!network_)
        return shared_memory_.describe();
    switch (settings().transport) {
    case TransportOrder::ofi_only: return network_->describe();
    case TransportOrder::ofi_then_shm: return network_->describe() + ", then " + shared_memory_.describe();
    default: return shared_memory_.describe() + ", then " + network_->describe();
    }
}

bool Transports::try_disconnect(ProcessId process) {
    return shared_memory_.try_disconnect(process) && (!network_ || network_->try_disconnect(process));
}

bool Transports::try_flush(bool finalizing) {
    return shared_memory_.try_flush(finalizing) && (!network_ || network_->try_flush(finalizing));
}

void Transports::set_finalized(bool finalized) {
    shared_memory_.set_finalized(finalized);
    if (network_)
        network_->set_finalized(finalized);
}

std::optional<std::vector<PacketCount>> Transports::packet_counts() const {
    return network_ ? network_->packet_counts() : std::nullopt;
}

bool Transports::has_uncounted_events() const {
    return network_ && (network_->has_uncounted_events() || PendingWork::any());
}

} // namespace cohort
