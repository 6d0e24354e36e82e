/// What a rank has exchanged with one peer over the network. From both ends' counts, mpirun sees what is in flight.
#pragma once

#include <cstdint>
#include <vector>

namespace cohort {

/// The counts are of packets and transfers, modulo 2^32.
struct PacketCount {
    int peer; ///< Its rank in the job.
    std::uint32_t sent;
    std::uint32_t received;
};

} // namespace cohort
