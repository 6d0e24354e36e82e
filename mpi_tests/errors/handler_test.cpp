/// Which handler gets an error, and the classes, codes and strings that a program adds.
#include "support/mpi_test.hpp"

#include <array>
#include <utility>
#include <vector>

namespace {

/// The handle and the error's class, for each call of a handler.
using Calls = std::vector<std::pair<void*, int>>;
Calls calls;

template <typename Handle>
void record(Handle* handle, int* code, ...) {
    calls.emplace_back(*handle, class_of(*code));
}

std::string recorded_name;

/// Goes through the integer, as a handler in Fortran does.
void record_name(MPI_Comm* comm, int* code, ...) {
    std::array<char, MPI_MAX_OBJECT_NAME> name{};
    int length = 0;
    MPI_Comm_get_name(MPI_Comm_f2c(MPI_Comm_c2f(*comm)), name.data(), &length);
    recorded_name = name.data();
    record(comm, code);
}

Calls drain_calls() {
    return std::exchange(calls, {});
}

/// Its handle is freed at once, which the communicator must not notice.
void record_errors_of(MPI_Comm comm) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(record<MPI_Comm>, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    CHECK(handler == MPI_ERRHANDLER_NULL);
}

MPI_Errhandler handler_of(MPI_Comm comm) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(comm, &handler);
    return handler;
}

int send_to_nobody(MPI_Comm comm) {
    return MPI_Send(nullptr, 0, MPI_INT, 99, 0, comm);
}

int fail_without_object() {
    int size = 0;
    return MPI_Type_size(MPI_DATATYPE_NULL, &size);
}

int last_used_code() {
    int* value = nullptr;
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, static_cast<void*>(&value), &found);
    return found ? *value : -1;
}

} // namespace

// This comes first, since it needs MPI_COMM_SELF to be untouched.
TEST_CASE("an error without an object goes to the world's handler until MPI_COMM_SELF has one") {
    record_errors_of(MPI_COMM_WORLD);
    CHECK(class_of(fail_without_object()) == MPI_ERR_TYPE);
    CHECK(drain_calls() == Calls{{MPI_COMM_WORLD, MPI_ERR_TYPE}});

    record_errors_of(MPI_COMM_SELF);
    fail_without_object();
    send_to_nobody(MPI_COMM_NULL);
    CHECK(drain_calls() == Calls{{MPI_COMM_SELF, MPI_ERR_TYPE}, {MPI_COMM_SELF, MPI_ERR_COMM}});
    ReturningErrors::set(MPI_ERRORS_ARE_FATAL);
}

TEST_CASE("a communicator starts with its parent's handler, and keeps it when the parent's changes") {
    const PrivateWorld parent;
    record_errors_of(parent);
    MPI_Comm child = MPI_COMM_NULL;
    MPI_Comm_split(parent, 0, 0, &child);
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);

    CHECK(class_of(send_to_nobody(parent)) == MPI_ERR_RANK);
    CHECK(class_of(send_to_nobody(child)) == MPI_ERR_RANK);
    CHECK(MPI_Comm_call_errhandler(child, MPI_ERR_TAG) == MPI_SUCCESS);
    CHECK(drain_calls() == Calls{{child, MPI_ERR_RANK}, {child, MPI_ERR_TAG}});
    CHECK(handler_of(parent) == MPI_ERRORS_RETURN);
    CHECK(handler_of(MPI_COMM_WORLD) == MPI_ERRORS_ARE_FATAL);
    MPI_Comm_free(&child);
}

TEST_CASE("a window starts with the fatal handler, and takes only one that was made for windows") {
    const ReturningErrors returning;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Win_get_errhandler(window, &handler);
    CHECK(handler == MPI_ERRORS_ARE_FATAL);

    MPI_Win_create_errhandler(record<MPI_Win>, &handler);
    MPI_Win_set_errhandler(window, handler);
    MPI_Win_unlock(0, window);
    MPI_Win_call_errhandler(window, MPI_ERR_DISP);
    CHECK(drain_calls() == Calls{{window, MPI_ERR_RMA_SYNC}, {window, MPI_ERR_DISP}});
    CHECK(class_of(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler)) == MPI_ERR_ERRHANDLER);
    MPI_Errhandler_free(&handler);
    MPI_Win_free(&window);
}

TEST_CASE("a session has the handler that it was opened with, until it is given another") {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Session_create_errhandler(record<MPI_Session>, &handler);
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, handler, &session);
    MPI_Errhandler_free(&handler);
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, nullptr);
    MPI_Session_call_errhandler(session, MPI_ERR_INFO);
    CHECK(drain_calls() == Calls{{session, MPI_ERR_ARG}, {session, MPI_ERR_INFO}});

    MPI_Session_set_errhandler(session, MPI_ERRORS_RETURN);
    MPI_Session_get_errhandler(session, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
    CHECK(class_of(MPI_Session_get_num_psets(session, MPI_INFO_NULL, nullptr)) == MPI_ERR_ARG);
    CHECK(drain_calls().empty());
    MPI_Session_finalize(&session);
}

