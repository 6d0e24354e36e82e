/// The cells that time collective operations. measure.cpp says what a cell is.
#pragma once

#include "payload.hpp"
#include "world.hpp"

#include <cstddef>
#include <cstring>

namespace benchmark {

/// Moves no data, so the check is that no rank left before a late one came.
class Barrier : World {
public:
    void prepare(Seed /*seed*/) {
        if (rank == size - 1)
            usleep(2000);
        arrival_ = seconds_now();
    }
    static void step() { MPI_Barrier(MPI_COMM_WORLD); }
    bool is_correct() const {
        const double departure = seconds_now();
        double last_arrival = 0;
        MPI_Allreduce(&arrival_, &last_arrival, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        return departure >= last_arrival;
    }

private:
    double arrival_ = 0;
};

/// Sums doubles that are whole numbers, so that every order of addition gives the same result.
class Allreduce : World {
public:
    explicit Allreduce(std::size_t bytes)
        : count(static_cast<int>(bytes / sizeof(double))), terms(bytes), sums(bytes) {}

    void prepare(Seed seed) {
        first_ = static_cast<double>(seed);
        for (int index = 0; index < count; ++index) {
            terms.data<double>()[index] = first_ + index + rank;
            sums.data<double>()[index] = 0;
        }
    }
    void step() const { MPI_Allreduce(terms.data(), sums.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); }
    bool is_correct() const {
        const double sum_of_ranks = size * (size - 1) / 2.0;
        for (int index = 0; index < count; ++index)
            if (sums.data<double>()[index] != (first_ + index) * size + sum_of_ranks)
                return false;
        return true;
    }

protected:
    int count;
    Payload terms;
    Payload sums;

private:
    double first_ = 0;
};

struct NonblockingAllreduce : Allreduce {
    using Allreduce::Allreduce;

    MPI_Request start() const {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Iallreduce(terms.data(), sums.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
        return request;
    }
    void step() const {
        MPI_Request request = start();
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
};

/// The root rotates, so that no rank can run ahead of the others.
class Broadcast : World {
public:
    explicit Broadcast(std::size_t bytes) : payload_(bytes) {}

    void prepare(Seed seed) {
        seed_ = seed;
        payload_.fill(rank == root_ ? seed : nothing);
    }
    void step() {
        MPI_Bcast(payload_.data(), payload_.size(), MPI_BYTE, root_, MPI_COMM_WORLD);
        if (++root_ == size)
            root_ = 0;
    }
    bool is_correct() const { return payload_.holds(seed_); }

private:
    Payload payload_;
    Seed seed_ = nothing;
    int root_ = 0;
};

/// The size is that of the block for each rank.
class Alltoall : World {
public:
    explicit Alltoall(std::size_t bytes) : block_(bytes), outgoing_(bytes * size), incoming_(bytes * size) {}

    void prepare(Seed seed) {
        seed_ = seed;
        incoming_.fill(nothing);
        for (int receiver = 0; receiver < size; ++receiver) {
            block_.fill(seed_of(rank, receiver));
            std::memcpy(block_in(outgoing_, receiver), block_.data(), block_.size());
        }
    }
    void step() const {
        MPI_Alltoall(outgoing_.data(), block_.size(), MPI_BYTE, incoming_.data(), block_.size(), MPI_BYTE,
                     MPI_COMM_WORLD);
    }
    bool is_correct() const {
        for (int sender = 0; sender < size; ++sender) {
            std::memcpy(block_.data(), block_in(incoming_, sender), block_.size());
            if (!block_.holds(seed_of(sender, rank)))
                return false;
        }
        return true;
    }

private:
    Seed seed_of(Seed sender, Seed receiver) const { return seed_ + sender * size + receiver; }
    std::byte* block_in(const Payload& blocks, std::ptrdiff_t index) const {
        return blocks.data() + index * block_.size();
    }

    Payload block_; ///< Where one block is made or checked.
    Payload outgoing_;
    Payload incoming_;
    Seed seed_ = nothing;
};

} // namespace benchmark
