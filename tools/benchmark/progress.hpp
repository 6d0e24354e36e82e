/// The cells that show whether communication goes on while a rank stays out of MPI, and what that costs.
///
/// Most of their figures compare two timings, so those cells time themselves: measure.cpp says what a trial is. Every
/// absence has a bounded length, so an MPI that makes no progress during it shows that length and does not hang.
#pragma once

#include "collectives.hpp"
#include "payload.hpp"
#include "world.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include <sched.h>

namespace benchmark {

/// A fixed amount of work, which takes longer if something else gets the core. Each iteration is a multiplication and
/// an addition that depend on the one before, and touches no memory.
[[gnu::noinline]] inline void compute(long iterations) {
    std::uint64_t value = 1;
    for (long iteration = 0; iteration < iterations; ++iteration) {
        value = value * 0x9e3779b97f4a7c15 + 1;
        asm volatile("" : "+r"(value));
    }
}

inline void compute_for(double seconds) {
    const double end = seconds_now() + seconds;
    while (seconds_now() < end)
        compute(1000);
}

template <typename Action>
double seconds_taken(const Action& action) {
    const double start = seconds_now();
    action();
    return seconds_now() - start;
}

/// A message from rank 0 to rank 1. An operation is like a cell, but start() returns a request in place of step().
class Message : World {
public:
    explicit Message(std::size_t bytes) : payload_(bytes) {}

    void prepare(Seed seed) {
        seed_ = seed;
        payload_.fill(rank == 0 ? seed : nothing);
    }
    MPI_Request start() const { return start_with(MPI_Isend); }
    bool is_correct() const { return payload_.holds(seed_); }

protected:
    template <typename Send>
    MPI_Request start_with(const Send& send) const {
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank == 0)
            send(payload_.data(), payload_.size(), MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
        else
            MPI_Irecv(payload_.data(), payload_.size(), MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
        return request;
    }

private:
    Payload payload_;
    Seed seed_ = nothing;
};

/// Its sender cannot finish merely by leaving the payload in a buffer.
struct SynchronousMessage : Message {
    using Message::Message;

    MPI_Request start() const { return start_with(MPI_Issend); }
};

/// Rank 0 locks rank 1's part of a window over ordinary memory, gets all of it and unlocks it.
class PassiveGet : World {
public:
    explicit PassiveGet(std::size_t bytes) : exposed_(bytes), fetched_(bytes) {
        MPI_Win_create(exposed_.data(), exposed_.size(), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window_);
    }
    PassiveGet(const PassiveGet&) = delete;
    PassiveGet& operator=(const PassiveGet&) = delete;
    ~PassiveGet() { MPI_Win_free(&window_); }

    void prepare(Seed seed) {
        seed_ = seed;
        fetched_.fill(nothing);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window_);
        exposed_.fill(seed + rank);
        MPI_Win_unlock(rank, window_);
    }
    MPI_Request start() const {
        if (rank == 0) {
            MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window_);
            MPI_Get(fetched_.data(), fetched_.size(), MPI_BYTE, 1, 0, fetched_.size(), MPI_BYTE, window_);
            MPI_Win_unlock(1, window_);
        }
        return MPI_REQUEST_NULL;
    }
    bool is_correct() const { return rank != 0 || fetched_.holds(seed_ + 1); }

private:
    Payload exposed_;
    Payload fetched_;
    MPI_Win window_ = MPI_WIN_NULL;
    Seed seed_ = nothing;
};

/// Runs an operation again and again, each time on new data, which it checks.
template <typename Operation>
class Repeated : protected World {
public:
    static constexpr int warm_up_trials = 2;

    explicit Repeated(std::size_t bytes) : operation_(bytes) {}

protected:
    /// The seconds that this rank takes from the operation's start to its end, with `meanwhile` in between. The ranks
    /// leave a barrier together, and then run `before`, which is not timed.
    template <typename Before, typename Meanwhile>
    double run(const Before& before, const Meanwhile& meanwhile) {
        seed_ += 2;
        operation_.prepare(seed_);
        MPI_Barrier(MPI_COMM_WORLD);
        before();
        const double seconds = seconds_taken([&] {
            MPI_Request request = operation_.start();
            meanwhile();
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        });
        MPI_Barrier(MPI_COMM_WORLD);
        require(operation_.is_correct(), "wrong data");
        return seconds;
    }

private:
    Operation operation_;
    Seed seed_ = nothing;
};

/// The microseconds that one rank takes longer to finish an operation if `AwayRank` computes after starting its side,
/// than if it waits inside MPI.
template <typename Operation, int AwayRank>
class ExtraTime : Repeated<Operation> {
public:
    using Repeated<Operation>::Repeated;
    using Repeated<Operation>::warm_up_trials;

    double trial() {
        const double inside = time_to_finish(0);
        return 1e6 * (time_to_finish(seconds_away) - inside);
    }

private:
    static constexpr double seconds_away = 0.005;

    double time_to_finish(double absence) {
        const bool is_away = this->rank == AwayRank;
        ++runs_;
        const auto await_other_side = [&] {
            while (!is_away && started_.load() != runs_)
                sched_yield();
        };
        const auto go_away = [&] {
            if (is_away) {
                started_.store(runs_);
                compute_for(absence);
            }
        };
        const double seconds = this->run(await_other_side, go_away);
        return slowest(is_away ? 0 : seconds);
    }

