/// The cells that time sends and receives. measure.cpp says what a cell is.
#pragma once

#include "payload.hpp"
#include "world.hpp"

#include <array>
#include <cstddef>
#include <thread>
#include <vector>

namespace benchmark {

/// Rank 0 sends and then receives; rank 1 answers.
template <typename Send, typename Receive>
void there_and_back(const World& world, const Send& send, const Receive& receive) {
    if (world.rank == 0) {
        send();
        receive();
    } else {
        receive();
        send();
    }
}

/// The two buffers of a rank, each rank with a pattern of its own.
class Exchange : protected World {
public:
    explicit Exchange(std::size_t bytes, Payload::Source source = Payload::Source::system)
        : outgoing(bytes, source), incoming(bytes, source) {}

    void prepare(Seed seed) {
        first_seed = seed;
        outgoing.fill(first_seed + rank);
        incoming.fill(nothing);
    }

protected:
    void send() const { MPI_Send(outgoing.data(), outgoing.size(), MPI_BYTE, other(), 0, MPI_COMM_WORLD); }
    void receive() const {
        MPI_Recv(incoming.data(), incoming.size(), MPI_BYTE, other(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }

    Payload outgoing;
    Payload incoming;
    Seed first_seed = nothing;
};

struct RoundTrip : Exchange {
    using Exchange::Exchange;

    void step() const {
        there_and_back(*this, [&] { send(); }, [&] { receive(); });
    }
    bool is_correct() const { return incoming.holds(first_seed + other()); }
};

/// Two calls that wait for nobody, so that all their time is their own.
struct MessageToSelf : Exchange {
    using Exchange::Exchange;

    void step() const {
        MPI_Send(outgoing.data(), outgoing.size(), MPI_BYTE, rank, 0, MPI_COMM_WORLD);
        MPI_Recv(incoming.data(), incoming.size(), MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    bool is_correct() const { return incoming.holds(first_seed + rank); }
};

/// The round trip in a process where a second thread has made one MPI call, and has ended.
struct RoundTripAfterThread : RoundTrip {
    explicit RoundTripAfterThread(std::size_t bytes) : RoundTrip(bytes) {
        std::thread([] {
            int is_pending = 0;
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, &is_pending, MPI_STATUS_IGNORE);
        }).join();
    }
};

/// A round trip as programs make it: the payload is written before each send, and read after each receive.
class FreshRoundTrip : public Exchange {
public:
    using Exchange::Exchange;

    void step() {
        first_seed += 2;
        const auto write_and_send = [&] {
            outgoing.fill(first_seed + rank);
            send();
        };
        const auto receive_and_read = [&] {
            receive();
            all_arrived_ &= incoming.holds(first_seed + other());
        };
        there_and_back(*this, write_and_send, receive_and_read);
    }
    bool is_correct() const { return all_arrived_; }

private:
    bool all_arrived_ = true;
};

/// The same in memory from MPI_Alloc_mem.
struct AllocatedRoundTrip : FreshRoundTrip {
    explicit AllocatedRoundTrip(std::size_t bytes) : FreshRoundTrip(bytes, Payload::Source::mpi) {}
};

/// Each rank sends to the next and receives from the one before.
struct Ring : Exchange {
    using Exchange::Exchange;

    void step() const {
        MPI_Sendrecv(outgoing.data(), outgoing.size(), MPI_BYTE, next, 0, incoming.data(), incoming.size(), MPI_BYTE,
                     previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    bool is_correct() const { return incoming.holds(first_seed + previous); }

    int next = (rank + 1) % size;
    int previous = (rank + size - 1) % size;
};

/// A round trip of 8,192 doubles at stride 4, at both ends.
class Strided : World {
public:
    Strided() {
        MPI_Type_vector(count, 1, stride, MPI_DOUBLE, &type_);
        MPI_Type_commit(&type_);
    }
    ~Strided() { MPI_Type_free(&type_); }

    void prepare(Seed seed) {
        seed_ = seed;
        for (int index = 0; index < span; ++index) {
            outgoing_.data<double>()[index] = value(rank, index);
            incoming_.data<double>()[index] = gap;
        }
    }
    void step() const {
        there_and_back(
            *this, [&] { MPI_Send(outgoing_.data(), 1, type_, other(), 0, MPI_COMM_WORLD); },
            [&] { MPI_Recv(incoming_.data(), 1, type_, other(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); });
    }
    bool is_correct() const {
        for (int index = 0; index < span; ++index)
            if (incoming_.data<double>()[index] != (index % stride == 0 ? value(other(), index) : gap))
                return false;
        return true;
    }

private:
    static constexpr int count = 8192;
    static constexpr int stride = 4;
    static constexpr int span = count * stride;
    static constexpr double gap = -1;

    double value(int sender, int index) const { return static_cast<double>((seed_ + sender) * span + index); }

    Payload outgoing_{span * sizeof(double)};
    Payload incoming_{span * sizeof(double)};
    MPI_Datatype type_ = MPI_DATATYPE_NULL;
    Seed seed_ = nothing;
};

/// Many messages of 8 bytes from rank 0 to rank 1, each with a word of its own.
template <int count>
class ShortMessages : protected World {
public:
    void prepare(Seed seed) {
        seed_ = seed;
        words_.fill(rank == 0 ? seed : nothing);
    }
    bool is_correct() const { return words_.holds(seed_); }

protected:
    static constexpr int length = count;
    static constexpr int bytes = 8;

    std::byte* message(std::ptrdiff_t index) const { return words_.data() + index * bytes; }
    void wait_for_all() { MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE); }

    /// An empty message from rank 1 to rank 0.
    void reply(MPI_Comm comm) const {
        if (rank == 1)
            MPI_Send(nullptr, 0, MPI_BYTE, 0, 0, comm);
        else
            MPI_Recv(nullptr, 0, MPI_BYTE, 1, 0, comm, MPI_STATUS_IGNORE);
    }

    std::array<MPI_Request, count> requests{};

private:
    Payload words_{std::size_t{count} * bytes};
    Seed seed_ = nothing;
};

/// 64 nonblocking messages, a wait for all of them, and one reply.
struct Burst : ShortMessages<64> {
    void step(MPI_Comm comm = MPI_COMM_WORLD) {
        for (int index = 0; index < length; ++index) {
            if (rank == 0)
                MPI_Isend(message(index), bytes, MPI_BYTE, 1, 0, comm, &requests[index]);
            else
                MPI_Irecv(message(index), bytes, MPI_BYTE, 0, 0, comm, &requests[index]);
        }
        wait_for_all();
        reply(comm);
    }
};

/// 4,096 receives, all posted before the first send and in the reverse order of the sends' tags.
struct DeepQueue : ShortMessages<4096> {
    void step() {
        if (rank == 0) {
            reply(MPI_COMM_WORLD);
            for (int tag = 0; tag < length; ++tag)
                MPI_Send(message(tag), bytes, MPI_BYTE, 1, tag, MPI_COMM_WORLD);
        } else {
            for (int tag = length - 1; tag >= 0; --tag)
                MPI_Irecv(message(tag), bytes, MPI_BYTE, 0, tag, MPI_COMM_WORLD, &requests[tag]);
            reply(MPI_COMM_WORLD);
            wait_for_all();
        }
    }
};

/// Four threads, each sending bursts on a communicator of its own: enough that starting the threads does not count.
class ThreadedBursts {
public:
    ThreadedBursts() {
        for (Stream& stream : streams_)
            MPI_Comm_dup(MPI_COMM_WORLD, &stream.comm);
    }
    ~ThreadedBursts() {
        for (Stream& stream : streams_)
            MPI_Comm_free(&stream.comm);
    }

    void prepare(Seed seed) {
        for (Stream& stream : streams_)
            stream.burst.prepare(seed++);
    }
    void step() {
        std::vector<std::jthread> threads;
        threads.reserve(streams_.size());
        for (Stream& stream : streams_)
            threads.emplace_back([&stream] {
                for (int burst = 0; burst < bursts_per_thread; ++burst)
                    stream.burst.step(stream.comm);
            });
    }
    bool is_correct() const {
        for (const Stream& stream : streams_)
            if (!stream.burst.is_correct())
                return false;
        return true;
    }

private:
    static constexpr int bursts_per_thread = 128;

    struct Stream {
        MPI_Comm comm = MPI_COMM_NULL;
        Burst burst;
    };
    std::array<Stream, 4> streams_;
};

} // namespace benchmark
