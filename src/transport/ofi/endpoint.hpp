/// The network transport, on libfabric's reliable-datagram endpoints.
///
/// A packet is one message into a buffer that was posted beforehand, and a long body is a tagged message straight into
/// the program's buffer. A frame proves itself with the receiver's own key, so it is taken in whether or not its sender
/// has been looked up. Addresses, connections and probes exist only for the processes that this one has met.
#pragma once

#include "base/clock.hpp"
#include "transport/transport.hpp"

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace cohort::ofi {

class Endpoint {
public:
    /// Loads libfabric and opens the best provider that works. Throws if none does.
    static std::unique_ptr<Endpoint> open(IsWellFormed& is_well_formed);
    virtual ~Endpoint() = default;

    /// What another process must pass to `connect`.
    virtual std::string card() const = 0;
    /// Throws if the two cards offer no route. The link must stay for as long as the endpoint does.
    virtual std::unique_ptr<Link> connect(ProcessId process, std::string_view card) = 0;
    /// The processes that the transport wants a link to for its own sake: to confirm their packets, or to watch them.
    virtual std::span<const ProcessId> strangers() const = 0;

    /// Delivers the packets that have arrived and moves long messages on. Returns whether there was anything to do.
    /// Throws if a process cannot be reached.
    virtual bool poll(Deliver& deliver) = 0;

    /// Call this after a poll that found nothing. Returns how long to sleep at most on `descriptors`, which may be 0.
    virtual Nanoseconds prepare_to_sleep() = 0;
    virtual std::span<const int> descriptors() const = 0;

    /// Works towards the state in which all that has been sent is confirmed, and returns whether that is reached. Poll
    /// in between. When `finalizing`, it also tells the peers, so that this process may exit.
    virtual bool try_flush(bool finalizing) = 0;

    /// The packets and bodies sent, less those received, with wrapping. Over a whole job it sums to what is in flight.
    virtual std::uint32_t balance() const = 0;
    /// Whether the body of a long message is under way, in either direction.
    virtual bool has_transfers() const = 0;
};

} // namespace cohort::ofi
