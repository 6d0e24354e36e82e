/// What the tests of mpi.hpp share.
#pragma once

#include "support/catch.hpp"

#include <mpi.hpp>

#include <numeric>

using Ints = std::vector<int>;

template <typename T>
constexpr bool is_move_only = std::is_nothrow_move_constructible_v<T> && std::is_nothrow_move_assignable_v<T> &&
                              !std::is_copy_constructible_v<T> && !std::is_copy_assignable_v<T>;

struct World {
    mpi::Session session;
    mpi::Communicator world = session.communicator();
    const int rank = world.rank();
    const int size = world.size();
    const int next = (rank + 1) % size;
    const int previous = (rank + size - 1) % size;
};

template <typename Call>
int class_thrown_by(Call call) {
    try {
        call();
    } catch (const mpi::Error& error) {
        return error.error_class();
    }
    return MPI_SUCCESS;
}

inline Ints counting(int count, int first = 0) {
    Ints numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}
