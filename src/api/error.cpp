/// Error handlers, error codes and MPI_Abort.
#include "api/entry.hpp"
#include "api/error_codes.hpp"
#include "comm/communicator.hpp"
#include "runtime/abort.hpp"

namespace cohort::api {

void Comm_set_errhandler(Communicator& comm, ErrorHandler& handler) {
    comm.error_handler = &handler;
}

void Comm_get_errhandler(const Communicator& comm, MPI_Errhandler& result) {
    give(result, comm.error_handler);
}

void Errhandler_free(MPI_Errhandler& handler) {
    resolve(handler, "errhandler");
    take_back(handler);
}

void Error_class(int code, int& error_class) {
    error_class = class_of(code);
}

void Error_string(int code, char* string, int& length) {
    length = copy_string(string_of(code), string, MPI_MAX_ERROR_STRING, "string");
}

void Abort(MPI_Comm handle, int code) {
    const Communicator* comm = find(handle);
    abort_job(code, fmt::format("MPI_Abort was called with code {}{}", code, comm ? " on " + comm->description() : ""));
}

} // namespace cohort::api

#include "error.inc"
