/// A descriptor-passing socket, through which a process hands its segments to those that cannot open them in /proc.
///
/// /proc is closed where the owner is not dumpable, and between containers. So a thread sleeps on an abstract socket,
/// and answers each request with a duplicate of the descriptor. It answers only the same user, and only with the key
/// from its Address, which only its peers know. It takes no lock, and knows nothing of MPI.
#pragma once

#include "base/descriptor.hpp"
#include "ipc/socket.hpp"

#include <cstdint>

namespace cohort::ipc {

/// A process has one at most.
class DescriptorServer {
public:
    /// Plain data, to be sent to other processes. All zero for none.
    struct Address {
        /// Whether there is a server, in this process's network namespace.
        bool is_reachable() const;
        /// Whether a reachable server has gone, as it does with its process. Never waits.
        bool has_closed() const;
        /// A duplicate of the owner's `descriptor`. None if the owner has exited. Throws if it refuses, or does not
        /// answer within COHORT_NETWORK_TIMEOUT.
        Descriptor request(int descriptor) const;

        SocketName name;
        std::uint64_t key;
        std::uint64_t network_namespace;
    };

    DescriptorServer();
    ~DescriptorServer();
    DescriptorServer(const DescriptorServer&) = delete;
    DescriptorServer& operator=(const DescriptorServer&) = delete;

    static const Address& own_address();
};

} // namespace cohort::ipc
