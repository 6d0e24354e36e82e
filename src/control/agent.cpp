#include "control/agent.hpp"

#include "base/text.hpp"
#include "control/mpirun_keys.hpp"
#include "ipc/abstract_socket.hpp"
#include "ipc/socket_message.hpp"

#include <climits>
#include <cstdlib>
#include <filesystem>

#include <netinet/in.h>

namespace cohort {
namespace {

int agent = -1;       ///< Stays open, since an exit handler may still call MPI.
int pmix_socket = -1; ///< To be shared with the agent.

/// Finds the socket that connects this process to its PMIx server, which PMIx does not expose. The server's address is
/// as in "slurm.pmix.1.0;tcp4://127.0.0.1:53893".
int find_pmix_socket() {
    const char* const variable = std::getenv("PMIX_SERVER_URI2");
    const std::string_view address = variable ? variable : "";
    const std::optional<int> port = number_between(address.substr(address.rfind(':') + 1), 1, UINT16_MAX);
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
        const int descriptor = number_between(entry.path().filename().string(), 0, INT_MAX).value_or(-1);
        sockaddr_in peer{};
        socklen_t size = sizeof peer;
        if (getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) == 0 && peer.sin_family == AF_INET &&
            peer.sin_addr.s_addr == htonl(INADDR_LOOPBACK) && ntohs(peer.sin_port) == port)
            return descriptor;
    }
    return -1;
}

} // namespace

bool connect_to_agent() {
    const char* name = std::getenv(mpirun_keys::agent_variable);
    if (name && agent < 0) {
        agent = abstract_socket(SOCK_DGRAM, connect, name).release();
        // Slurm kills a whole step when one of its PMIx connections breaks, even while the other ranks are writing
        // their checkpoints. So the agent keeps this one open.
        if (!std::getenv("PRTE_LAUNCHED"))
            pmix_socket = find_pmix_socket();
    }
    return agent >= 0;
}

bool tell_agent(RankEventKind kind, int number, std::string_view message) {
    if (agent < 0)
        return false;
    RankDatagram datagram{kind, number, {}};
    const std::size_t length = message.copy(datagram.message.data(), datagram.message.size());
    return SocketMessage(&datagram, offsetof(RankDatagram, message) + length).send(agent, pmix_socket);
}

} // namespace cohort
