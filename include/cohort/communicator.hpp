/// Intracommunicators: their construction and collectives. Part of <mpi.hpp>.
///
/// Wherever a call takes data, that is a value or a contiguous range (data.hpp).
#pragma once

#include "communicator_base.hpp"
#include "reduction.hpp"

#include <span>
#include <string>

namespace mpi {

class Communicator : public detail::CommunicatorBase {
public:
    /// Takes over a handle from C, and makes it return its errors. MPI_COMM_WORLD and MPI_COMM_SELF are never freed.
    explicit Communicator(MPI_Comm handle) : CommunicatorBase(handle) {
        if (detail::result_of<int>(MPI_Comm_test_inter, handle))
            throw Error(MPI_ERR_COMM, "mpi::Communicator cannot hold an intercommunicator (MPI_ERR_COMM)");
    }

    /// Collective over `members`, of which this process must be one. The label is MPI's string tag, which
    /// distinguishes concurrent creations.
    explicit Communicator(const Group& members, const std::string& label = "mpi.hpp")
        : Communicator(create(members, label)) {}

    // New communicators

    /// Duplicates a C handle that stays the caller's, as a library should.
    static Communicator duplicate(MPI_Comm comm) {
        return Communicator(detail::result_of<MPI_Comm>(MPI_Comm_dup, detail::not_null(comm)));
    }
    Communicator duplicate() const { return duplicate(handle_); }

    /// The ranks that give the same color, in the order of their keys. A rank that gives none is left out.
    std::optional<Communicator> split(std::optional<int> color, int key = 0) const {
        const auto part = detail::result_of<MPI_Comm>(MPI_Comm_split, handle_, color.value_or(MPI_UNDEFINED), key);
        return part == MPI_COMM_NULL ? std::nullopt : std::optional(Communicator(part));
    }

    /// The ranks that can share memory with this one.
    Communicator split_shared(int key = 0) const {
        return Communicator(
            detail::result_of<MPI_Comm>(MPI_Comm_split_type, handle_, MPI_COMM_TYPE_SHARED, key, MPI_INFO_NULL));
    }

    /// The members that have not failed. It works on a revoked communicator, and gives all survivors the same result.
    Communicator shrink() const { return Communicator(detail::result_of<MPI_Comm>(MPIX_Comm_shrink, handle_)); }
    Shrinking<Communicator> ishrink() const { return Shrinking<Communicator>(handle_); }

    // Collectives. A buffer that only the root uses may be empty on the other ranks.

    template <typename Data>
    void broadcast(Data&& data, int root) const {
        auto [address, count, type] = detail::output<Data>(data);
        check(MPI_Bcast_c(address, count, type, root, handle_));
    }

    template <typename Data>
    Request ibroadcast(Data&& data, int root) const {
        auto [address, count, type] = detail::output<Data>(data);
        return start(Operation::Collective, MPI_Ibcast_c, address, count, type, root);
    }

    template <typename In, typename Out>
    void gather(In&& in, Out&& out, int root) const {
        const detail::Transfer both = detail::transfer<Out>(in, out);
        both.require(rank_ != root || both.out.count == both.in.count * size_, "gather");
        move_blocks(MPI_Gather_c, both, both.in.count, root);
    }

    template <typename In, typename Out>
    void scatter(In&& in, Out&& out, int root) const {
        const detail::Transfer both = detail::transfer<Out>(in, out);
        both.require(rank_ != root || both.in.count == both.out.count * size_, "scatter");
        move_blocks(MPI_Scatter_c, both, both.out.count, root);
    }

    template <typename In, typename Out>
    void allgather(In&& in, Out&& out) const {
        const detail::Transfer both = detail::transfer<Out>(in, out);
        both.require(both.out.count == both.in.count * size_, "allgather");
        move_blocks(MPI_Allgather_c, both, both.in.count);
    }

