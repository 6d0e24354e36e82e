/// The transports of this process, and which of them reaches which peer.
///
/// They start with the first session and stay until the process exits.
#pragma once

#include "transport/ofi/endpoint.hpp"
#include "transport/shm/endpoint.hpp"

#include <memory>
#include <string_view>

namespace cohort {

struct Transports {
    /// Opens them and publishes their addresses, without waiting for anybody. Does nothing the second time.
    void start();

    /// Chooses from what this process has and from what `card` says the other has.
    std::unique_ptr<Link> link_to(ProcessId process, std::string_view card) const;
    std::unique_ptr<Link> link_to_self() const;

    /// The opinion of the process that has published `card`.
    static bool finds_host_oversubscribed(std::string_view card);

    ProcessId self{};
    shm::Endpoint* shared_memory = nullptr; ///< Always there, since it holds the doorbell and the link to self.
    ofi::Endpoint* network = nullptr;       ///< Null unless some peer may need it.
};

inline constinit Transports transports;

} // namespace cohort
