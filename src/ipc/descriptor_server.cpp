#include "ipc/descriptor_server.hpp"

#include "base/error.hpp"
#include "base/namespaces.hpp"
#include "base/random.hpp"
#include "base/resources.hpp"
#include "base/threads.hpp"
#include "ipc/socket_message.hpp"
#include "registry/settings.hpp"

#include <cerrno>
#include <ctime>
#include <optional>

#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>

namespace cohort::ipc {
namespace {

Door own_door{};
int listener = -1;
std::optional<pthread_t> porter;

struct Knock {
    std::uint64_t key;
    std::int64_t descriptor;
};

/// Whether there is something to read, or the other end has hung up, within `timeout`.
bool hears_within(const Descriptor& socket, Nanoseconds timeout) {
    const Nanoseconds start = now();
    for (Nanoseconds left = timeout; left > 0; left = timeout - (now() - start)) {
        pollfd readable{socket.get(), POLLIN, 0};
        if (const timespec span = to_timespec(left); ppoll(&readable, 1, &span, nullptr) > 0)
            return true;
    }
    return false;
}

void answer(const Descriptor& visitor) {
    ucred identity{};
    socklen_t length = sizeof identity;
    if (getsockopt(visitor.get(), SOL_SOCKET, SO_PEERCRED, &identity, &length) != 0 || identity.uid != geteuid())
        return;
    Knock knock{};
    // One that has been stopped must not hold up the others. It will knock again.
    if (!hears_within(visitor, second) || recv(visitor.get(), &knock, sizeof knock, 0) != sizeof knock ||
        knock.key != own_door.key)
        return;
    char byte = 0;
    SocketMessage(&byte, 1).send(visitor.get(), static_cast<int>(knock.descriptor));
}

void* serve(void* /*unused*/) {
    for (;;) {
        if (const Descriptor visitor(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)); visitor)
            answer(visitor);
        else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM)
            usleep(10'000); // The visitor stays in the queue.
        else if (errno != EINTR && errno != ECONNABORTED)
            return nullptr;
    }
}

/// Leak checkers report the memory of a thread that outlives the program. A visitor that is stopped may hold it up.
[[gnu::destructor]] void close_door() {
    if (!porter || shutdown(listener, SHUT_RDWR) != 0) // A forked child has neither the socket nor the thread.
        return;
    timespec deadline{};
    clock_gettime(CLOCK_REALTIME, &deadline);
    ++deadline.tv_sec;
    pthread_timedjoin_np(*porter, nullptr, &deadline);
}

/// None if the owner hangs up.
Descriptor knock_at(const Descriptor& owner, const Knock& knock) {
    if (TEMP_FAILURE_RETRY(send(owner.get(), &knock, sizeof knock, MSG_NOSIGNAL)) < 0)
        return {};
    if (const Nanoseconds timeout = settings().network_timeout; !hears_within(owner, timeout != 0 ? timeout : forever))
        fail(MPI_ERR_RMA_SHARED, "it has not handed over its memory for {} s (COHORT_NETWORK_TIMEOUT)",
             timeout / second);
    char byte = 0;
    SocketMessage message(&byte, 1);
    if (!message.receive(owner.get()))
        return {};
    if (!message.descriptor)
        fail(MPI_ERR_OTHER, "cannot receive another process's shared memory: too many open files{}",
             limits_behind(EMFILE));
    return std::move(message.descriptor);
}

} // namespace

void Door::open() {
    own_door = {SocketName{random_bits()}, random_bits() | 1, own_network_namespace()};
    listener = bind_socket(SOCK_SEQPACKET, own_door.name).release();
    if (listen(listener, SOMAXCONN) != 0)
        fail_system("listen on a Unix socket");
    // A child that kept the socket would keep visitors waiting after this process has gone.
    pthread_atfork(nullptr, nullptr, [] { close(std::exchange(listener, -1)); });
    porter = start_thread("a thread", serve);
}

const Door& Door::own() {
    return own_door;
}

bool Door::is_in_sight() const {
    // Without /proc, nothing says otherwise.
    const std::uint64_t own_namespace = own_network_namespace();
    return key != 0 && (network_namespace == own_namespace || network_namespace == 0 || own_namespace == 0);
}

Descriptor Door::ask_for(int descriptor) const {
    // An owner also hangs up when it exits, or when this process has been slow to knock.
    constexpr int attempts = 3;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const Descriptor owner = connect_socket(SOCK_SEQPACKET, name);
        if (!owner)
            return {};
        if (Descriptor file = knock_at(owner, {key, descriptor}))
            return file;
    }
    fail(MPI_ERR_RMA_SHARED, "it does not hand over its memory; it runs as another user, or has closed the descriptor");
}

} // namespace cohort::ipc
