/// Checks the arguments of the collectives, and keeps what a pending call needs of them.
///
/// An argument that has no meaning on this rank may be anything, so a datatype is looked up only when it is used.
#pragma once

#include "api/arguments.hpp"
#include "api/buffer.hpp"
#include "base/arithmetic.hpp"
#include "coll/blocks.hpp"
#include "comm/communicator.hpp"

#include <vector>

namespace cohort::api {

using TypeArgument = Argument<MPI_Datatype>;

/// A buffer that keeps its datatype alive.
class KeptBuffer : public Buffer {
public:
    KeptBuffer(const Buffer& buffer = no_data()) : Buffer(buffer), kept_(buffer.type) {}

    /// As the first of a row of equal pieces.
    Partition repeated() const { return Partition::repeating(*this); }

private:
    Ref<const Datatype> kept_;
};

/// The first of `pieces` equal pieces that lie one after another.
[[gnu::always_inline]] inline Buffer checked_pieces(const void* base, Count count, const Datatype& type, int pieces,
                                                    const char* name) {
    const Buffer first = checked_buffer(base, count, type, name);
    checked_buffer(base, checked_product(count, pieces), type, name);
    return first;
}

/// The blocks of a v or a w form.
class BlockTable {
public:
    BlockTable() = default;
    /// Displacements are in elements.
    BlockTable(int size, const void* base, const Counts& counts, const Counts& displacements, TypeArgument type,
               const char* name);
    /// Displacements are in bytes.
    BlockTable(int size, const void* base, const Counts& counts, const Counts& displacements,
               const Array<const MPI_Datatype>& types, const char* name);

    const Buffer& operator[](int index) const { return buffers_[index]; }
    Blocks blocks() const { return Blocks(buffers_.data()); }

private:
    void add(const void* base, Count offset, Count count, const Datatype& type, const char* name);

    std::vector<Buffer> buffers_;
    std::vector<Ref<const Datatype>> types_;
};

/// `counts[index]`, unless it is negative.
Count count_at(const Counts& counts, int index);

/// What this process does in a collective that has a root. In an intercommunicator, some do nothing.
struct Role {
    bool is_root;
    bool is_member; ///< Of the group that the root sends to or receives from.
};

[[noreturn, gnu::cold]] void reject_root(int root, const Communicator& comm);

inline Role role_for(int root, const Communicator& comm) {
    if (root >= 0 && root < comm.peers.size()) [[likely]]
        return {.is_root = root == comm.peers.rank, .is_member = true};
    if (!comm.is_inter() || (root != MPI_ROOT && root != MPI_PROC_NULL))
        reject_root(root, comm);
    return {.is_root = root == MPI_ROOT, .is_member = false};
}

/// Between two groups nothing can be in place, so there it is left to the check of the buffer to refuse it.
inline bool is_in_place(const void* buffer, const Communicator& comm) {
    return buffer == MPI_IN_PLACE && !comm.is_inter();
}

inline void check_apart(const Buffer& sent, const Buffer& received) {
    if (coincide(sent, received) && sent.bytes() > 0 && received.bytes() > 0) [[unlikely]]
        fail(MPI_ERR_BUFFER, "sendbuf and recvbuf name the same memory; pass MPI_IN_PLACE to work in place");
}

/// How the receive size must match the send size in the block that a rank sends to itself. In the v forms each block is
/// a message of its own, and other MPIs too accept a larger receive buffer.
enum class SizeMatch : std::uint8_t { exact, at_least };

inline void check_own_block(const Buffer& sent, const Buffer& received, SizeMatch match) {
    check_apart(sent, received);
    if (match == SizeMatch::exact ? sent.bytes() != received.bytes() : sent.bytes() > received.bytes()) [[unlikely]]
        fail(sent.bytes() > received.bytes() ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT,
             "this rank sends itself {} bytes, but its arguments for receiving describe {}", sent.bytes(),
             received.bytes());
}

/// What a member contributes to `block`, its block of the result.
inline Buffer own_contribution(const void* sendbuf, Count count, TypeArgument type, const Buffer& block,
                               SizeMatch match) {
    if (sendbuf == MPI_IN_PLACE)
        return block;
    const Buffer own = checked_buffer(sendbuf, count, type, "sendbuf");
    check_own_block(own, block, match);
    return own;
}

} // namespace cohort::api
