/// Accepts the agents' connections to mpirun, and turns away everybody else's.
#pragma once

#include "mpirun/agent_protocol.hpp"
#include "mpirun/system.hpp"

namespace cohort::tools {

/// A connection that has given the password.
struct Arrival {
    int rank;
    int channel;
    std::string host;
    Connection connection;
};

class AgentListener {
public:
    /// Listens on every interface, as prterun and srun do, since only an agent can find out which one it reaches.
    AgentListener();

    const Contact& contact() const { return contact_; }

    /// Readable when there may be arrivals.
    int descriptor() const { return poller_.descriptor(); }
    std::vector<Arrival> take_arrivals();

private:
    struct Visitor {
        Connection connection;
        Time deadline; ///< For its Hello.
    };

    void accept_visitors();

    Descriptor listener_;
    Contact contact_;
    Poller poller_;
    std::map<int, Visitor> visitors_; ///< By descriptor.
    Time next_sweep_ = {};
};

} // namespace cohort::tools
