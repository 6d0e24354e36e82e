/// For the tests that run on every rank of a job, between MPI_Init and MPI_Finalize.
///
/// A case must work with any number of ranks that its program is run with. Errors are fatal unless a case says
/// otherwise. A case that calls MPI from a second thread is hidden by the tag [.threads], and needs a job with
/// --thread-multiple (mpi_main.cpp).
#pragma once

#include "support/catch.hpp"

#include <mpi.h>

#include <string>

inline int rank_in(MPI_Comm comm = MPI_COMM_WORLD) {
    int rank = -1;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

inline int size_of(MPI_Comm comm = MPI_COMM_WORLD) {
    int size = -1;
    MPI_Comm_size(comm, &size);
    return size;
}

inline int class_of(int code) {
    int error_class = -1;
    MPI_Error_class(code, &error_class);
    return error_class;
}

inline std::string message_of(int code) {
    std::string text(MPI_MAX_ERROR_STRING, '\0');
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    text.resize(length);
    return text;
}

/// Makes the two predefined communicators return their errors for a scope.
struct ReturningErrors {
    ReturningErrors() { set(MPI_ERRORS_RETURN); }
    ~ReturningErrors() { set(MPI_ERRORS_ARE_FATAL); }

    static void set(MPI_Errhandler handler) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    }
};

/// A duplicate of MPI_COMM_WORLD, so that a case's wildcards cannot meet the messages of a faster rank's next case.
struct PrivateWorld {
    PrivateWorld() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
    ~PrivateWorld() { MPI_Comm_free(&comm); }
    PrivateWorld(const PrivateWorld&) = delete;
    PrivateWorld& operator=(const PrivateWorld&) = delete;
    operator MPI_Comm() const { return comm; }

    MPI_Comm comm = MPI_COMM_NULL;
    const int rank = rank_in();
    const int size = size_of();
    const int next = (rank + 1) % size;
    const int previous = (rank + size - 1) % size;
};
