#include "p2p/channel.hpp"

namespace cohort {

constinit NeverDestroyed<PointerTable<Channel>> Channel::table_;

Channel& Channel::create(ProcessId process) {
    ProcessTable& processes = engine().processes;
    table().grow_to(processes.size());
    return *(table()[process] = new Channel(processes.peer(process)));
}

bool Channel::try_forget(ProcessId process) {
    Channel* channel = number(process) < table().size() ? table()[process] : nullptr;
    if (channel && (!channel->queue.is_empty() || !channel->unanswered.empty() || !channel->awaiting_data.empty() ||
                    channel->unexpected_bytes > 0))
        return false;
    if (!engine().processes.try_remove(process))
        return false;
    if (channel)
        delete std::exchange(table()[process], nullptr);
    return true;
}

} // namespace cohort
