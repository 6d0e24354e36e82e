/// A TCP server socket that admits only the clients which know its Contact (ipc/contact.hpp).
#pragma once

#include "ipc/contact.hpp"

#include <map>

namespace cohort::ipc {

class Listener {
public:
    enum class Reach : std::uint8_t {
        this_host,
        /// It listens on every interface, as prterun and srun do, since only a client can find out which is reachable.
        any_host,
    };

    struct Client {
        Stream stream;
        std::string hello; ///< Without the password.
    };

    explicit Listener(Reach reach);

    const Contact& contact() const { return contact_; }
    /// Readable when one of the next two may have work.
    int descriptor() const { return poller_.descriptor(); }

    /// The clients whose hello has come. Drops those that lack the password.
    std::vector<Client> take_clients();
    /// Accepts and greets the new connections. Returns false if it has stopped for lack of descriptors.
    [[nodiscard]] bool greet_new();
    /// Refuses further connections.
    void close() { socket_ = {}; }

private:
    struct Unauthenticated {
        Stream stream;
        Nanoseconds deadline; ///< For its hello.
    };

    Descriptor socket_;
    Contact contact_;
    Poller poller_;
    std::map<int, Unauthenticated> unauthenticated_; ///< By descriptor.
    Nanoseconds next_sweep_ = 0;
};

} // namespace cohort::ipc
