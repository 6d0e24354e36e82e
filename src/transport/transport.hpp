/// The interface of a transport, which moves bytes to other processes and knows nothing of MPI.
///
/// A transport is a progress source: its poll delivers packets and completes transfers. It makes a connection only when
/// it is asked to, and it owns that connection until it is told to disconnect.
#pragma once

#include "control/packet_count.hpp"
#include "progress/source.hpp"
#include "transport/connection.hpp"

#include <string>
#include <string_view>

namespace cohort {

/// What a transport may ask of the process table, or tell it.
class ProcessDirectory {
public:
    /// Nothing for a process that is unknown here.
    virtual std::optional<ProcessId> find(GlobalId process) const = 0;
    virtual ProcessName name_of(ProcessId process) const = 0;
    virtual bool is_local(ProcessId process) const = 0;
    /// Whether it is of another job.
    virtual bool is_foreign(ProcessId process) const = 0;
    /// Whether the launcher ends this process, or tells it, when that one fails.
    virtual bool is_watched_by_launcher(ProcessId process) const = 0;
    virtual bool has_failed(ProcessId process) const = 0;

    /// For an error message, as in "rank 3" or "rank 3 of another job".
    std::string describe(ProcessId process) const {
        return fmt::format("rank {}{}", name_of(process).rank, is_foreign(process) ? " of another job" : "");
    }

    /// Works towards a call of Transport::connect for `process`. Returns false if that will never come.
    virtual bool request_connection(ProcessId process) = 0;

    /// Says that `process` cannot be reached. Its connection is closed later, outside the transport's poll.
    virtual void report_failure(ProcessId process, Error error) = 0;

protected:
    ~ProcessDirectory() = default;
};

class Transport : public EventSource {
public:
    /// What another process must pass to `connect`: this transport's part of the business card.
    virtual std::string address() const = 0;
    /// The same for people.
    virtual std::string describe() const = 0;

    /// Null if the process is known to have exited. Throws if it cannot be reached.
    virtual Connection* connect(ProcessId process, std::string_view address) = 0;
    /// Frees all that it has for a process that has exited, whose id may then be given to another. False if it cannot
    /// yet.
    virtual bool try_disconnect(ProcessId process) = 0;

    /// Works towards the state in which nothing that has been sent depends on this process, and returns whether that
    /// is reached. Poll in between. When `finalizing`, it also shuts the connections down, so that the process may
    /// exit.
    virtual bool try_flush(bool finalizing) = 0;

    /// Null unless windows are to use RDMA over this transport.
    virtual RdmaDevice* rdma_device() { return nullptr; }

    /// Whether this process has finalized all its sessions. It may open another later.
    virtual void set_finalized(bool /*finalized*/) {}

    /// For each peer of this job that it has dealt with. What one has sent and the other not received is in flight.
    /// Nothing for a transport whose packets are never in flight (Connection::Medium::memory).
    virtual std::optional<std::vector<PacketCount>> packet_counts() const { return std::nullopt; }
    /// Whether a wait may end by what `packet_counts` leaves out, such as an acknowledgement or an RDMA operation.
    virtual bool has_uncounted_events() const { return false; }
};

} // namespace cohort