    std::atomic<long>& started_ = map_shared_counter(World()); // Orders the away rank's start before the other's.
    long runs_ = 0;
};

/// Work beside an operation, in which one rank computes. An amount of it is a number of iterations.
template <int Rank>
struct ComputingOn : World {
    static constexpr long fixed_amount = 500'000;

    static long amount_lasting(double seconds) {
        constexpr long sample = 20'000;
        std::array<double, 5> timings{};
        for (double& timing : timings)
            timing = seconds_taken([] { compute(sample); });
        return static_cast<long>(seconds / *std::min_element(timings.begin(), timings.end()) * sample);
    }
    void operator()(long amount) const {
        if (rank == Rank)
            compute(amount);
    }
};

/// Work beside an operation, in which all ranks sleep. An amount of it is a number of nanoseconds.
struct Sleeping {
    static constexpr long fixed_amount = 500'000;

    static long amount_lasting(double seconds) { return static_cast<long>(1e9 * seconds); }
    void operator()(long amount) const { std::this_thread::sleep_for(std::chrono::nanoseconds(amount)); }
};

/// The microseconds until both ranks have finished an operation, beside work that is the same for every MPI.
template <typename Operation, typename Work>
class TotalTime : public Repeated<Operation> {
public:
    using Repeated<Operation>::Repeated;

    double trial() {
        return 1e6 * total([&] { work(Work::fixed_amount); });
    }

protected:
    template <typename Meanwhile>
    double total(const Meanwhile& meanwhile) {
        return slowest(this->run([] {}, meanwhile));
    }

    Work work;
};

/// The percentage of an operation's time that is hidden behind equally long work.
template <typename Operation, typename Work>
struct Overlap : TotalTime<Operation, Work> {
    using TotalTime<Operation, Work>::TotalTime;

    double trial() {
        const double communication_alone = this->total([] {});
        const long amount = Work::amount_lasting(communication_alone);
        const auto equal_work = [&] { this->work(amount); };
        const double work_alone = slowest(seconds_taken(equal_work));
        return 100 * (1 - (this->total(equal_work) - work_alone) / communication_alone);
    }
};

/// Leaves a rank with nothing pending, after it has communicated and then computed for long enough that any timer
/// from that has run out.
inline void become_quiet() {
    Allreduce allreduce(1 << 20);
    allreduce.prepare(1);
    allreduce.step();
    require(allreduce.is_correct(), "wrong data");
    MPI_Barrier(MPI_COMM_WORLD);
    compute_for(0.25);
}

/// The milliseconds of a long, fixed computation with nothing pending.
struct QuietComputation {
    static constexpr int warm_up_trials = 0;

    static double trial() {
        become_quiet();
        return 1e3 * slowest(seconds_taken([] { compute(1'500'000'000); }));
    }
};

/// How often the MPI's threads leave a core while their rank computes with nothing pending, in the worst rank.
class Wakeups {
public:
    static constexpr int warm_up_trials = 0;

    static double trial() {
        become_quiet();
        const long before = context_switches_of_other_threads();
        compute_for(2);
        return slowest(static_cast<double>(context_switches_of_other_threads() - before));
    }

private:
    static long context_switches_of_other_threads() {
        long switches = 0;
        for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
            if (thread.path().filename() == std::to_string(gettid()))
                continue;
            std::ifstream status(thread.path() / "status");
            for (std::string line; std::getline(status, line);)
                if (line.starts_with("voluntary_ctxt_switches:") || line.starts_with("nonvoluntary_ctxt_switches:"))
                    switches += std::stol(line.substr(line.find(':') + 1));
        }
        return switches;
    }
};

/// An exchange with both neighbours in a ring, with a fixed computation between its start and its end.
class Halo : World {
public:
    explicit Halo(std::size_t bytes)
        : sides_{Side{(rank + size - 1) % size, Payload(bytes), Payload(bytes)},
                 Side{(rank + 1) % size, Payload(bytes), Payload(bytes)}} {}

    void prepare(Seed seed) {
        seed_ = seed;
        for (const int side : {0, 1}) {
            sides_[side].outgoing.fill(pattern(rank, side));
            sides_[side].incoming.fill(nothing);
        }
    }
    /// The tag is the sender's side, since one rank may be both neighbours.
    void step() const {
        std::array<MPI_Request, 4> requests{};
        for (const int side : {0, 1}) {
            const auto& [neighbour, outgoing, incoming] = sides_[side];
            MPI_Irecv(incoming.data(), incoming.size(), MPI_BYTE, neighbour, 1 - side, MPI_COMM_WORLD, &requests[side]);
        }
        for (const int side : {0, 1}) {
            const auto& [neighbour, outgoing, incoming] = sides_[side];
            MPI_Isend(outgoing.data(), outgoing.size(), MPI_BYTE, neighbour, side, MPI_COMM_WORLD, &requests[2 + side]);
        }
        compute(100'000);
        MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    }
    bool is_correct() const {
        const auto arrived = [&](int side) {
            return sides_[side].incoming.holds(pattern(sides_[side].neighbour, 1 - side));
        };
        return arrived(0) && arrived(1);
    }

private:
    struct Side {
        int neighbour;
        Payload outgoing;
        Payload incoming;
    };

    Seed pattern(int sender, int side) const { return seed_ + static_cast<Seed>(2 * sender + side); }

    std::array<Side, 2> sides_;
    Seed seed_ = nothing;
};

} // namespace benchmark
