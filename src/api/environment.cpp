/// Starting and ending the world model, and what a program may ask about its environment.
#include "analysis/analysis.hpp"
#include "api/checked_call.hpp"
#include "api/entry.hpp"
#include "api/raise.hpp"
#include "base/clock.hpp"
#include "runtime/launcher.hpp"
#include "session/world.hpp"
#include "tool/events.hpp"

#include <pthread.h>

namespace cohort::api {
namespace {

World* world = nullptr;
pthread_t main_thread;
MPI_Comm parent_handle = MPI_COMM_NULL;

} // namespace

void Init_thread(int* /*argc*/, char*** /*argv*/, int required, int& provided) {
    static bool called = false;
    if (std::exchange(called, true))
        fail(MPI_ERR_OTHER, "called {}", Lifetime::world_finalized ? "after MPI_Finalize" : "a second time");
    // Every level costs the same, so the program gets the lowest that is at least what it asked for.
    provided = required <= MPI_THREAD_SINGLE       ? MPI_THREAD_SINGLE
               : required <= MPI_THREAD_FUNNELED   ? MPI_THREAD_FUNNELED
               : required <= MPI_THREAD_SERIALIZED ? MPI_THREAD_SERIALIZED
                                                   : MPI_THREAD_MULTIPLE;
    Launcher::get(); // The launcher chooses the initial handler.
    world = new World(&initial_error_handler(), provided);
    main_thread = pthread_self();
    define(MPI_COMM_WORLD, *world->comm_world);
    define(MPI_COMM_SELF, *world->comm_self);
    store_handle(parent_handle, std::exchange(world->comm_parent, nullptr));
    Lifetime::count_opened_session();
    Lifetime::world_initialized = true;
}

void Init(int* argc, char*** argv) {
    int provided = 0;
    Init_thread(argc, argv, MPI_THREAD_SINGLE, provided);
}

void Finalize() {
    if (!world)
        fail(MPI_ERR_OTHER, "called {}", Lifetime::world_finalized ? "a second time" : "before MPI_Init");
    // Libraries clean up from these callbacks, with all of MPI still working.
    world->comm_self->attributes.clear(*world->comm_self);
    world->comm_world->attributes.clear(*world->comm_world);
    check_before_finalizing(world->comm_world.get());
    const tool::Silence silence(Lifetime::open_sessions == 1);
    world->finalize();
    HandleTable::undefine(bits(MPI_COMM_WORLD));
    HandleTable::undefine(bits(MPI_COMM_SELF));
    delete std::exchange(world, nullptr);
    Lifetime::count_closed_session();
    Lifetime::world_finalized = true;
}

void Comm_get_parent(MPI_Comm& parent) {
    parent = find(parent_handle) ? parent_handle : MPI_COMM_NULL; // The program may have freed it.
}

void Initialized(int& flag) {
    flag = Lifetime::world_initialized;
}

void Finalized(int& flag) {
    flag = Lifetime::world_finalized;
}

void Query_thread(int& provided) {
    provided = world ? world->session->thread_level : MPI_THREAD_MULTIPLE;
}

void Is_thread_main(int& flag) {
    flag = world && pthread_equal(main_thread, pthread_self());
}

void Get_version(int& version, int& subversion) {
    version = MPI_VERSION;
    subversion = MPI_SUBVERSION;
}

void Get_library_version(char* version, int& length) {
    const std::string text = fmt::format("Cohort " COHORT_VERSION " (MPI {}.{}, standard ABI {}.{})", MPI_VERSION,
                                         MPI_SUBVERSION, MPI_ABI_VERSION, MPI_ABI_SUBVERSION);
    length = copy_string(text, version, MPI_MAX_LIBRARY_VERSION_STRING, "version");
}

void Get_processor_name(char* name, int& length) {
    length = copy_string(Launcher::get().job.host_name, name, MPI_MAX_PROCESSOR_NAME, "name");
}

double Wtime() {
    static const Nanoseconds start = now(); // A double that counted from boot would lose the nanoseconds.
    return static_cast<double>(now() - start) / second;
}

double Wtick() {
    timespec resolution{};
    clock_getres(CLOCK_MONOTONIC, &resolution);
    return static_cast<double>(resolution.tv_sec * second + resolution.tv_nsec) / second;
}

/// The standard leaves the levels above 1 to each tool.
void Pcontrol(int level) {
    if (level == 0 || level == 1)
        analysis::set_profile_wanted(level == 1);
}

} // namespace cohort::api

#include "environment.inc"
