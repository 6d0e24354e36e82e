/// Pending operations, and what they report. Part of <mpi.hpp>.
///
/// No request outlives its object while MPI may still touch its buffers.
#pragma once

#include "data.hpp"

#include <chrono>
#include <cstdio>
#include <memory>
#include <optional>
#include <utility>

namespace mpi {

inline constexpr int any_source = MPI_ANY_SOURCE;
inline constexpr int any_tag = MPI_ANY_TAG;
inline constexpr int no_process = MPI_PROC_NULL;

class Status {
public:
    int source() const noexcept { return status_.MPI_SOURCE; }
    int tag() const noexcept { return status_.MPI_TAG; }

    /// How many elements the message has.
    template <Plain T>
    std::size_t count() const {
        const auto elements = detail::result_of<MPI_Count>(MPI_Get_count_c, &status_, datatype<T>());
        if (elements == MPI_UNDEFINED)
            throw Error(MPI_ERR_TYPE, "the message is no whole number of these elements (MPI_ERR_TYPE)");
        return static_cast<std::size_t>(elements);
    }

    MPI_Status* native() noexcept { return &status_; }

private:
    MPI_Status status_;
};

/// What a request is for, which decides how it is abandoned during stack unwinding. An independent access to a file
/// counts as a message.
enum class Operation { Message, Barrier, Collective };

namespace detail {

/// A collective cannot be cancelled, and its buffers are about to be freed. Unless it completes soon, abort the job.
inline void finish_soon_or_abort(MPI_Request request) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        if (std::chrono::steady_clock::now() > deadline) {
            std::fputs("mpi.hpp: an exception is destroying the buffers of a nonblocking collective that the other "
                       "ranks have not completed\n",
                       stderr);
            MPI_Abort(MPI_COMM_WORLD, MPI_ERR_PENDING);
        }
}

[[gnu::noinline]] inline void finish(MPI_Request request, Operation operation, Unwinding unwinding) noexcept {
    if (!unwinding) {
        try {
            check(MPI_Wait(&request, MPI_STATUS_IGNORE));
        } catch (const Error&) {
            std::terminate(); // A destructor cannot throw. This prints the exception's message.
        }
    } else if (operation == Operation::Message) {
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (operation == Operation::Collective) {
        finish_soon_or_abort(request);
    }
}

struct RequestPolicy {
    using Type = MPI_Request;
    static Type null() { return MPI_REQUEST_NULL; }
    [[gnu::always_inline]] void dispose(Type request) const { finish(request, operation, unwinding); }

    Operation operation;
    Unwinding unwinding;
};

} // namespace detail

/// Its destructor waits for the operation, or abandons it during stack unwinding.
class [[nodiscard("a request that is dropped waits at once")]] Request : public detail::Owner<detail::RequestPolicy> {
public:
    Request() noexcept : Request(MPI_REQUEST_NULL) {}
    /// Takes over a handle from C, which must not be persistent.
    explicit Request(MPI_Request handle, Operation operation = Operation::Message) noexcept
        : Owner(handle, {operation, {}}) {}
    Request(Request&&) noexcept = default;
    Request& operator=(Request&&) noexcept = default;
    [[gnu::always_inline]] ~Request() = default; // As Owner's is.

    Status wait() {
        Status status;
        MPI_Request request = release(); // A local copy lets the compiler see that the destructor has nothing to do.
        if (const int code = MPI_Wait(&request, status.native()); code != MPI_SUCCESS) [[unlikely]] {
            handle_ = request; // Null unless it is still pending, after MPIX_ERR_PROC_FAILED_PENDING.
            detail::fail(code);
        }
        return status;
    }

    /// The status, if the operation is complete.
    std::optional<Status> test() {
        Status status;
        int done = 0;
        check(MPI_Test(&handle_, &done, status.native()));
        return done ? std::optional(status) : std::nullopt;
    }
};

/// A communicator that `ishrink` is making.
template <typename Result>
class [[nodiscard]] Shrinking {
public:
    explicit Shrinking(MPI_Comm parent) {
        request_ =
            Request(detail::result_of<MPI_Request>(MPIX_Comm_ishrink, parent, result_.get()), Operation::Collective);
    }
    Shrinking(Shrinking&&) noexcept = default;

    /// Waits for it. Call this or a successful `test` once.
    Result get() {
        request_.wait();
        return take();
    }
    std::optional<Result> test() { return request_.test() ? std::optional(take()) : std::nullopt; }

private:
    struct Free {
        void operator()(MPI_Comm* comm) const {
            if (*comm != MPI_COMM_NULL)
                MPI_Comm_free(comm);
            delete comm;
        }
    };

    Result take() { return Result(std::exchange(*result_, MPI_COMM_NULL)); }

    std::unique_ptr<MPI_Comm, Free> result_{new MPI_Comm(MPI_COMM_NULL)}; ///< MPI writes here when the request ends.
    Request request_;
};

/// Waiting for one request progresses all the others too.
template <std::ranges::range Requests>
void wait_all(Requests&& requests) {
    for (Request& request : requests)
        request.wait();
}

} // namespace mpi
