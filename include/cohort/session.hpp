/// Sessions and their process sets. Part of <mpi.hpp>.
#pragma once

#include "communicator.hpp"

namespace mpi {
namespace detail {

struct SessionPolicy {
    using Type = MPI_Session;
    static Type null() { return MPI_SESSION_NULL; }
    /// A process that exits with a session open ends the job, so no rank is left waiting for it.
    void dispose(Type session) const {
        if (!unwinding)
            MPI_Session_finalize(&session);
    }

    Unwinding unwinding;
};

} // namespace detail

/// Whether several threads may be inside MPI at once.
enum class Threads { Serialized, Multiple };

/// Must outlive what is made from it.
class Session : public detail::Owner<detail::SessionPolicy> {
public:
    explicit Session(Threads threads = Threads::Serialized) : Owner(open(threads)) {}

    /// The names of the sets that this process belongs to.
    std::vector<std::string> process_sets() const {
        std::vector<std::string> names;
        const int count = detail::result_of<int>(MPI_Session_get_num_psets, handle_, MPI_INFO_NULL);
        for (int index = 0; index < count; ++index) {
            char name[MPI_MAX_PSET_NAME_LEN];
            int length = sizeof name;
            check(MPI_Session_get_nth_pset(handle_, MPI_INFO_NULL, index, &length, name));
            names.emplace_back(name);
        }
        return names;
    }

    Group group(const std::string& process_set = "mpi://WORLD") const {
        return Group(detail::result_of<MPI_Group>(MPI_Group_from_session_pset, handle_, process_set.c_str()));
    }

    /// Collective over the set.
    Communicator communicator(const std::string& process_set = "mpi://WORLD") const& {
        return Communicator(group(process_set), process_set);
    }
    /// A temporary session would end before its communicator.
    void communicator(const std::string& = "") const&& = delete;

private:
    static MPI_Session open(Threads threads) {
        const detail::Hint level("thread_level",
                                 threads == Threads::Multiple ? "MPI_THREAD_MULTIPLE" : "MPI_THREAD_SERIALIZED");
        return detail::result_of<MPI_Session>(MPI_Session_init, level.native(), MPI_ERRORS_RETURN);
    }
};

} // namespace mpi
