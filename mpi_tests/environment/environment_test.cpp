#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <array>
#include <map>

#include <unistd.h>

namespace {

/// What the profiling tool below has seen.
std::map<std::string, int> calls;

} // namespace

int MPI_Barrier(MPI_Comm comm) {
    ++calls["barrier"];
    return PMPI_Barrier(comm);
}

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    ++calls["send"];
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
    ++calls["wait"];
    return PMPI_Wait(request, status);
}

TEST_CASE("a profiling tool sees each of the program's calls once, and none of the library's") {
    calls.clear();
    const PrivateWorld world;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(nullptr, 0, MPI_INT, world.previous, 0, world, &request);
    MPI_Barrier(world);
    MPI_Rsend(nullptr, 0, MPI_INT, world.next, 0, world);
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    MPI_Send_c(nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, world);
    MPI_Send(nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, world);
    CHECK(calls == std::map<std::string, int>{{"barrier", 1}, {"send", 1}});
}

TEST_CASE("the queries describe this library and this host") {
    int major = 0;
    int minor = -1;
    MPI_Get_version(&major, &minor);
    CHECK((major == 5 && minor == 0));
    MPI_Abi_get_version(&major, &minor);
    CHECK((major == 1 && minor == 0));
    OwnedInfo abi;
    MPI_Abi_get_info(abi.out());
    CHECK(value_in(abi, "mpi_count_size") == "8");

    int initialized = 0;
    int finalized = 1;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    CHECK((initialized == 1 && finalized == 0));

    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    CHECK(std::string(text.data(), length).starts_with("Cohort " COHORT_VERSION));
    std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
    gethostname(host.data(), host.size() - 1);
    MPI_Get_processor_name(text.data(), &length);
    CHECK(std::string(text.data(), length) == host.data());
}

TEST_CASE("plain MPI_Init provides MPI_THREAD_SINGLE") {
    int level = -1;
    MPI_Query_thread(&level);
    CHECK(level == MPI_THREAD_SINGLE);
}

TEST_CASE("MPI_Wtime counts seconds") {
    const double start = MPI_Wtime();
    usleep(20'000);
    const double elapsed = MPI_Wtime() - start;
    CHECK((elapsed >= 0.02 && elapsed < 15));
    CHECK((MPI_Wtick() > 0 && MPI_Wtick() <= 0.01));
}

TEST_CASE("a handle converts to an integer and back") {
    CHECK(MPI_Comm_toint(MPI_COMM_WORLD) == 0x101);
    CHECK(MPI_Type_f2c(MPI_Type_c2f(MPI_DOUBLE)) == MPI_DOUBLE);
    for (int reuse = 0; reuse < 2; ++reuse) {
        const PrivateWorld world;
        CHECK(MPI_Comm_toint(world) >= 4096);
        CHECK(MPI_Comm_fromint(MPI_Comm_toint(world)) == world.comm);
    }
}

TEST_CASE_METHOD(ReturningErrors, "the integer of a freed handle never names a newer object") {
    const auto new_type = [] {
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_contiguous(2, MPI_INT, &type);
        return type;
    };
    MPI_Datatype type = new_type();
    MPI_Datatype never_converted = new_type();
    MPI_Datatype copy = never_converted;
    const int converted_in_time = MPI_Type_toint(type);
    MPI_Type_free(&type);
    MPI_Type_free(&never_converted);

    int size = 0;
    int accepted = 0;
    std::map<int, MPI_Datatype> kept; // Enough for the table of integers to grow, with gaps.
    for (int round = 0; round < 20'000; ++round) {
        type = new_type();
        const int integer = MPI_Type_toint(type);
        for (const int stale : {converted_in_time, MPI_Type_toint(copy)})
            accepted += MPI_Type_size(MPI_Type_fromint(stale), &size) == MPI_SUCCESS;
        if (round % 3 == 0)
            MPI_Type_free(&type);
        else
            accepted += !kept.emplace(integer, type).second;
    }
    CHECK(accepted == 0);
    CHECK(message_of(MPI_Type_size(MPI_Type_fromint(converted_in_time), &size)) ==
          "MPI_Type_size: datatype is the handle of a datatype that has been freed (MPI_ERR_TYPE)");

    int changed = 0;
    for (auto& [integer, handle] : kept) {
        changed += MPI_Type_fromint(integer) != handle || MPI_Type_toint(handle) != integer;
        MPI_Type_free(&handle);
    }
    CHECK(changed == 0);
}

TEST_CASE("every kind of handle converts to an integer and back") {
    const OwnedGroup group = group_of(MPI_COMM_WORLD);
    const OwnedInfo info = info_with({});
    CHECK(MPI_Group_fromint(MPI_Group_toint(group)) == MPI_Group{group});
    CHECK(MPI_Info_fromint(MPI_Info_toint(info)) == MPI_Info{info});
    CHECK(MPI_Errhandler_fromint(MPI_Errhandler_toint(MPI_ERRORS_RETURN)) == MPI_ERRORS_RETURN);
    CHECK(MPI_Message_fromint(MPI_Message_toint(MPI_MESSAGE_NO_PROC)) == MPI_MESSAGE_NO_PROC);
    CHECK(MPI_Op_fromint(MPI_Op_toint(MPI_SUM)) == MPI_SUM);
    CHECK(MPI_Request_fromint(MPI_Request_toint(MPI_REQUEST_NULL)) == MPI_REQUEST_NULL);
    CHECK(MPI_Session_fromint(MPI_Session_toint(MPI_SESSION_NULL)) == MPI_SESSION_NULL);
    CHECK(MPI_Win_fromint(MPI_Win_toint(MPI_WIN_NULL)) == MPI_WIN_NULL);
}

TEST_CASE("MPI_Init may be called only once") {
    const ReturningErrors returning;
    CHECK(message_of(MPI_Init(nullptr, nullptr)) == "MPI_Init: called a second time (MPI_ERR_OTHER)");
}
