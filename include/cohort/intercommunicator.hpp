/// Communicators between two groups. Part of <mpi.hpp>.
#pragma once

#include "communicator.hpp"

namespace mpi {

/// `rank`, `size` and `group` describe the local group. Sources and destinations are ranks of the remote one.
class Intercommunicator : public detail::CommunicatorBase {
public:
    /// Takes over a handle from C, and makes it return its errors.
    explicit Intercommunicator(MPI_Comm handle) : CommunicatorBase(handle) {
        if (!detail::result_of<int>(MPI_Comm_test_inter, handle))
            throw Error(MPI_ERR_COMM, "mpi::Intercommunicator cannot hold an intracommunicator (MPI_ERR_COMM)");
    }

    int remote_size() const { return detail::result_of<int>(MPI_Comm_remote_size, handle_); }
    Group remote_group() const { return Group(detail::result_of<MPI_Group>(MPI_Comm_remote_group, handle_)); }

    /// Collective over both groups. One that passes `high` comes after one that does not.
    Communicator merge(bool high) const {
        return Communicator(detail::result_of<MPI_Comm>(MPI_Intercomm_merge, handle_, high));
    }

    /// The members of both groups that have not failed. Throws if no remote one is left.
    Intercommunicator shrink() const {
        return Intercommunicator(detail::result_of<MPI_Comm>(MPIX_Comm_shrink, handle_));
    }
    Shrinking<Intercommunicator> ishrink() const { return Shrinking<Intercommunicator>(handle_); }

    /// Collective over both groups: waits for their messages, and leaves this object as if it was moved from.
    /// The destructor does not do this, since the remote group may be a program that never disconnects.
    void disconnect() { check(MPI_Comm_disconnect(&handle_)); }
};

} // namespace mpi
