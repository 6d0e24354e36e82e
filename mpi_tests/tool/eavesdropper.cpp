/// Linked into another chapter's tests, listens to every event from before `main`, so that all of them run traced.
#include <mpi.h>

#include <cstdlib>

namespace {

MPI_Count events_heard = 0;

[[gnu::constructor]] void listen() {
    int provided = 0;
    int types = 0;
    MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
    MPI_T_event_get_num(&types);
    for (int type = 0; type < types; ++type) {
        MPI_T_event_registration registration = nullptr;
        MPI_T_event_handle_alloc(type, nullptr, MPI_INFO_NULL, &registration);
        MPI_T_event_register_callback(
            registration, MPI_T_CB_REQUIRE_NONE, MPI_INFO_NULL, nullptr,
            [](MPI_T_event_instance, MPI_T_event_registration, MPI_T_cb_safety, void*) { ++events_heard; });
    }
}

[[gnu::destructor]] void require_events() {
    if (MPI_T_finalize() != MPI_SUCCESS || events_heard == 0)
        std::abort();
}

} // namespace
