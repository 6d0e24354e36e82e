/// Connecting processes that are already running: ports, their published names, and sockets. Part of <mpi.hpp>.
#pragma once

#include "hints.hpp"
#include "intercommunicator.hpp"

#include <string>
#include <utility>

namespace mpi {
namespace detail {

struct PortPolicy {
    using Type = std::string;
    static Type null() { return {}; }
    static void dispose(const Type& name) { MPI_Close_port(name.c_str()); }
};

struct PublishedNamePolicy {
    using Type = std::pair<std::string, std::string>; ///< The service's name and the port's.
    static Type null() { return {}; }
    static void dispose(const Type& names) {
        MPI_Unpublish_name(names.first.c_str(), MPI_INFO_NULL, names.second.c_str());
    }
};

template <typename Call>
[[gnu::always_inline]] inline Intercommunicator meet_at_port(Call& call, const Communicator& comm,
                                                             const std::string& port, int root, const Hints& hints) {
    const Info info(comm.rank() == root ? hints : Hints());
    return Intercommunicator(result_of<MPI_Comm>(call, port.c_str(), info.native(), root, comm.native()));
}

} // namespace detail

/// Open until it is destroyed. That does not affect the connections that were accepted at it.
class Port : public detail::Owner<detail::PortPolicy> {
public:
    Port() : Owner(open()) {}

    /// What a client needs in order to connect.
    const std::string& name() const noexcept { return handle_; }

private:
    static std::string open() {
        char name[MPI_MAX_PORT_NAME];
        check(MPI_Open_port(MPI_INFO_NULL, name));
        return name;
    }
};

/// Lets `lookup_name` find a port, until it is destroyed.
class PublishedName : public detail::Owner<detail::PublishedNamePolicy> {
public:
    PublishedName(std::string service, std::string port) : Owner(Native()) {
        check(MPI_Publish_name(service.c_str(), MPI_INFO_NULL, port.c_str()));
        handle_ = {std::move(service), std::move(port)};
    }

    const std::string& service() const noexcept { return handle_.first; }
};

/// The name of the port that is published for `service`.
[[nodiscard]] inline std::string lookup_name(const std::string& service) {
    char port[MPI_MAX_PORT_NAME];
    check(MPI_Lookup_name(service.c_str(), MPI_INFO_NULL, port));
    return port;
}

/// Collective over `server`. Only the root's port and hints are used, and the root must have opened that port.
[[nodiscard]] inline Intercommunicator accept(const Communicator& server, const std::string& port, int root = 0,
                                              const Hints& hints = {}) {
    return detail::meet_at_port(MPI_Comm_accept, server, port, root, hints);
}

/// Collective over `client`. Only the root's port and hints are used.
[[nodiscard]] inline Intercommunicator connect(const Communicator& client, const std::string& port, int root = 0,
                                               const Hints& hints = {}) {
    return detail::meet_at_port(MPI_Comm_connect, client, port, root, hints);
}

/// The process at the other end of `socket` must call this too. The socket stays the caller's.
[[nodiscard]] inline Intercommunicator join(int socket) {
    return Intercommunicator(detail::result_of<MPI_Comm>(MPI_Comm_join, socket));
}

} // namespace mpi
