/// What both kinds of communicator have: a local group, messages and barriers. Part of <mpi.hpp>.
///
/// Wherever a call takes data, that is a value or a contiguous range (data.hpp).
#pragma once

#include "data.hpp"
#include "group.hpp"
#include "request.hpp"

#include <climits>

namespace mpi::detail {

struct CommunicatorPolicy {
    using Type = MPI_Comm;
    static Type null() { return MPI_COMM_NULL; }
    /// Cohort frees a communicator locally, with no synchronization, so this is safe while an exception unwinds.
    static void dispose(Type comm) {
        if (comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF)
            MPI_Comm_free(&comm);
    }
};

/// MPI_COMM_NULL has no error handler that would return the error.
inline MPI_Comm not_null(MPI_Comm comm) {
    if (comm == MPI_COMM_NULL)
        throw Error(MPI_ERR_COMM, "mpi: a communicator cannot be made from MPI_COMM_NULL (MPI_ERR_COMM)");
    return comm;
}

/// As a leading parameter pack, rejects explicit template arguments, so that the types are always deduced.
using Deduced = int;

class CommunicatorBase : public Owner<CommunicatorPolicy> {
public:
    int rank() const noexcept { return rank_; }
    int size() const noexcept { return size_; }
    Group group() const { return Group(result_of<MPI_Group>(MPI_Comm_group, handle_)); }

    template <typename Data>
    void send(Data&& data, int destination, int tag = 0) const {
        auto [address, count, type] = input(data);
        check(MPI_Send_c(address, count, type, destination, tag, handle_));
    }

    /// Fills as much of `data` as the message is long.
    template <Deduced..., typename Data>
    Status receive(Data&& data, int source, int tag = 0) const {
        auto [address, count, type] = output<Data>(data);
        Status status;
        check(MPI_Recv_c(address, count, type, source, tag, handle_, status.native()));
        return status;
    }

    /// Returns a value, or a container such as a std::vector or a std::string that is as long as the message.
    template <typename Result>
    [[nodiscard]] Result receive(int source, int tag = 0) const {
        static_assert(!std::ranges::view<Result>, "mpi: a view owns nothing; pass it as the first argument");
        Result result{};
        if constexpr (requires { result.resize(0); }) {
            MPI_Message message;
            Status status;
            check(MPI_Mprobe(source, tag, handle_, &message, status.native()));
            result.resize(status.count<std::byte>() / sizeof(Element<Result>));
            auto [address, count, type] = input(result);
            check(MPI_Mrecv_c(address, count, type, &message, MPI_STATUS_IGNORE));
        } else {
            auto [address, count, type] = input(result);
            check(MPI_Recv_c(address, count, type, source, tag, handle_, MPI_STATUS_IGNORE));
        }
        return result;
    }

    template <typename In, typename Out>
    Status send_receive(In&& in, int destination, Out&& out, int source, int tag = 0) const {
        const Buffer sent = input(in);
        const Buffer received = output<Out>(out);
        Status status;
        check(MPI_Sendrecv_c(sent.address, sent.count, sent.type, destination, tag, received.address, received.count,
                             received.type, source, tag, handle_, status.native()));
        return status;
    }

    Status probe(int source, int tag = 0) const {
        Status status;
        check(MPI_Probe(source, tag, handle_, status.native()));
        return status;
    }

    template <typename Data>
    Request isend(Data&& data, int destination, int tag = 0) const {
        auto [address, count, type] = lasting_input<Data>(data);
        return start(Operation::Message, MPI_Isend_c, address, count, type, destination, tag);
    }

    template <typename Data>
    Request ireceive(Data&& data, int source, int tag = 0) const {
        auto [address, count, type] = output<Data>(data);
        return start(Operation::Message, MPI_Irecv_c, address, count, type, source, tag);
    }

    void barrier() const { check(MPI_Barrier(handle_)); }
    Request ibarrier() const { return start(Operation::Barrier, MPI_Ibarrier); }

    // Surviving failures.

    /// Makes all its operations throw at every member, but for agreeing and shrinking.
    void revoke() const { check(MPIX_Comm_revoke(handle_)); }
    bool is_revoked() const { return result_of<int>(MPIX_Comm_is_revoked, handle_) != 0; }

    /// The members that are known here to have failed, in the order in which that became known.
    Group failed() const { return Group(result_of<MPI_Group>(MPIX_Comm_get_failed, handle_)); }
    /// Acknowledges the first so many of those, and returns how many are acknowledged.
    int acknowledge_failed(int count = INT_MAX) const { return result_of<int>(MPIX_Comm_ack_failed, handle_, count); }

    /// The bitwise AND of the survivors' flags. Throws at all of them if a failure was not acknowledged by all.
    [[nodiscard]] int agree(int flag) const {
        check(MPIX_Comm_agree(handle_, &flag));
        return flag;
    }
    /// The result replaces `flag`, even if the request throws.
    Request iagree(int& flag) const {
        return Request(result_of<MPI_Request>(MPIX_Comm_iagree, handle_, &flag), Operation::Collective);
    }

protected:
    explicit CommunicatorBase(MPI_Comm handle) : Owner(not_null(handle)) {
        check(MPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN));
        check(MPI_Comm_rank(handle, &rank_));
        check(MPI_Comm_size(handle, &size_));
    }

    template <typename Call, typename... Arguments>
    [[gnu::always_inline]] Request start(Operation operation, Call& call, Arguments... arguments) const {
        return Request(result_of<MPI_Request>(call, arguments..., handle_), operation);
    }

    int rank_ = 0;
    int size_ = 0;
};

} // namespace mpi::detail