TEST_CASE("a handler can use the communicator of a request that has outlived the program's handle") {
    const ReturningErrors returning;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_set_name(comm, "ocean");
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(record_name, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);

    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(nullptr, 0, MPI_INT, 0, 0, comm, &request);
    MPI_Send("long", 4, MPI_CHAR, 0, 0, comm);
    MPI_Comm_free(&comm);
    CHECK(class_of(MPI_Wait(&request, MPI_STATUS_IGNORE)) == MPI_ERR_TRUNCATE);
    CHECK(recorded_name == "ocean");
    CHECK(class_of(MPI_Barrier(static_cast<MPI_Comm>(drain_calls().at(0).first))) == MPI_ERR_COMM);
}

TEST_CASE("the handler of a finalized session gets the null handle") {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Session_create_errhandler(record<MPI_Session>, &handler);
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, handler, &session);
    MPI_Errhandler_free(&handler);
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Group_from_session_pset(session, "mpi://SELF", &group);
    MPI_Session_finalize(&session);
    MPI_Group_size(group, nullptr);
    CHECK(drain_calls() == Calls{{MPI_SESSION_NULL, MPI_ERR_ARG}});
    MPI_Group_free(&group);
}

TEST_CASE("a returned code names the call, the bad value, the valid range and the object, and MPI carries on") {
    const PrivateWorld world;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    MPI_Comm_set_name(world, "ocean");
    const int code = send_to_nobody(world);
    CHECK(code > 0);
    CHECK(code <= MPI_ERR_LASTCODE);
    CHECK(message_of(code) == "MPI_Send: destination 99 is not in ocean, which has ranks 0-1 (MPI_ERR_RANK)");

    int sum = 1;
    CHECK(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, world) == MPI_SUCCESS);
    CHECK(sum == 2);
}

TEST_CASE("a code keeps its class when its message has been evicted") {
    const ReturningErrors returning;
    const int code = fail_without_object();
    for (int destination = 100; destination < 1100; ++destination)
        MPI_Send(nullptr, 0, MPI_INT, destination, 0, MPI_COMM_WORLD);
    CHECK(class_of(code) == MPI_ERR_TYPE);
    CHECK(message_of(code).ends_with("(MPI_ERR_TYPE)"));
}

TEST_CASE("an uncommitted type, a freed handle and a handle of another kind are refused") {
    const ReturningErrors returning;
    const auto send = [](MPI_Datatype type) { return MPI_Send(&calls, 1, type, MPI_PROC_NULL, 0, MPI_COMM_WORLD); };
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(2, MPI_CHAR, &type);
    CHECK(class_of(send(type)) == MPI_ERR_TYPE);
    MPI_Type_commit(&type);
    CHECK(send(type) == MPI_SUCCESS);
    MPI_Datatype stale = type;
    MPI_Type_free(&type);
    CHECK(class_of(send(stale)) == MPI_ERR_TYPE);
    CHECK(class_of(send(reinterpret_cast<MPI_Datatype>(MPI_COMM_WORLD))) == MPI_ERR_TYPE);
}

TEST_CASE("classes, codes and strings are added, and removed in the opposite order") {
    const ReturningErrors returning;
    int error_class = 0;
    int code = 0;
    MPI_Add_error_class(&error_class);
    MPI_Add_error_code(error_class, &code);
    CHECK(error_class > MPI_ERR_LASTCODE);
    CHECK(last_used_code() == error_class);
    CHECK(class_of(code) == error_class);
    CHECK(message_of(code).empty());
    CHECK(MPI_Add_error_string(code, std::string(MPI_MAX_ERROR_STRING - 1, 'x').c_str()) == MPI_SUCCESS);
    CHECK(class_of(MPI_Add_error_string(code, std::string(MPI_MAX_ERROR_STRING, 'x').c_str())) == MPI_ERR_ARG);
    MPI_Add_error_string(code, "the ocean is dry");
    CHECK(message_of(code) == "the ocean is dry");

    CHECK(class_of(MPI_Add_error_string(MPI_ERR_RANK, "mine")) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Remove_error_class(error_class)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Remove_error_code(code)) == MPI_ERR_ARG);
    CHECK(MPI_Remove_error_string(code) == MPI_SUCCESS);
    CHECK(MPI_Remove_error_code(code) == MPI_SUCCESS);
    CHECK(MPI_Remove_error_class(error_class) == MPI_SUCCESS);
    CHECK(class_of(MPI_Error_class(code, &error_class)) == MPI_ERR_ARG);
    CHECK(last_used_code() == MPI_ERR_LASTCODE);
}

TEST_CASE_METHOD(PrivateWorld, "a handler gets the code of the request that has failed among several") {
    record_errors_of(comm);
    std::array<int, 2> sent{};
    int received = 0;
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(&received, 1, MPI_INT, rank, 0, comm, requests.data());
    MPI_Isend(sent.data(), 2, MPI_INT, rank, 0, comm, &requests[1]);
    CHECK(class_of(MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE)) == MPI_ERR_IN_STATUS);
    CHECK(drain_calls() == Calls{{comm, MPI_ERR_TRUNCATE}});
}