    /// Returns a std::vector.
    template <typename In>
    [[nodiscard]] auto allgather(In&& in) const {
        const auto count = static_cast<std::size_t>(detail::input(in).count * size_);
        if constexpr (std::is_same_v<detail::Element<In>, bool>) {
            const auto all = std::make_unique<bool[]>(count); // A std::vector<bool> holds bits.
            allgather(in, std::span(all.get(), count));
            return std::vector<bool>(all.get(), all.get() + count);
        } else {
            std::vector<detail::Element<In>> all(count);
            allgather(in, all);
            return all;
        }
    }

    template <typename In, typename Out>
    void alltoall(In&& in, Out&& out) const {
        const detail::Transfer both = detail::transfer<Out>(in, out);
        both.require(both.in.count == both.out.count && both.in.count % size_ == 0, "alltoall");
        move_blocks(MPI_Alltoall_c, both, both.in.count / size_);
    }

    // Reductions, element by element. `in` and `out` may be the same data.

    template <typename In, typename Out, typename Function>
    void reduce(In&& in, Out&& out, Function function, int root) const {
        const detail::Transfer both = detail::transfer<Out>(in, out);
        both.require(rank_ != root || both.in.count == both.out.count, "reduce");
        check(MPI_Reduce_c(rank_ == root ? both.source() : both.in.address, both.out.address, both.in.count,
                           both.in.type, detail::Reduction<detail::Element<In>, Function>(function), root, handle_));
    }

    template <typename In, typename Out, typename Function>
    void allreduce(In&& in, Out&& out, Function function) const {
        combine<detail::Element<In>>(MPI_Allreduce_c, "allreduce", detail::transfer<Out>(in, out), function);
    }

    /// Rank r gets the reduction over ranks 0 to r.
    template <typename In, typename Out, typename Function>
    void scan(In&& in, Out&& out, Function function) const {
        combine<detail::Element<In>>(MPI_Scan_c, "scan", detail::transfer<Out>(in, out), function);
    }

    template <typename Data, typename Function>
    [[nodiscard]] Data allreduce(const Data& data, Function function) const {
        Data result = like(data);
        allreduce(data, result, std::move(function));
        return result;
    }

    template <typename Data, typename Function>
    [[nodiscard]] Data scan(const Data& data, Function function) const {
        Data result = like(data);
        scan(data, result, std::move(function));
        return result;
    }

    template <typename In, typename Out, typename Function>
    Request iallreduce(In&& in, Out&& out, Function function) const {
        static_assert(detail::Stateless<Function>, "mpi: a nonblocking reduction takes a lambda without captures");
        detail::lasting_input<In>(in);
        const detail::Transfer both = detail::transfer<Out>(in, out);
        both.require(both.in.count == both.out.count, "iallreduce");
        MPI_Op op = detail::Reduction<detail::Element<In>, Function>(function);
        return start(Operation::Collective, MPI_Iallreduce_c, both.source(), both.out.address, both.in.count,
                     both.in.type, op);
    }

private:
    static MPI_Comm create(const Group& members, const std::string& label) {
        if (!members.rank())
            throw Error(MPI_ERR_GROUP, "mpi::Communicator: this process is not a member of the group, whose size is " +
                                           std::to_string(members.size()) + " (MPI_ERR_GROUP)");
        return detail::result_of<MPI_Comm>(MPI_Comm_create_from_group, members.native(), label.c_str(), MPI_INFO_NULL,
                                           MPI_ERRORS_RETURN);
    }

    template <typename Call, typename... Root>
    [[gnu::always_inline]] void move_blocks(Call& call, const detail::Transfer& both, MPI_Count block,
                                            Root... root) const {
        check(call(both.in.address, block, both.in.type, both.out.address, block, both.out.type, root..., handle_));
    }

    template <typename T, typename Call, typename Function>
    [[gnu::always_inline]] void combine(Call& call, const char* name, const detail::Transfer& both,
                                        Function& function) const {
        both.require(both.in.count == both.out.count, name);
        check(call(both.source(), both.out.address, both.in.count, both.in.type,
                   detail::Reduction<T, Function>(function), handle_));
    }

    template <typename Data>
    static Data like(const Data& data) {
        static_assert(!std::ranges::view<Data>, "mpi: a view cannot be returned as a result; pass an output too");
        return data;
    }
};

} // namespace mpi
