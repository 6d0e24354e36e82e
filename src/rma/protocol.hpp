/// The RMA protocol between an origin (rma/message_origin.hpp) and a target (rma/target_handler.hpp).
///
/// An origin sends a target one empty first-contact message, and then an OperationMessage for each operation. The
/// target executes one origin's operations strictly in sequence, so accumulates stay ordered and any reply acknowledges
/// all earlier operations. Only these two kinds of message use the user matching context of the window's communicator.
/// The rest of an operation is an Exchange in the internal one, tagged with a sequence number that both sides count:
///
///   to the target    the description of the target's type, unless that is a named one
///   to the origin    in a dynamic window, whether the buffer is attached; if it is not, the exchange ends here
///   to the target    the data of a put, or a chunk of an update's operand, unless it came inline
///   to the origin    the data of a get, or the old values of that chunk; then on with the next chunk
///
/// Unlock and flush get an empty reply instead, when they have been executed, and a lock one that says whether it has
/// been granted. A try_lock, which is for a shared lock, is answered at once.
#pragma once

#include "comm/communicator.hpp"
#include "rma/backend.hpp"

#include <array>

namespace cohort::rma {

constexpr int first_contact_tag = 0;
constexpr int operation_tag = 1;

enum class Opcode : std::uint8_t {
    put,
    get,
    accumulate,
    get_accumulate,
    compare_and_swap,
    lock,
    try_lock,
    unlock,
    flush
};

struct OperationMessage {
    /// A longer payload is a message of its own, which can go straight into the window.
    static constexpr Count longest_inline = 488;

    struct Header {
        Count offset = 0;
        Count bytes = 0;                     ///< The packed size of the data.
        std::uint32_t description_bytes = 0; ///< 0 for a named type.
        std::uint16_t named_type = 0;        ///< Its handle.
        std::uint8_t op_or_mode = 0;         ///< The handle of an update's operation, or a LockMode.
        Opcode opcode = Opcode::flush;
    };

    bool has_inline_data() const { return header.bytes <= longest_inline; }
    /// The message on the wire: the header, and `data_bytes` of `data`.
    Buffer as_buffer(Count data_bytes) const { return bytes_at(this, Count{sizeof header} + data_bytes); }

    // For the target. Each throws an Error unless an origin could have sent this message.
    const Op& op() const;
    const Datatype& named_type() const;
    /// The target buffer of a put, a get or an update, checked against the window's bounds.
    Buffer target(const Datatype& type, void* base, Count window_bytes) const;

    Header header;
    std::array<std::byte, longest_inline> data; ///< In a compare-and-swap, the expected value follows the new one.
};

/// How much of an update travels at once, which bounds the memory that it needs on both sides.
inline Count chunk_bytes(const Datatype& target_type) {
    constexpr Count most = Count{256} * 1024;
    return most - most % element_of(target_type).size();
}

enum class Role : std::uint8_t { origin, target };

/// The origin's or the target's end of the messages that follow one OperationMessage.
class Exchange {
public:
    Exchange(Communicator& comm, Role role, int other_rank, Count sequence)
        : outward_(team_for(comm, sequence, role == Role::origin)),
          inward_(team_for(comm, sequence, role != Role::origin)), other_(other_rank) {}

    Step send(const Buffer& message) const { return outward_.send(other_, message); }
    Step receive(const Buffer& buffer) const { return inward_.receive(other_, buffer); }

private:
    /// Each of two ranks may be the other's origin, so the direction is part of the tag.
    static Team team_for(Communicator& comm, Count sequence, bool to_target) {
        const Tag tag = collective_tag(CollectiveKind::one_sided, 2 * sequence + (to_target ? 1 : 0));
        return {comm.local, comm.context.internal, tag, CallMode::nonblocking};
    }

    Team outward_;
    Team inward_;
    int other_;
};

} // namespace cohort::rma
