/// Describes a collective call for its check. An argument that has no meaning on this rank is never read.
#include "analysis/bounds_check.hpp"
#include "analysis/collective_check.hpp"
#include "api/checked_call.hpp"
#include "base/hash.hpp"
#include "datatype/op.hpp"

#include <cctype>
#include <climits>

namespace cohort::api {
namespace {

using analysis::CollectiveCall;
using analysis::TypeSignature;

/// As in "allgatherv" for MPI_Allgatherv and all its other forms.
std::string operation_of(std::string_view function, CallMode mode) {
    function.remove_prefix(std::string_view("MPI_").size());
    if (function.ends_with("_c"))
        function.remove_suffix(2);
    if (function.ends_with("_init"))
        function.remove_suffix(5);
    else if (mode == CallMode::nonblocking && function.starts_with('I'))
        function.remove_prefix(1);
    std::string name(function);
    name[0] = static_cast<char>(std::tolower(name[0]));
    return name;
}

TypeSignature signature_of(Count count, MPI_Datatype type) {
    const std::optional<Buffer> buffer = CallArguments::valid_buffer(nullptr, count, type);
    return buffer ? TypeSignature(*buffer->type, buffer->bytes()) : TypeSignature();
}

class Describer {
public:
    Describer(const CallArguments& arguments, const Communicator& comm, CollectiveCall& call)
        : arguments_(arguments), rank_(comm.rank()), size_(comm.size()), call_(call) {}

    void describe(std::string_view operation) {
        if (arguments_.has("root") && (root_ < 0 || root_ >= size_))
            return;
        if (operation == "reduce_scatter")
            describe_reduce_scatter();
        else if (arguments_.has("datatype"))
            call_.common.data = signature_of(arguments_.number(arguments_.has("count") ? "count" : "recvcount"),
                                             arguments_.pointer<MPI_Datatype>("datatype"));
        else if (operation == "gather" || operation == "scatter" || operation == "allgather" || operation == "alltoall")
            describe_equal_blocks(/*is_scatter=*/operation == "scatter");
        else if (operation == "gatherv" || operation == "scatterv")
            describe_rooted_blocks(/*is_scatter=*/operation == "scatterv");
        else if (operation == "allgatherv" || operation == "alltoallv" || operation == "alltoallw")
            describe_all_blocks(/*sends_one_block=*/operation == "allgatherv");
    }

private:
    /// `side` is "send" or "recv".
    TypeSignature block(const std::string& side, int rank) const {
        const auto* types = arguments_.pointer<const MPI_Datatype*>(side + "types");
        return signature_of(arguments_.has(side + "count") ? arguments_.number(side + "count")
                                                           : arguments_.count_at(side + "counts", rank),
                            types ? types[rank] : arguments_.pointer<MPI_Datatype>(side + "type"));
    }

    bool is_in_place(bool is_scatter) const {
        return arguments_.pointer<const void*>(is_scatter ? "recvbuf" : "sendbuf") == MPI_IN_PLACE;
    }

    void describe_reduce_scatter() {
        std::uint64_t counts_digest = 0;
        Count total = 0;
        for (int rank = 0; rank < size_; ++rank) {
            const Count count = arguments_.count_at("recvcounts", rank);
            if (count < 0 || __builtin_add_overflow(total, count, &total))
                return;
            counts_digest = hash_combine(counts_digest, count);
        }
        call_.common.data = signature_of(total, arguments_.pointer<MPI_Datatype>("datatype"));
        call_.common.data.digest ^= counts_digest;
    }

    /// A member that both sends and receives compares the two by way of a block to itself.
    void describe_equal_blocks(bool is_scatter) {
        const bool has_all_blocks = !arguments_.has("root") || root_ == rank_;
        call_.common.data = block(has_all_blocks == is_scatter ? "send" : "recv", rank_);
        if (has_all_blocks && !is_in_place(is_scatter)) {
            call_.outgoing.push_back({rank_, block("send", rank_)});
            call_.incoming.push_back({rank_, block("recv", rank_)});
        }
    }

    void describe_rooted_blocks(bool is_scatter) {
        const bool skips_own = root_ == rank_ && is_in_place(is_scatter);
        if (!skips_own)
            (is_scatter ? call_.incoming : call_.outgoing).push_back({root_, block(is_scatter ? "recv" : "send", 0)});
        for (int rank = 0; root_ == rank_ && rank < size_; ++rank)
            if (rank != rank_ || !skips_own)
                (is_scatter ? call_.outgoing : call_.incoming)
                    .push_back({rank, block(is_scatter ? "send" : "recv", rank)});
    }

