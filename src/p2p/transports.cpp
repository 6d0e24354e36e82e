#include "p2p/transports.hpp"

#include "base/error.hpp"
#include "base/settings.hpp"
#include "p2p/completion.hpp"
#include "p2p/peer.hpp"
#include "runtime/directory.hpp"
#include "runtime/job.hpp"

namespace cohort {
namespace {

/// Stands in for the link to a process that has exited. What a program sends there is lost as it would be in an inbox
/// that nobody reads, and if the process failed, it is for the launcher to say so.
struct LinkToExited final : Link {
    LinkToExited() : Link(least_packet_limit) {}
    bool try_send(const Header&, const Buffer&, Count) override { return true; }
};

} // namespace

void wake_sleeping_threads() {
    transports.shared_memory->doorbell().ring();
}

void Transports::start() {
    if (shared_memory)
        return;
    const Job& job = Job::get();
    settings(); // A bad value stops the job now, and not when it is first needed.
    self = job.self;
    Peer::create_table(job.size);
    shared_memory = new shm::Endpoint(job.crowded);
    const shm::Memory::Address& address = shared_memory->address();
    if (job.has_launcher)
        publish_card({reinterpret_cast<const char*>(&address), sizeof address}, wake_sleeping_threads);
}

std::unique_ptr<Link> Transports::link_to(ProcessId process, std::string_view card) const {
    shm::Memory::Address address{};
    card.copy(reinterpret_cast<char*>(&address), sizeof address);
    if (!Job::get().is_local(process) || !address.is_reachable())
        fail(MPI_ERR_OTHER, "rank {} cannot share memory with rank {}", number(self), number(process));
    if (std::unique_ptr<Link> link = shared_memory->connect(address))
        return link;
    return std::make_unique<LinkToExited>();
}

std::unique_ptr<Link> Transports::link_to_self() const {
    return shared_memory->connect_to_self();
}

} // namespace cohort
