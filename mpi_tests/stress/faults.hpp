/// How a rank of the stress test gets through the rest of a round once an MPI call has failed.
///
/// At its first error it revokes the communicators that it has open, so that nobody waits for it. It then goes on
/// making the script's calls, and checks no more results. Up to that error, every result must be right.
#pragma once

#include <mpi-ext.h>

#include <cstdio>
#include <vector>

namespace stress {

class Faults {
public:
    /// The handler of every communicator. MPI must have been initialized.
    MPI_Errhandler handler() {
        if (are_survived && handler_ == MPI_ERRORS_ARE_FATAL)
            MPI_Comm_create_errhandler(on_error<MPI_Comm>, &handler_);
        return handler_;
    }
    void free_handler() {
        if (are_survived)
            MPI_Errhandler_free(&handler_);
    }
    void guard(MPI_Win window) const {
        if (!are_survived || window == MPI_WIN_NULL)
            return;
        MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
        MPI_Win_create_errhandler(on_error<MPI_Win>, &handler);
        MPI_Win_set_errhandler(window, handler);
        MPI_Errhandler_free(&handler);
    }

    bool have_struck() const { return have_struck_; }
    void open(MPI_Comm comm) { open_.push_back(comm); }
    void close() { open_.pop_back(); }
    void forget() { have_struck_ = false; }

    /// Whether no member of `comm` has had an error, as all of them agree. A constructor may fail at only some.
    bool have_spared(MPI_Comm comm) {
        int are_spared = !have_struck_;
        if (are_survived && (MPIX_Comm_agree(comm, &are_spared) != MPI_SUCCESS || !are_spared))
            strike();
        return !have_struck_;
    }

    static Faults& own() {
        static Faults faults;
        return faults;
    }

    bool are_survived = false;

private:
    template <typename Handle>
    static void on_error(Handle* /*object*/, int* code, ...) {
        own().handle(*code);
    }
    void handle(int code) {
        if (!have_struck_ && code != MPIX_ERR_PROC_FAILED && code != MPIX_ERR_PROC_FAILED_PENDING &&
            code != MPIX_ERR_REVOKED) {
            std::vector<char> text(MPI_MAX_ERROR_STRING);
            int length = 0;
            MPI_Error_string(code, text.data(), &length);
            std::fprintf(stderr, "stress: the first error is no fault: %s\n", text.data());
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
        strike();
    }
    void strike() {
        have_struck_ = true;
        for (MPI_Comm comm : open_)
            MPIX_Comm_revoke(comm);
    }

    MPI_Errhandler handler_ = MPI_ERRORS_ARE_FATAL;
    std::vector<MPI_Comm> open_;
    bool have_struck_ = false;
};

inline Faults& faults() {
    return Faults::own();
}

/// After a fault, MPI_Waitall returns with some still pending.
inline void wait_for_all(int count, MPI_Request* requests, MPI_Status* statuses) {
    while (MPI_Waitall(count, requests, statuses) != MPI_SUCCESS) {
    }
}

} // namespace stress
