#include "mpirun/parent.hpp"

#include "control/spawn.hpp"

namespace cohort::tools {

void Parent::read_news() {
    while (const std::optional<std::string> frame = stream_.receive()) {
        has_connected_ |= frame == spawn_frames::connected;
        has_released_ |= frame == spawn_frames::released;
    }
}

bool Parent::fail_spawn(std::string_view reason) {
    read_news();
    if (has_connected_)
        return false;
    stream_.send(reason);
    // The parent is inside the call, so it answers or hangs up at once, unless it has been stopped.
    has_connected_ = stream_.await(ipc::sleep_on, now() + 10 * second) == spawn_frames::connected;
    return !has_connected_;
}

} // namespace cohort::tools
