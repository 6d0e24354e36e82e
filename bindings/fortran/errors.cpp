#include "errors.hpp"

#include "handles.hpp"

#include <map>
#include <mutex>

namespace cohort::fortran {

int error_code(int error_class, const std::string& message) {
    static std::mutex mutex;
    static std::map<std::string, int> codes; // A program that repeats a mistake uses up only one code.

    const std::scoped_lock lock(mutex);
    const auto [entry, is_new] = codes.try_emplace(message, error_class);
    if (is_new && PMPI_Add_error_code(error_class, &entry->second) == MPI_SUCCESS)
        PMPI_Add_error_string(entry->second, message.c_str());
    return entry->second;
}

void raise_on_comm(int handle, int code) {
    PMPI_Comm_call_errhandler(to_c<MPI_Comm>(handle), code);
}

void raise_on_file(int handle, int code) {
    PMPI_File_call_errhandler(to_c<MPI_File>(handle), code);
}

void raise_on_session(int handle, int code) {
    PMPI_Session_call_errhandler(to_c<MPI_Session>(handle), code);
}

void raise_on_win(int handle, int code) {
    PMPI_Win_call_errhandler(to_c<MPI_Win>(handle), code);
}

void take_part_without_data(int file, const std::function<void()>& access) {
    const auto handle = to_c<MPI_File>(file);
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    if (PMPI_File_get_errhandler(handle, &handler) != MPI_SUCCESS)
        return;
    PMPI_File_set_errhandler(handle, MPI_ERRORS_RETURN);
    access();
    PMPI_File_set_errhandler(handle, handler);
    PMPI_Errhandler_free(&handler);
}

} // namespace cohort::fortran
