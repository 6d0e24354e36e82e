/// A call of the program's while it is profiled or checked (analysis/analysis.hpp).
///
/// An entry point then leaves by the test that it makes anyway for whether MPI is initialized, to a generated wrapper
/// that has the C arguments, and enters again from there:
///
///     static int observed_mpi_comm_dup(MPI_Comm comm, MPI_Comm* newcomm) {
///         static analysis::CallSites sites;
///         const std::array values{word(comm), word(newcomm)};
///         ObservedCall call(sites, "MPI_Comm_dup", {"comm newcomm", values}, CallRole::blocking_collective);
///         return call.end(PMPI_Comm_dup(comm, newcomm), newcomm);
///     }
///
/// So without a profile or checks a call costs what it did, and with them every language and ABI is served alike.
#pragma once

#include "analysis/current_call.hpp"
#include "api/call_arguments.hpp"

#include <vector>

namespace cohort::api {

/// What the checks and the profile need to know of a function, besides the names of its parameters.
enum class CallRole : std::uint8_t {
    other,
    send, ///< Of any point-to-point call, with or without a request.
    ready_send,
    receive,
    send_and_receive,
    probe,
    start,
    completion, ///< A wait or a test.
    inquiry,    ///< MPI_Request_get_status and its like.
    request_free,
    blocking_collective,    ///< Over its first communicator.
    nonblocking_collective, ///< Likewise. Making a persistent one counts too.
    file,
};

class ObservedCall {
public:
    ObservedCall(analysis::CallSites& sites, const char* function, CallArguments arguments, CallRole role);
    ObservedCall(const ObservedCall&) = delete;
    ObservedCall& operator=(const ObservedCall&) = delete;
    ~ObservedCall();

    /// Returns `code`. `made` are the handles that the call has made if it has succeeded.
    template <Handle... H>
    int end(int code, const H*... made) {
        if (is_checked_)
            check_result(code, {NewHandle{HandleTraits<H>::kind, code == MPI_SUCCESS && made ? bits(*made) : 0}...});
        return code;
    }

    /// Whether this is the wrapper's own entry, which must go on to the body. Holds for one asking.
    static bool is_entering_again() { return std::exchange(enters_again_, false); }

private:
    struct NewHandle {
        Kind kind;
        std::uintptr_t value;
    };

    // These two are in checked_call.cpp.
    void check_arguments();
    void check_result(int code, std::initializer_list<NewHandle> made);

    static inline constinit thread_local bool enters_again_ = false;

    const CallArguments arguments_;
    const CallRole role_;
    bool is_checked_ = false; ///< Until its result has been.
    analysis::CurrentCall outer_call_;

    // For checks, as they were before the call.
    std::vector<MPI_Request> requests_;
    std::optional<Buffer> incoming_;
};

} // namespace cohort::api
