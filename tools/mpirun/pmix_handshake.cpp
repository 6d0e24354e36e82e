/// Keeps the PMIx server from seeing a failure in its handshake with a rank that has just been killed.
///
/// PMIx 4.2 would free that rank's record and leave it in the job's list, and then crash or loop. It handles the loss
/// of an established connection well. So mpirun replaces the C library's `send`, and lets the handshake end as usual.
#include <cerrno>
#include <cstdint>

#include <sys/socket.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
[[gnu::visibility("default")]] ssize_t send(int socket, const void* data, std::size_t bytes, int flags) {
    const ssize_t sent = sendto(socket, data, bytes, flags, nullptr, 0);
    const bool is_handshake = bytes == sizeof(std::uint32_t); // Only handshake replies are a single word.
    return sent < 0 && is_handshake && (errno == EPIPE || errno == ECONNRESET) ? static_cast<ssize_t>(bytes) : sent;
}
