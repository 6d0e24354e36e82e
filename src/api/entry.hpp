/// What every MPI function does around its body: take the lock, and hand an Error to the right error handler.
///
/// Each source file here covers part of a chapter of the standard. It defines bodies (implementations) in cohort::api,
/// each named after its function, and ends by including its entry points, which bindings/generator/entry_points.py
/// writes for the bodies that bindings/api/bodies.txt lists. For the body
///
///     void Comm_test_inter(const Communicator& comm, int& flag) { flag = comm.is_inter(); }
///
/// that is MPI_Comm_test_inter and
///
///     int PMPI_Comm_test_inter(MPI_Comm comm, int* flag) {
///         return entry("MPI_Comm_test_inter", comm,
///                      [&] { Comm_test_inter(Argument(comm, "comm"), Argument(flag, "flag")); },
///                      [&] { return observed_mpi_comm_test_inter(comm, flag); });
///     }
///
/// One body serves the large-count form too, or an overload does. One marked @collective serves the blocking,
/// nonblocking and persistent forms (api/collective.hpp). A function that returns no error code just calls its body,
/// without the lock. The tool interface has an entry of its own (api/tool_entry.hpp).
///
/// The compiler keeps the list and the source files in step. The entry points call each listed body, and are followed
/// by a variable for every other function's name, with which an unlisted body conflicts.
///
/// The few calls whose every instruction counts also have a fast path, such as `Send_fast_path`, which is tried first.
/// It takes the C arguments, and either does the whole call or returns false with nothing done. It never reports an
/// error and never waits, so it needs almost no stack frame.
#pragma once

#include "api/arguments.hpp"
#include "api/handles.hpp"
#include "api/lifetime.hpp"
#include "api/observed_call.hpp"
#include "base/lock.hpp"

#include <concepts>
#include <cstddef>

#define COHORT_EXPORT extern "C" __attribute__((visibility("default")))
#define COHORT_INLINE __attribute__((always_inline))

namespace cohort::api {

/// The argument whose error handler gets a call's errors.
struct ErrorObject {
    ErrorObject(std::nullptr_t) {}
    template <Handle H>
    ErrorObject(H argument) : kind(HandleTraits<H>::kind), handle(bits(argument)) {}

    Kind kind = Kind::none;
    std::uintptr_t handle = 0;
};

template <Handle H>
H pointee(const H* pointer) {
    return pointer ? *pointer : nullptr;
}

/// Hands the exception in flight to its error handler, and returns the code if the handler returns. Throws only
/// what the program's own code has thrown: that handler, or a callback (base/callback.hpp).
[[gnu::cold]] int raise_current(const char* call, ErrorObject raised_on);

/// A body reports errors by throwing. One that returns a plan lacks its @collective in bindings/api/bodies.txt.
template <typename Body>
concept ReturnsNothing = requires(const Body& body) {
    { body() } -> std::same_as<void>;
};

template <typename Body>
[[gnu::always_inline]] inline int guarded(const char* call, ErrorObject raised_on, const Body& body) {
    const Locked locked;
    try {
        body();
        return MPI_SUCCESS;
    } catch (const std::exception&) {
        return raise_current(call, raised_on);
    }
}

/// For MPI_Comm_rank and MPI_Comm_size. Signal handlers ask for these, perhaps in the middle of another call
/// (base/lock.hpp), so they deliver no events and are not observed.
template <ReturnsNothing Body>
[[gnu::always_inline]] inline int signal_safe_entry(const char* call, ErrorObject raised_on, const Body& body) {
    return guarded(call, raised_on, [&]() COHORT_INLINE {
        if (Lifetime::open_sessions == 0) [[unlikely]]
            reject_uninitialized();
        body();
    });
}

/// Keeps the caller's frame on the stack during the call that yields `code`, since a hang's report names it.
[[gnu::always_inline]] inline int without_tail_call(int code) {
    asm volatile("");
    return code;
}

/// `observe` calls the function's wrapper for the profile and the checks (api/observed_call.hpp).
template <ReturnsNothing Body, typename Observe>
[[gnu::always_inline]] inline int entry(const char* call, ErrorObject raised_on, const Body& body,
                                        const Observe& observe) {
    {
        const Locked locked;
        try {
            if (!Lifetime::calls_need_preparing || !Lifetime::prepare_or_divert_call()) [[likely]] {
                body();
                return MPI_SUCCESS;
            }
        } catch (const std::exception&) {
            return raise_current(call, raised_on);
        }
    }
    return without_tail_call(observe());
}

template <typename FastPath>
[[gnu::always_inline]] inline bool try_fast_path(const FastPath& fast_path) {
    if (!Lock::try_acquire_as_owner())
        return false;
    const bool is_done = fast_path();
    Lock::release_as_owner();
    return __builtin_expect(is_done, true);
}

/// For the functions that may be called before MPI is initialized and after it is finalized.
template <ReturnsNothing Body>
int entry_at_any_time(const char* call, ErrorObject raised_on, const Body& body) {
    return guarded(call, raised_on, [&] {
        define_predefined_handles();
        body();
    });
}

} // namespace cohort::api
