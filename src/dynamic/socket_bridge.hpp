/// A bridge (comm/connect.hpp) over a stream socket, between leaders that may never have met.
#pragma once

#include "comm/connect.hpp"
#include "ipc/stream.hpp"

namespace cohort {

/// The ipc::Wait of a rank. Drops the lock.
void wait_for_input(std::span<pollfd> descriptors, Nanoseconds deadline);
/// The same, but also returns soon after another thread has made `is_moot` true.
void wait_for_input_unless(Condition is_moot, std::span<pollfd> descriptors, Nanoseconds deadline);

/// Each end first sends its identification, and awaits the other's, in either order. The socket is left with nothing
/// unread, as MPI_Comm_join requires.
class SocketBridge final : public Bridge {
public:
    /// Its errors are of `error_class`.
    SocketBridge(ipc::Stream stream, int error_class) : stream_(std::move(stream)), error_class_(error_class) {}

    void send_identification() const;
    /// False if the other end has hung up, or the deadline has passed. Throws unless it has this version of Cohort.
    bool await_identification(Nanoseconds deadline);

    std::string swap(const std::string& ours) override;

private:
    ipc::Stream stream_;
    const int error_class_;
    const std::string identification_ = new_identification();
    bool sends_first_ = false; ///< If both did, they might fill the socket in both directions.

    static std::string new_identification();
};

/// MPI_Comm_join. `self` has this process alone.
Ref<Communicator> join_over_socket(Communicator& self, int socket);

} // namespace cohort