    void describe_all_blocks(bool sends_one_block) {
        for (int rank = 0; rank < size_; ++rank) {
            call_.outgoing.push_back(
                {rank, block(is_in_place(false) ? "recv" : "send", sends_one_block ? rank_ : rank)});
            call_.incoming.push_back({rank, block("recv", rank)});
        }
    }

    const CallArguments& arguments_;
    const int rank_;
    const int size_;
    const int root_ = static_cast<int>(arguments_.number("root"));
    CollectiveCall& call_;
};

/// For the collectives whose blocks are equal and follow each other.
void check_bounds(const CallArguments& arguments, std::string_view operation, const Communicator& comm,
                  const analysis::Site& site) {
    const auto check = [&](std::string_view base, std::string_view count, std::string_view type, Count blocks) {
        if (const std::optional<Buffer> all = CallArguments::valid_buffer(
                arguments.pointer<void*>(base), std::clamp<Count>(arguments.number(count), 0, INT_MAX) * blocks,
                arguments.pointer<MPI_Datatype>(type)))
            analysis::check_bounds(*all, site);
    };
    const Count at_root = arguments.number("root") == comm.rank() ? 1 : 0;
    const auto check_blocks = [&](Count sent, Count received) {
        check("sendbuf", "sendcount", "sendtype", sent);
        check("recvbuf", "recvcount", "recvtype", received);
    };
    if (operation == "bcast") {
        check("buffer", "count", "datatype", 1);
    } else if (operation == "reduce" || operation == "allreduce" || operation == "scan") {
        check("sendbuf", "count", "datatype", 1);
        check("recvbuf", "count", "datatype", operation == "reduce" ? at_root : 1);
    } else if (operation == "gather") {
        check_blocks(1, at_root * comm.size());
    } else if (operation == "scatter") {
        check_blocks(at_root * comm.size(), 1);
    } else if (operation == "allgather" || operation == "alltoall") {
        check_blocks(operation == "alltoall" ? comm.size() : 1, comm.size());
    }
}

Communicator* communicator_of(const CallArguments& arguments) {
    for (const char* name : {"comm", "comm_old", "local_comm", "intercomm"})
        if (arguments.has(name))
            return find(arguments.pointer<MPI_Comm>(name));
    return nullptr;
}

} // namespace

std::optional<Buffer> outgoing_of_collective(const CallArguments& arguments, const analysis::Site& site) {
    const Communicator* comm = communicator_of(arguments);
    const std::string operation = operation_of(site.function, CallMode::nonblocking);
    const bool is_from_root = operation == "bcast" || operation == "scatter";
    if (!comm || comm->is_inter() || operation.starts_with("neighbor") || operation == "scatterv" ||
        (is_from_root && arguments.number("root") != comm->rank()) ||
        arguments.pointer<const void*>("sendbuf") == MPI_IN_PLACE)
        return std::nullopt;
    return arguments.has("count") ? arguments.buffer(operation == "bcast" ? "buffer" : "sendbuf", "count", "datatype")
                                  : arguments.buffer("sendbuf", "sendcount", "sendtype");
}

void check_collective_call(const CallArguments& arguments, const analysis::Site& site, CallMode mode) {
    Communicator* comm = communicator_of(arguments);
    if (!comm)
        return;
    CollectiveCall call{};
    call.common.place = analysis::CallPlace(site);
    call.common.root = arguments.number("root");
    const bool is_idle = comm->is_inter() && call.common.root == MPI_PROC_NULL;
    if (comm->is_inter() && !is_idle && arguments.has("count"))
        call.common.data = signature_of(arguments.number("count"), arguments.pointer<MPI_Datatype>("datatype"));
    if (const Op* op = arguments.has("op") && !is_idle ? find(arguments.pointer<MPI_Op>("op")) : nullptr)
        call.common.op = std::string_view(op->name);
    if (!comm->is_inter()) {
        const std::string operation = operation_of(site.function, mode);
        check_bounds(arguments, operation, *comm, site);
        Describer(arguments, *comm, call).describe(operation);
    }
    analysis::check_collective(*comm, std::move(call), mode);
}

} // namespace cohort::api
