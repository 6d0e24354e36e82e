#include "adapters.hpp"

#include "copies.hpp"

#include <algorithm>
#include <mutex>

// In compiler.f90.
extern "C" void cohort_describe_compiler();

namespace cohort::fortran {
namespace {

int after_initializing(int code) {
    static std::once_flag described;
    if (code == MPI_SUCCESS)
        std::call_once(described, cohort_describe_compiler);
    return code;
}

/// C's buffer size for `length` characters. Zero, which queries the length, and invalid negative values are kept.
int with_terminator(int length, const OutputString& string) {
    return length > 0 ? std::min(length, string.longest()) + 1 : length;
}

template <auto complete_some>
int counting_from_one(int count, MPI_Request* requests, int* outcount, int* indices, MPI_Status* statuses) {
    *outcount = MPI_UNDEFINED;
    const int code = complete_some(count, requests, outcount, indices, statuses);
    for (int i = 0; i < *outcount; ++i)
        ++indices[i];
    return code;
}

void prepare_to_start(MPI_Request request) {
    if (const auto copies = PendingCopies::find(request))
        copies->start();
}

} // namespace

int Init(int* argc, char*** argv) {
    return after_initializing(PMPI_Init(argc, argv));
}

int Init_thread(int* argc, char*** argv, int required, int* provided) {
    return after_initializing(PMPI_Init_thread(argc, argv, required, provided));
}

int Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session* session) {
    return after_initializing(PMPI_Session_init(info, errhandler, session));
}

int Info_get(MPI_Info info, const char* key, int valuelen, OutputString&& value, int* flag) {
    return PMPI_Info_get(info, key, std::min(valuelen, value.longest()), value, flag);
}

int Info_get_string(MPI_Info info, const char* key, int* buflen, OutputString&& value, int* flag) {
    int size = with_terminator(*buflen, value);
    const int code = PMPI_Info_get_string(info, key, &size, value, flag);
    if (code == MPI_SUCCESS && *flag)
        *buflen = size - 1;
    return code;
}

int Session_get_nth_pset(MPI_Session session, MPI_Info info, int n, int* pset_len, OutputString&& pset_name) {
    int size = with_terminator(*pset_len, pset_name);
    const int code = PMPI_Session_get_nth_pset(session, info, n, &size, pset_name);
    if (code == MPI_SUCCESS)
        *pset_len = size - 1;
    return code;
}

int Request_get_status_some(int count, MPI_Request* requests, int* outcount, int* indices, MPI_Status* statuses) {
    return counting_from_one<PMPI_Request_get_status_some>(count, requests, outcount, indices, statuses);
}

int Testsome(int count, MPI_Request* requests, int* outcount, int* indices, MPI_Status* statuses) {
    return counting_from_one<PMPI_Testsome>(count, requests, outcount, indices, statuses);
}

int Waitsome(int count, MPI_Request* requests, int* outcount, int* indices, MPI_Status* statuses) {
    return counting_from_one<PMPI_Waitsome>(count, requests, outcount, indices, statuses);
}

int Start(MPI_Request* request) {
    prepare_to_start(*request);
    return PMPI_Start(request);
}

int Startall(int count, MPI_Request* requests) {
    std::for_each_n(requests, std::max(count, 0), prepare_to_start);
    return PMPI_Startall(count, requests);
}

int Request_free(MPI_Request* request) {
    if (const auto copies = PendingCopies::find(*request))
        copies->abandon();
    return PMPI_Request_free(request);
}

int File_close(MPI_File* file) {
    const std::vector<Copy> unended = take_split_copies(*file); // Closing waits for the access that uses them.
    return PMPI_File_close(file);
}

} // namespace cohort::fortran
