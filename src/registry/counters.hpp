/// What this process has done so far. counters.cpp says what each field counts. Nothing on a fast path is counted.
#pragma once

#include "base/types.hpp"

namespace cohort {

struct Counters {
    Count connections = 0;
    Count queued_packets = 0;
    Count rendezvous_sends = 0;
    Count speculative_sends = 0;
    Count mispredicted_sends = 0;
    Count bytes_by_get = 0;
    Count bytes_by_put = 0;
    Count bytes_by_packets = 0;
    Count unexpected_messages = 0;
    Count unexpected_bytes = 0;
    Count throttled_senders = 0;
    Count yields = 0;
    Count sleeps = 0;
    Count progress_thread_wakeups = 0;
    Count two_phase_accesses = 0;
};

inline constinit Counters counters;

} // namespace cohort
