/// How a process hands its shared memory to those that cannot open it through /proc.
///
/// That is closed where the owner is not dumpable, and between containers. So a thread, which sleeps until somebody
/// knocks, serves an abstract socket. It answers only the same user, and only with the key that the job's processes
/// have from each other. It takes no lock, and knows nothing of MPI.
#pragma once

#include "base/descriptor.hpp"
#include "ipc/socket.hpp"

#include <cstdint>

namespace cohort::ipc {

/// Plain data, to be sent to other processes. All zero for none.
struct Door {
    /// Opens this process's door, for good.
    static void open();
    static const Door& own();

    /// Whether there is one, in this process's network namespace.
    bool is_in_sight() const;
    /// A duplicate of the owner's `descriptor`. None if the owner has exited. Throws if it refuses, or does not answer
    /// within COHORT_NETWORK_TIMEOUT.
    Descriptor ask_for(int descriptor) const;

    SocketName name;
    std::uint64_t key;
    std::uint64_t network_namespace;
};

} // namespace cohort::ipc
