#include "p2p/channel.hpp"

namespace cohort {

constinit NeverDestroyed<PointerTable<Channel>> Channel::table_;

Channel& Channel::create(ProcessId process) {
    ProcessTable& processes = engine().processes;
    table().grow_to(processes.size());
    return *(table()[process] = new Channel(processes.peer(process)));
}

} // namespace cohort
