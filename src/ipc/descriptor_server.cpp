#include "ipc/descriptor_server.hpp"

#include "base/error.hpp"
#include "base/namespaces.hpp"
#include "base/random.hpp"
#include "base/resources.hpp"
#include "base/threads.hpp"
#include "ipc/socket_message.hpp"
#include "registry/settings.hpp"

#include <cassert>
#include <cerrno>
#include <optional>

#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>

namespace cohort::ipc {
namespace {

DescriptorServer::Address server_address{};
int listener = -1;
std::optional<pthread_t> server_thread;

struct Request {
    std::uint64_t key;
    std::int64_t descriptor;
};

/// Whether there is something to read, or the other end has hung up, within `timeout`.
bool is_readable_within(const Descriptor& socket, Nanoseconds timeout) {
    const Nanoseconds start = now();
    for (Nanoseconds left = timeout; left > 0; left = timeout - (now() - start)) {
        pollfd readable{socket.get(), POLLIN, 0};
        if (const timespec span = to_timespec(left); ppoll(&readable, 1, &span, nullptr) > 0)
            return true;
    }
    return false;
}

void answer(const Descriptor& client) {
    ucred identity{};
    socklen_t length = sizeof identity;
    if (getsockopt(client.get(), SOL_SOCKET, SO_PEERCRED, &identity, &length) != 0 || identity.uid != geteuid())
        return;
    Request request{};
    // A client that has been stopped must not hold up the others. It will ask again.
    if (!is_readable_within(client, second) || recv(client.get(), &request, sizeof request, 0) != sizeof request ||
        request.key != server_address.key)
        return;
    char byte = 0;
    SocketMessage(&byte, 1).send(client.get(), static_cast<int>(request.descriptor));
}

void* serve(void* /*unused*/) {
    for (;;) {
        if (const Descriptor client(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)); client)
            answer(client);
        else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM)
            usleep(10'000); // The client stays in the queue.
        else if (errno != EINTR && errno != ECONNABORTED)
            return nullptr;
    }
}

/// Also runs at exit. A stopped client may hold the thread up.
[[gnu::destructor]] void stop_serving() {
    if (!server_thread || shutdown(listener, SHUT_RDWR) != 0) // A forked child has neither the socket nor the thread.
        return;
    join_within_a_second(*server_thread);
    server_thread.reset();
}

void close_listener() {
    close(std::exchange(listener, -1));
}

/// None if the server hangs up.
Descriptor ask(const Descriptor& server, const Request& request) {
    if (TEMP_FAILURE_RETRY(send(server.get(), &request, sizeof request, MSG_NOSIGNAL)) < 0)
        return {};
    if (const Nanoseconds timeout = settings().network_timeout;
        !is_readable_within(server, timeout != 0 ? timeout : forever))
        fail(MPI_ERR_RMA_SHARED, "it has not handed over its memory for {} s (COHORT_NETWORK_TIMEOUT)",
             timeout / second);
    char byte = 0;
    SocketMessage reply(&byte, 1);
    if (!reply.receive(server.get()))
        return {};
    if (!reply.descriptor)
        fail(MPI_ERR_OTHER, "cannot receive another process's shared memory: too many open files{}",
             relevant_limits(EMFILE));
    return std::move(reply.descriptor);
}

} // namespace

DescriptorServer::DescriptorServer() {
    assert(listener < 0);
    const Address address{SocketName{random_bits()}, random_bits() | 1, own_network_namespace()};
    Descriptor socket = bind_socket(SOCK_SEQPACKET, address.name);
    if (listen(socket.get(), SOMAXCONN) != 0)
        fail_system("listen on a Unix socket");
    // A child that kept the socket would keep clients waiting after this process has gone.
    [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, close_listener);
    server_address = address;
    listener = socket.release();
    try {
        server_thread = start_thread("a thread", serve);
    } catch (...) {
        close_listener();
        server_address = {};
        throw;
    }
}

DescriptorServer::~DescriptorServer() {
    stop_serving();
    close_listener();
    server_address = {};
}

const DescriptorServer::Address& DescriptorServer::own_address() {
    return server_address;
}

bool DescriptorServer::Address::is_reachable() const {
    // Without /proc, nothing says otherwise.
    const std::uint64_t own_namespace = own_network_namespace();
    return key != 0 && (network_namespace == own_namespace || network_namespace == 0 || own_namespace == 0);
}

bool DescriptorServer::Address::has_closed() const try {
    return !connect_socket(SOCK_SEQPACKET | SOCK_NONBLOCK, name);
} catch (const Error&) { // Its queue is full, or this process has no descriptor to ask with.
    return false;
}

Descriptor DescriptorServer::Address::request(int descriptor) const {
    // A server also hangs up when it exits, or when this process has been slow to ask.
    constexpr int attempts = 3;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const Descriptor server = connect_socket(SOCK_SEQPACKET, name);
        if (!server)
            return {};
        if (Descriptor file = ask(server, {key, descriptor}))
            return file;
    }
    fail(MPI_ERR_RMA_SHARED, "it does not hand over its memory; it runs as another user, or has closed the descriptor");
}

} // namespace cohort::ipc
