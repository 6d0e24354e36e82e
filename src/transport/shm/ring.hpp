/// A process's inbound packets: a lock-free queue in shared memory with many writers and one reader.
///
/// Each packet takes a slot of one cache line, which holds its header, a short payload and the stamp that marks it as
/// ready. A longer payload takes the next bytes of a second circular buffer, `spill`. A writer claims both with one
/// compare-and-swap on the tail. The reader writes to neither, and since a stamp's place never holds a payload, no old
/// bytes can pass for a new stamp.
#pragma once

#include "base/bytes.hpp"
#include "transport/header.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

namespace cohort::shm {

/// Valid when zero-filled.
struct Ring {
    static constexpr std::size_t slot_count = 1024;
    static constexpr std::size_t short_limit = cache_line - sizeof(Header);
    static constexpr std::size_t spill_capacity = std::size_t{256} * 1024;
    static constexpr std::size_t packet_limit = std::size_t{32} * 1024;

    struct alignas(cache_line) Slot {
        Header header;
        std::array<std::byte, short_limit> payload;
    };

    /// How many slots, in the high bits, and how many spilled bytes, in the low bits, have gone before. Both wrap.
    using Position = std::uint64_t;
    static constexpr int byte_bits = 30;
    static constexpr Position one_slot = Position{1} << byte_bits;
    static constexpr Position byte_mask = one_slot - 1;
    static_assert(slot_count * (packet_limit + spill_capacity) < one_slot,
                  "the byte count may not wrap within one lap of the slots, even with a rewind after each");

    /// Set in the tail while the reader sleeps, so that a writer learns of it from the swap that it makes anyway.
    static constexpr Position reader_asleep = 1;

    static constexpr Position skip(Position position, std::size_t spilled) {
        return (position & ~byte_mask) + ((position + spilled) & byte_mask);
    }
    static constexpr Position after(Position position, std::size_t bytes) {
        if (bytes <= short_limit)
            return position + one_slot;
        return skip(position + one_slot, (bytes + cache_line - 1) / cache_line * cache_line);
    }
    static constexpr std::uint32_t stamp(Position position) {
        return static_cast<std::uint32_t>(position >> byte_bits) + 1;
    }
    Slot& slot(Position position) { return slots[(position >> byte_bits) % slot_count]; }
    std::byte* payload(Position position, std::size_t bytes) {
        return bytes <= short_limit ? slot(position).payload.data() : &spill[position % spill_capacity];
    }

    /// Where the next packet goes. Its modification order settles whether a writer sees the reader asleep, or the
    /// reader sees the writer's claim.
    alignas(false_sharing_range) std::atomic<Position> tail;
    /// The reader is done with all before this. Orders its reads before a writer's reuse.
    alignas(false_sharing_range) std::atomic<Position> head;

    alignas(false_sharing_range) std::array<Slot, slot_count> slots;
    /// A payload that starts near the end runs on past it, rather than being split.
    std::array<std::byte, spill_capacity + packet_limit> spill;
};

class RingWriter {
public:
    enum class Outcome : std::uint8_t { full, written, written_to_sleeper };

    explicit RingWriter(Ring& ring) : ring_(&ring) { refresh_head(); }

    /// Writes a packet, whose payload `fill(std::byte*)` supplies. Judges the free space by its cached copy of the
    /// head.
    template <typename Fill>
    [[gnu::always_inline]] Outcome try_write(const Header& header, const Fill& fill) {
        Ring& ring = *ring_;
        const std::size_t bytes = header.bytes;
        Ring::Position tail = ring.tail.load(std::memory_order_relaxed);
        Ring::Position position = 0;
        do {
            position = tail & ~Ring::reader_asleep;
            if (!has_room(position, bytes)) [[unlikely]]
                return Outcome::full;
        } while (!ring.tail.compare_exchange_weak(tail, Ring::after(position, bytes), std::memory_order_acquire,
                                                  std::memory_order_relaxed));
        fill_slot(position, header, fill);
        return tail == position ? Outcome::written : Outcome::written_to_sleeper;
    }

    /// The same in fewer instructions, but it also gives up if the reader sleeps or another writer comes between.
    template <typename Fill>
    [[gnu::always_inline]] bool try_write_once(const Header& header, const Fill& fill) {
        const Ring::Position position = ring_->tail.load(std::memory_order_relaxed) & ~Ring::reader_asleep;
        Ring::Position tail = position;
        if (!has_room(position, header.bytes) ||
            !ring_->tail.compare_exchange_strong(tail, Ring::after(position, header.bytes), std::memory_order_acquire,
                                                 std::memory_order_relaxed)) [[unlikely]]
            return false;
        fill_slot(position, header, fill);
        return true;
    }

    /// For a burst of packets. Each compare-and-swap waits until the previous packet's slot has come from the reader's
    /// cache, unless that slot was prefetched well ahead.
    [[gnu::always_inline]] void prefetch_ahead() const {
        prefetch_for_writing(&ring_->slot(ring_->tail.load(std::memory_order_relaxed) + 3 * Ring::one_slot));
    }

