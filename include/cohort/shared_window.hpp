/// Memory that the ranks of one host share. Part of <mpi.hpp>.
#pragma once

#include "communicator.hpp"

#include <limits>
#include <span>

namespace mpi {
namespace detail {

struct WindowPolicy {
    using Type = MPI_Win;
    static Type null() { return MPI_WIN_NULL; }
    /// Freeing is collective, so an exception leaves the memory mapped until the process exits.
    void dispose(Type window) const {
        if (!unwinding)
            MPI_Win_free(&window);
    }

    Unwinding unwinding;
};

} // namespace detail

/// Each rank's part is an array of T, not initialized, which follows the part of the rank before it.
template <typename T>
class SharedWindow : public detail::Owner<detail::WindowPolicy> {
    static_assert(Plain<T>, "mpi: shared elements must be trivially copyable, and no pointers or views");

public:
    /// Collective over `comm`, whose ranks must be on one host. Each asks for its own count.
    SharedWindow(const Communicator& comm, std::size_t count) : Owner(MPI_WIN_NULL) {
        const detail::Hint alignment("mpi_minimum_memory_alignment", std::to_string(alignof(T)));
        // A count that would overflow is refused on every rank, as any other that is too large.
        constexpr std::size_t most = std::numeric_limits<MPI_Aint>::max() / sizeof(T);
        const auto bytes = static_cast<MPI_Aint>(std::min(count, most) * sizeof(T));
        T* first = nullptr;
        check(MPI_Win_allocate_shared_c(bytes, sizeof(T), alignment.native(), comm.native(), &first, &handle_));
        check(MPI_Win_set_errhandler(handle_, MPI_ERRORS_RETURN));
        local_ = {first, count};
    }

    std::span<T> local() const noexcept { return local_; }

    std::span<T> part_of(int rank) const {
        MPI_Aint bytes = 0;
        MPI_Aint unit = 0;
        T* first = nullptr;
        check(MPI_Win_shared_query_c(handle_, rank, &bytes, &unit, &first));
        return {first, static_cast<std::size_t>(bytes) / sizeof(T)};
    }

    /// Collective. What any rank has written before it, every rank sees after it.
    void synchronize() const { check(MPI_Win_fence(0, handle_)); }

private:
    std::span<T> local_;
};

} // namespace mpi
