/// Writes long payloads for another processor to read, with whichever kind of store is faster between the two.
///
/// An ordinary store must first take its cache line back from the reader. That is quick where the two share a cache.
/// Where they do not, streaming (non-temporal) stores, which go straight to memory, take half the time. No topology can
/// be trusted to tell which, since a virtual machine's processors move unseen, so both kinds are timed now and then.
#pragma once

#include "base/clock.hpp"
#include "datatype/buffer.hpp"

namespace cohort {

/// Chooses between the two kinds from the times that they took. One disturbed trial changes nothing.
class StoreChoice {
public:
    enum class Kind : std::uint8_t { ordinary, streaming };

    /// The kind for the next write.
    Kind next() const { return is_trial() ? Kind{static_cast<std::uint8_t>(writes_)} : best(); }
    /// Whether that write should be timed.
    bool is_trial() const { return writes_ < 2; }
    /// Counts that write. `time` matters only in a trial.
    void record(Count bytes, Nanoseconds time);

    Kind best() const { return votes_ > most_votes / 2 ? Kind::streaming : Kind::ordinary; }

private:
    static constexpr int writes_between_trials = 64;
    static constexpr int most_votes = 3;

    int writes_ = 0;
    int votes_ = 0; ///< For streaming.
    double ordinary_time_per_byte_ = 0;
};

class Stores {
public:
    /// Below this, waiting for streaming stores to reach memory costs more than they save.
    static constexpr Count least_bytes = 4096;

    /// Like `pack`. A release store afterwards publishes the bytes. `to` starts a cache line.
    void write(const Buffer& from, Count offset, std::byte* to, Count bytes) {
        if (bytes < least_bytes)
            pack(from, offset, to, bytes);
        else
            write_long(from, offset, to, bytes);
    }

private:
    void write_long(const Buffer& from, Count offset, std::byte* to, Count bytes);

    StoreChoice choice_;
};

/// `pack` with streaming stores, on processors that have them.
void pack_streaming(const Buffer& from, Count offset, std::byte* to, Count bytes);

} // namespace cohort
