/// The space that a program has attached for buffered sends.
///
/// Only its size is used. A message that cannot leave at once is copied to the heap and counted against that size, so
/// there is no fragmentation, and any messages that fit together do fit.
#pragma once

#include "datatype/buffer.hpp"
#include "p2p/envelope.hpp"
#include "p2p/request.hpp"

namespace cohort {

class SendBuffer : public Object {
public:
    /// MPI_BUFFER_AUTOMATIC as the address sets no limit.
    SendBuffer(void* start, Count bytes) : address(start), size(bytes) {}

    /// Sends a copy of `message`. Throws if there is no room for it. `owner` is the communicator.
    void send(const Envelope& envelope, const Buffer& message, ErrorHandlerOwner& owner);

    /// Has `request` complete when the messages that are in the buffer now have left it.
    void flush(Request& request);

    void* const address;
    const Count size;

private:
    class Copy;

    List<Copy> copies_;
    Count used_ = 0;
};

} // namespace cohort
