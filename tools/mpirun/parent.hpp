/// The process that has spawned this mpirun's job, at the other end of a stream (control/spawn.hpp).
#pragma once

#include "ipc/stream.hpp"

namespace cohort::tools {

class Parent {
public:
    /// If `supervised`, its own mpirun has started this one, and reports what becomes of it.
    Parent(ipc::Stream stream, bool supervised) : is_supervised(supervised), stream_(std::move(stream)) {}

    /// Readable when there is news. Negative once there can be none.
    int descriptor() const { return stream_.has_ended() ? -1 : stream_.descriptor(); }
    void read_news();

    bool has_connected() const { return has_connected_; }
    /// Whether it has given up on the job, or has died while it was connected to it.
    bool is_lost() const { return stream_.has_ended() && !has_released_; }

    /// Returns whether the parent's MPI_Comm_spawn fails with `reason`. It does not if it has connected meanwhile.
    bool fail_spawn(std::string_view reason);

    void send_status(int status) const { stream_.send(std::to_string(status)); }

    const bool is_supervised;

private:
    ipc::Stream stream_;
    bool has_connected_ = false;
    bool has_released_ = false;
};

} // namespace cohort::tools
