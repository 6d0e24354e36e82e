/// Accepts the agents' connections to mpirun, and drops those that lack the password.
#pragma once

#include "mpirun/agent_protocol.hpp"
#include "mpirun/system.hpp"

namespace cohort::tools {

/// An authenticated connection from an agent.
struct AgentConnection {
    int rank;
    int channel;
    std::string host;
    Connection connection;
};

class AgentListener {
public:
    /// Listens on every interface, as prterun and srun do, since only an agent can find out which one is reachable.
    AgentListener();

    const Contact& contact() const { return contact_; }

    /// Readable when `accept_agents` may have work.
    int descriptor() const { return poller_.descriptor(); }
    std::vector<AgentConnection> accept_agents();

private:
    struct Unauthenticated {
        Connection connection;
        Time deadline; ///< For its Hello.
    };

    void accept_connections();

    Descriptor listener_;
    Contact contact_;
    Poller poller_;
    std::map<int, Unauthenticated> unauthenticated_; ///< By descriptor.
    Time next_sweep_ = {};
};

} // namespace cohort::tools
