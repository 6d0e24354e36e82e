/// Runs one call in each form of a collective: blocking, nonblocking or persistent, with small or large counts.
#pragma once

#include "support/handles.hpp"
#include "support/mpi_test.hpp"

using Ints = std::vector<int>;

enum class Manner : std::uint8_t { blocking, nonblocking, persistent };

struct Form {
    Manner manner;
    bool has_large_counts;
};

inline Form each_form() {
    const Manner manner = GENERATE(Manner::blocking, Manner::nonblocking, Manner::persistent);
    return {manner, GENERATE(false, true)};
}

/// An array of counts or displacements, as wide as the call wants it.
class Counts {
public:
    Counts(const Ints& values) : narrow_(values), wide_(values.begin(), values.end()) {}
    operator const int*() const { return narrow_.data(); }
    operator const MPI_Count*() const { return wide_.data(); }

private:
    Ints narrow_;
    std::vector<MPI_Count> wide_;
};

template <typename Blocking, typename Nonblocking, typename Persistent, typename... Arguments>
void call_in_manner(Manner manner, Blocking blocking, Nonblocking nonblocking, Persistent persistent,
                    const Arguments&... arguments) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (manner == Manner::blocking) {
        blocking(arguments...);
    } else if (manner == Manner::nonblocking) {
        nonblocking(arguments..., &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        persistent(arguments..., MPI_INFO_NULL, &request);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
    }
}

/// For example CALL(form, Bcast, Ibcast, buffer, 1, MPI_INT, 0, comm).
#define CALL(form, name, nonblocking_name, ...)                                                                        \
    ((form).has_large_counts                                                                                           \
         ? call_in_manner((form).manner, MPI_##name##_c, MPI_##nonblocking_name##_c, MPI_##name##_init_c, __VA_ARGS__) \
         : call_in_manner((form).manner, MPI_##name, MPI_##nonblocking_name, MPI_##name##_init, __VA_ARGS__))

/// `value(0)`, `value(1)` and so on.
template <typename Value>
Ints table_of(int length, const Value& value) {
    Ints values(length);
    for (int index = 0; index < length; ++index)
        values[index] = value(index);
    return values;
}
