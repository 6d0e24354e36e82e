/// Runs one call in each of the three forms of a collective.
#pragma once

#include "support/handles.hpp"
#include "support/mpi_test.hpp"

enum class Form : std::uint8_t { blocking, nonblocking, persistent };

inline Form each_form() {
    return GENERATE(Form::blocking, Form::nonblocking, Form::persistent);
}

template <typename Blocking, typename Nonblocking, typename Persistent, typename... Arguments>
void call_in_form(Form form, Blocking blocking, Nonblocking nonblocking, Persistent persistent,
                  Arguments... arguments) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (form == Form::blocking) {
        blocking(arguments...);
    } else if (form == Form::nonblocking) {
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
    call_in_form(form, MPI_##name, MPI_##nonblocking_name, MPI_##name##_init, __VA_ARGS__)

using Ints = std::vector<int>;

/// `value(0)`, `value(1)` and so on.
template <typename Value>
Ints table_of(int length, const Value& value) {
    Ints values(length);
    for (int index = 0; index < length; ++index)
        values[index] = value(index);
    return values;
}
