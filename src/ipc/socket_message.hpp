/// A message on a Unix socket, which may carry a descriptor and its sender's credentials.
#pragma once

#include "base/descriptor.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <optional>

#include <sys/socket.h>

namespace cohort {

class SocketMessage {
public:
    /// The bytes to send, or the room for those to be received.
    SocketMessage(void* bytes, std::size_t size) : content_{bytes, size} {
        message_.msg_iov = &content_;
        message_.msg_iovlen = 1;
        message_.msg_control = control_.data();
    }
    SocketMessage(const SocketMessage&) = delete;
    SocketMessage& operator=(const SocketMessage&) = delete;

    /// With a duplicate of `descriptor`, unless that is negative. Returns whether it has been queued.
    bool send(int socket, int descriptor) {
        message_.msg_controllen = descriptor < 0 ? 0 : CMSG_SPACE(sizeof descriptor);
        if (cmsghdr* header = CMSG_FIRSTHDR(&message_)) {
            header->cmsg_len = CMSG_LEN(sizeof descriptor);
            header->cmsg_level = SOL_SOCKET;
            header->cmsg_type = SCM_RIGHTS;
            std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
        }
        return TEMP_FAILURE_RETRY(sendmsg(socket, &message_, MSG_NOSIGNAL)) >= 0;
    }

    /// Returns whether anything has come. `flags` are as for recvmsg(2).
    bool receive(int socket, int flags = 0) {
        message_.msg_controllen = control_.size();
        if (TEMP_FAILURE_RETRY(recvmsg(socket, &message_, flags | MSG_CMSG_CLOEXEC)) <= 0)
            return false;
        descriptor = Descriptor(attachment<int>(SCM_RIGHTS).value_or(-1));
        sender = attachment<ucred>(SCM_CREDENTIALS);
        return true;
    }

    Descriptor descriptor;       ///< The one received, if any.
    std::optional<ucred> sender; ///< If the socket has SO_PASSCRED.

private:
    template <typename Value>
    std::optional<Value> attachment(int type) {
        for (cmsghdr* header = CMSG_FIRSTHDR(&message_); header; header = CMSG_NXTHDR(&message_, header))
            if (Value value{}; header->cmsg_type == type) {
                std::memcpy(&value, CMSG_DATA(header), sizeof value);
                return value;
            }
        return std::nullopt;
    }

    iovec content_;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred)) + CMSG_SPACE(sizeof(int))> control_{};
    msghdr message_{};
};

} // namespace cohort
