/// MPI_Init and MPI_Finalize, and the communicators that only they provide. Part of <mpi.hpp>.
#pragma once

#include "intercommunicator.hpp"
#include "session.hpp"

#include <optional>

namespace mpi {
namespace detail {

struct InitializationPolicy {
    using Type = bool;
    static Type null() { return false; }
    /// A process that exits without finalizing ends the job, so no rank is left waiting for it.
    void dispose(Type /*initialized*/) const {
        if (!unwinding)
            MPI_Finalize();
    }

    Unwinding unwinding;
};

struct Initialization : Owner<InitializationPolicy> {
    explicit Initialization(Threads threads) : Owner(false) {
        result_of<int>(MPI_Init_thread, nullptr, nullptr,
                       threads == Threads::Multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED);
        handle_ = true;
    }
};

} // namespace detail

/// A process can make only one, which must outlive what is made from it. Meanwhile, errors that belong to no object are
/// thrown too, since they go to MPI_COMM_SELF.
class WorldModel {
public:
    explicit WorldModel(Threads threads = Threads::Serialized) : initialization_(threads) {
        if (const auto parents = detail::result_of<MPI_Comm>(MPI_Comm_get_parent); parents != MPI_COMM_NULL)
            parent_.emplace(parents);
    }

    const Communicator& world() const& noexcept { return world_; }
    const Communicator& self() const& noexcept { return self_; }
    /// Empty unless this process was spawned.
    std::optional<Intercommunicator>& parent() & noexcept { return parent_; }

    /// A temporary would end before its communicators.
    void world() const&& = delete;
    void self() const&& = delete;
    void parent() const&& = delete;

private:
    detail::Initialization initialization_;
    Communicator world_{MPI_COMM_WORLD};
    Communicator self_{MPI_COMM_SELF};
    std::optional<Intercommunicator> parent_;
};

} // namespace mpi
