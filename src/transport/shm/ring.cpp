#include "transport/shm/ring.hpp"

#include <algorithm>

namespace cohort::shm {

/// Nobody knows how many bytes of `spill` such a slot has claimed. But the next long packet says where it starts, and
/// the abandoned slots before that share the gap.
void RingReader::fill_abandoned_slots(Ring::Position end) {
    const auto is_ready = [&](Ring::Position position) {
        return std::atomic_ref(ring_->slot(position).header.stamp).load(std::memory_order_acquire) ==
               Ring::stamp(position);
    };
    const auto next_long_packet = [&](Ring::Position position) {
        for (; Ring::stamp(position) != Ring::stamp(end); position += Ring::one_slot) {
            if (const Ring::Slot& slot = ring_->slot(position);
                is_ready(position) && slot.header.bytes > Ring::short_limit) {
                std::memcpy(&position, slot.payload.data(), sizeof position);
                return position;
            }
        }
        return end;
    };
    for (Ring::Position position = head_; Ring::stamp(position) != Ring::stamp(end);) {
        Header& header = ring_->slot(position).header;
        if (!is_ready(position)) {
            const Ring::Position gap = (next_long_packet(position) - position) & Ring::byte_mask;
            header = {.stamp = Ring::stamp(position),
                      .bytes = static_cast<std::uint16_t>(std::min<Ring::Position>(gap, Ring::packet_limit)),
                      .sender = GlobalId{-1},
                      .context = UINT64_MAX};
        }
        position = Ring::after(position, header.bytes);
    }
}

} // namespace cohort::shm
