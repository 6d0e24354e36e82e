/// Times a bare cache-line round trip between two ranks: the machine's floor, and a sign of where its cores are.
///
/// The host of a virtual machine moves its cores, within seconds, between sharing a cache and not. No topology shows
/// that, and it changes results severalfold.
#pragma once

#include "world.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include <sched.h>

namespace benchmark {

class Probe {
public:
    explicit Probe(const World& world)
        : goes_first_(world.rank == 0), ping_(map_shared_counter(world)), pong_(map_shared_counter(world)) {}

    /// Both ranks call this. The median of a few short timings, so that one interrupt does not count.
    double round_trip_seconds() {
        std::array<double, 7> timings{};
        round_trip(); // Waits for the other rank to arrive.
        for (double& seconds : timings) {
            const double start = seconds_now();
            for (int trip = 0; trip < trips_per_timing; ++trip)
                round_trip();
            seconds = (seconds_now() - start) / trips_per_timing;
        }
        std::sort(timings.begin(), timings.end());
        return timings[timings.size() / 2];
    }

private:
    static constexpr int trips_per_timing = 32;
    static constexpr int spins_before_yielding = 20'000; // Reached only when the other rank is not running.

    // Each rank writes one line and reads the other, as any message queue must. The counters carry no other data, so
    // they order nothing.
    void round_trip() {
        ++trips_;
        if (goes_first_)
            ping_.store(trips_, std::memory_order_relaxed);
        const std::atomic<long>& awaited = goes_first_ ? pong_ : ping_;
        for (int spins = 0; awaited.load(std::memory_order_relaxed) != trips_; ++spins)
            if (spins > spins_before_yielding)
                sched_yield();
        if (!goes_first_)
            pong_.store(trips_, std::memory_order_relaxed);
    }

    bool goes_first_;
    std::atomic<long>& ping_;
    std::atomic<long>& pong_;
    long trips_ = 0;
};

} // namespace benchmark