    /// Updates the cached head. That costs a cache miss here and one at the reader, so do it when the ring seems full.
    void refresh_head() {
        const Ring::Position head = ring_->head.load(std::memory_order_acquire);
        head_stamp_ = Ring::stamp(head);
        head_bytes_ = head & Ring::byte_mask;
    }

    bool has_unread_packets() const {
        return Ring::stamp(ring_->tail.load(std::memory_order_relaxed)) !=
               Ring::stamp(ring_->head.load(std::memory_order_relaxed));
    }

    /// Whether the reader must be woken to see what this process has stored elsewhere. Clears the mark.
    bool take_sleep_mark() {
        return (ring_->tail.fetch_and(~Ring::reader_asleep, std::memory_order_acq_rel) & Ring::reader_asleep) != 0;
    }

private:
    [[gnu::always_inline]] bool has_room(Ring::Position position, std::size_t bytes) const {
        return Ring::stamp(position) - head_stamp_ < Ring::slot_count &&
               (bytes <= Ring::short_limit ||
                ((Ring::after(position, bytes) - head_bytes_) & Ring::byte_mask) <= Ring::spill_capacity);
    }

    template <typename Fill>
    [[gnu::always_inline]] void fill_slot(Ring::Position position, const Header& header, const Fill& fill) {
        Ring& ring = *ring_;
        Header& target = ring.slot(position).header;
        if (header.bytes > Ring::short_limit) // For `fill_abandoned_slots`.
            std::memcpy(ring.slot(position).payload.data(), &position, sizeof position);
        fill(ring.payload(position, header.bytes));
        target.bytes = header.bytes;
        target.kind = header.kind;
        target.sender = header.sender;
        target.source = header.source;
        target.context = header.context;
        target.tag = header.tag;
        std::atomic_ref(target.stamp).store(Ring::stamp(position), std::memory_order_release);
    }

    Ring* ring_;
    std::uint32_t head_stamp_ = 0;
    Ring::Position head_bytes_ = 0;
};

class RingReader {
public:
    RingReader() = default;
    explicit RingReader(Ring& ring) : ring_(&ring), head_(ring.head.load(std::memory_order_relaxed)) {}

    /// The oldest packet, or null.
    [[gnu::always_inline]] const Header* peek() const {
        Header& header = ring_->slot(head_).header;
        const bool ready = std::atomic_ref(header.stamp).load(std::memory_order_acquire) == Ring::stamp(head_);
        return ready ? &header : nullptr;
    }

    [[gnu::always_inline]] const std::byte* payload(std::size_t bytes) const { return ring_->payload(head_, bytes); }

    [[gnu::always_inline]] void pop(std::size_t bytes) {
        head_ = Ring::after(head_, bytes);
        ring_->head.store(head_, std::memory_order_release);
    }

    /// True for one packet in 64, at which the fast path of a receive lets the rest of the engine make progress.
    [[gnu::always_inline]] bool is_at_checkpoint() const { return Ring::stamp(head_) % 64 == 0; }

    /// How many packets writers have claimed a slot for.
    int claimed() const {
        return static_cast<int>(Ring::stamp(ring_->tail.load(std::memory_order_relaxed)) - Ring::stamp(head_));
    }

    Ring::Position head() const { return head_; }
    Ring::Position tail() const { return ring_->tail.load() & ~Ring::reader_asleep; }
    bool has_passed(Ring::Position position) const {
        return static_cast<std::int32_t>(Ring::stamp(head_) - Ring::stamp(position)) >= 0;
    }

    /// Puts a packet from nobody into each slot before `end` that is claimed and not ready. No live writer may still be
    /// at work on one of them.
    void fill_abandoned_slots(Ring::Position end);

    /// If the ring is empty, has the next long payload start at the front again. Where many processes share a cache,
    /// that keeps their rings in it, and most of each ring's pages untouched.
    void rewind() {
        const Ring::Position offset = head_ % Ring::spill_capacity;
        if (offset < Ring::packet_limit)
            return;
        const Ring::Position front = Ring::skip(head_, Ring::spill_capacity - offset);
        // A writer that has yet to see the new head only finds the ring fuller than it is.
        if (Ring::Position tail = head_; ring_->tail.compare_exchange_strong(tail, front, std::memory_order_relaxed))
            ring_->head.store(head_ = front, std::memory_order_release);
    }

    /// Asks the next writer for a wake-up. False if one has claimed a slot already, and so will give none.
    bool mark_asleep() {
        return (ring_->tail.fetch_or(Ring::reader_asleep, std::memory_order_acq_rel) & ~Ring::reader_asleep) == head_;
    }
    void mark_awake() { ring_->tail.fetch_and(~Ring::reader_asleep, std::memory_order_relaxed); }

private:
    Ring* ring_ = nullptr;
    Ring::Position head_ = 0;
};

} // namespace cohort::shm
