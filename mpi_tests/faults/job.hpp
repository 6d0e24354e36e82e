/// What the scenarios of survivors.cpp share.
#pragma once

#include "hosts/scenario.hpp"

#include <mpi-ext.h>

#include <csignal>
#include <source_location>

inline void expect(long long actual, long long expected, std::source_location at = std::source_location::current()) {
    const std::string text = std::string(at.file_name()) + ":" + std::to_string(at.line()) + ": " +
                             std::to_string(actual) + " in place of " + std::to_string(expected);
    require(actual == expected, text.c_str());
}

/// Whether it has succeeded. The only other outcome is that a process has failed.
inline bool succeeds(int code, std::source_location at = std::source_location::current()) {
    if (code != MPI_SUCCESS)
        expect(code, MPIX_ERR_PROC_FAILED, at);
    return code == MPI_SUCCESS;
}

inline int size_of(MPI_Group group) {
    int size = 0;
    MPI_Group_size(group, &size);
    MPI_Group_free(&group);
    return size;
}

/// A communicator of at least four ranks, whose errors return, and the rank that is to fail.
struct Job : Ranks {
    Job(MPI_Comm of, int doomed) : Ranks(of), victim(doomed) {}

    /// The survivors, by their order.
    int survivor(int index) const { return index < victim ? index : index + 1; }
    bool is(int index) const { return rank == survivor(index); }

    MPI_Comm duplicate() const {
        MPI_Comm copy = MPI_COMM_NULL;
        expect(MPI_Comm_dup(comm, &copy), MPI_SUCCESS);
        return copy;
    }

    /// Returns when every rank has finished what came before. A barrier might fail at those that leave it last.
    void meet() const {
        int flag = 1;
        succeeds(MPIX_Comm_agree(comm, &flag));
    }

    /// The survivors return at once, and mostly do not know yet.
    void lose_victim() const {
        meet();
        if (rank == victim)
            std::raise(SIGKILL);
    }

    int known_failures() const {
        MPI_Group failed = MPI_GROUP_NULL;
        expect(MPIX_Comm_get_failed(comm, &failed), MPI_SUCCESS);
        return size_of(failed);
    }

    void await_failures(int count = 1) const {
        while (known_failures() < count) {
        }
    }

    /// Shrinks, and has all the survivors exchange messages of each kind.
    void go_on(int failures = 1) const {
        MPI_Comm rest = MPI_COMM_NULL;
        expect(MPIX_Comm_shrink(comm, &rest), MPI_SUCCESS);
        const Ranks survivors(rest);
        expect(survivors.size, size - failures);
        survivors.exchange_with_all();
        int count = 1;
        expect(MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, rest), MPI_SUCCESS);
        expect(count, survivors.size);
        expect(MPI_Comm_free(&rest), MPI_SUCCESS);
    }

    int victim;
};
