/// Error handlers, error codes and MPI_Abort.
#include "api/entry.hpp"
#include "api/error_codes.hpp"
#include "api/raise.hpp"
#include "comm/communicator.hpp"
#include "comm/failures.hpp"
#include "io/file.hpp"
#include "rma/window.hpp"
#include "runtime/abort.hpp"
#include "session/session.hpp"

#include <fmt/format.h> // Clang cannot link to the format_to of a libfmt that GCC has built.

#include <array>

namespace cohort::api {
namespace {

using Target = ErrorHandler::Target;

template <typename Function>
void create_handler(Function* function, const char* name, Target target, MPI_Errhandler& result) {
    if (!function)
        reject_null(name);
    store_handle(result, make<ErrorHandler>(reinterpret_cast<ErrorHandler::Function*>(function), target));
}

ErrorHandlerOwner& file_or_null_file(File* file) {
    return file ? *file : null_file();
}

} // namespace

void Comm_create_errhandler(MPI_Comm_errhandler_function* function, MPI_Errhandler& result) {
    create_handler(function, "comm_errhandler_fn", Target::communicator, result);
}

void Win_create_errhandler(MPI_Win_errhandler_function* function, MPI_Errhandler& result) {
    create_handler(function, "win_errhandler_fn", Target::window, result);
}

void Session_create_errhandler(MPI_Session_errhandler_function* function, MPI_Errhandler& result) {
    create_handler(function, "session_errhandler_fn", Target::session, result);
}

void File_create_errhandler(MPI_File_errhandler_function* function, MPI_Errhandler& result) {
    create_handler(function, "file_errhandler_fn", Target::file, result);
}

void Comm_set_errhandler(Communicator& comm, ErrorHandler& handler) {
    set_error_handler(comm, handler, Target::communicator);
}

void Win_set_errhandler(Window& window, ErrorHandler& handler) {
    set_error_handler(window, handler, Target::window);
}

void Session_set_errhandler(Session& session, ErrorHandler& handler) {
    set_error_handler(session, handler, Target::session);
}

void File_set_errhandler(File* file, ErrorHandler& handler) {
    set_error_handler(file_or_null_file(file), handler, Target::file);
}

void Comm_get_errhandler(const Communicator& comm, MPI_Errhandler& result) {
    store_handle(result, comm.error_handler);
}

void Win_get_errhandler(const Window& window, MPI_Errhandler& result) {
    store_handle(result, window.error_handler);
}

void Session_get_errhandler(const Session& session, MPI_Errhandler& result) {
    store_handle(result, session.error_handler);
}

void File_get_errhandler(File* file, MPI_Errhandler& result) {
    store_handle(result, file_or_null_file(file).error_handler);
}

void Comm_call_errhandler(Communicator& comm, int code) {
    call_error_handler("MPI_Comm_call_errhandler", comm, code);
}

void Win_call_errhandler(Window& window, int code) {
    call_error_handler("MPI_Win_call_errhandler", window, code);
}

void Session_call_errhandler(Session& session, int code) {
    call_error_handler("MPI_Session_call_errhandler", session, code);
}

void File_call_errhandler(File* file, int code) {
    call_error_handler("MPI_File_call_errhandler", file_or_null_file(file), code);
}

void Errhandler_free(MPI_Errhandler& handler) {
    resolve(handler, "errhandler");
    release_handle(handler);
}

void Error_class(int code, int& error_class) {
    error_class = class_of(code);
}

void Error_string(int code, char* string, int& length) {
    length = copy_string(string_of(code), string, MPI_MAX_ERROR_STRING, "string");
}

void Add_error_class(int& error_class) {
    error_class = add_error_class();
}

void Add_error_code(int error_class, int& code) {
    code = add_error_code(error_class);
}

void Add_error_string(int code, std::string_view string) {
    add_error_string(code, string);
}

void Remove_error_class(int error_class) {
    remove_error_class(error_class);
}

void Remove_error_code(int code) {
    remove_error_code(code);
}

void Remove_error_string(int code) {
    remove_error_string(code);
}

/// Runs without the lock, which a signal handler's own thread may be holding, unless it has a handle to look up.
[[noreturn]] int Abort(MPI_Comm handle, int code) {
    std::array<char, MPI_MAX_ERROR_STRING> message{};
    char* end = fmt::format_to(message.data(), "MPI_Abort was called with code {}", code);
    std::vector<ProcessName> processes;
    if (handle == MPI_COMM_WORLD) {
        fmt::format_to(end, " on MPI_COMM_WORLD");
    } else if (Lock::try_acquire_for(second)) {
        try {
            if (const Communicator* comm = find(handle)) {
                fmt::format_to(end, " on {:.{}}", comm->description(), MPI_MAX_OBJECT_NAME);
                processes = processes_of(*comm);
                ask_to_abort(processes, code, message.data());
            }
        } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the whole job will do.
        }
        Lock::release();
    }
    abort_job(code, message.data(), processes);
}

} // namespace cohort::api

#include "error.inc"
