/// Payloads for the point-to-point tests.
#pragma once

#include "support/mpi_test.hpp"

#include <cstdint>
#include <vector>

using Bytes = std::vector<std::uint8_t>;

/// Differs with the seed, and does not repeat at any power of two, so that a misplaced piece shows.
inline Bytes pattern(int size, int seed) {
    Bytes bytes(size);
    std::uint8_t* data = bytes.data();
    for (int index = 0; index < size; ++index)
        data[index] = static_cast<std::uint8_t>(index % 251 + seed * 7);
    return bytes;
}

inline int count_in(const MPI_Status& status, MPI_Datatype type = MPI_BYTE) {
    int count = -1;
    MPI_Get_count(&status, type, &count);
    return count;
}

/// Keeps a failure from printing megabytes.
inline bool holds_pattern(const Bytes& bytes, int seed) {
    return bytes == pattern(static_cast<int>(bytes.size()), seed);
}

/// Too long to be sent before clear-to-send, so that its send waits for the receive on every transport.
constexpr int long_size = 600'001;

/// Every rank sends rank 0 a long message, and every request to send arrives before it posts the first receive.
/// From five ranks on, that leaves one sender without a copy buffer.
inline void check_long_messages_from_all(int stride) {
    const PrivateWorld world;
    MPI_Datatype spread = MPI_DATATYPE_NULL;
    MPI_Type_vector(long_size, 1, stride, MPI_BYTE, &spread);
    MPI_Type_commit(&spread);
    const Bytes sent = pattern(stride * long_size, world.rank);
    const int senders = world.rank == 0 ? world.size : 0;
    std::vector<Bytes> received(senders, Bytes(sent.size()));
    std::vector<MPI_Request> requests(senders + 1);
    MPI_Isend(sent.data(), 1, spread, 0, 0, world, &requests.back());
    for (int sender = 0; sender < senders; ++sender)
        MPI_Probe(sender, 0, world, MPI_STATUS_IGNORE);
    for (int sender = 0; sender < senders; ++sender)
        MPI_Irecv(received[sender].data(), 1, spread, sender, 0, world, &requests[sender]);
    MPI_Type_free(&spread);
    MPI_Waitall(senders + 1, requests.data(), MPI_STATUSES_IGNORE);

    for (int sender = 0; sender < senders; ++sender) {
        Bytes expected = pattern(stride * long_size, sender);
        for (int index = 0; index < stride * long_size; ++index)
            expected[index] = index % stride == 0 ? expected[index] : 0;
        CHECK((received[sender] == expected));
    }
}
