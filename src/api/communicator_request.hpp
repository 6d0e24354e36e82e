/// The request of a nonblocking constructor.
///
/// The program has the new communicator's handle from the start, but can communicate on it only once the request has
/// been seen to be done.
#pragma once

#include "api/handles.hpp"
#include "comm/communicator.hpp"
#include "p2p/request.hpp"

namespace cohort::api {

class CommunicatorRequest : public Request {
public:
    using Request::Request;

    /// Call this once `made` has its handle.
    void hold_back_handle() const {
        HandleTable::relabel(made->handle, Kind::communicator, Kind::unfinished_communicator);
    }

    void query() override {
        if (made && completion.error()) // Members that have got it must learn that this one has not.
            made->is_closed = true;
        else if (made)
            HandleTable::relabel(made->handle, Kind::unfinished_communicator, Kind::communicator);
    }
    bool may_be_abandoned() const override { return false; }
    bool is_collective() const override { return true; }

    Ref<Communicator> made;
};

} // namespace cohort::api
