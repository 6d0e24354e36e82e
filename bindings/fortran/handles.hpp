/// Converts handles between Fortran, where each is an integer or a type that holds one, and C.
#pragma once

#include <mpi.h>

#include <array>
#include <memory>
#include <vector>

namespace cohort::fortran {

template <typename Handle, Handle (*from_integer)(int), int (*to_integer)(Handle)>
struct Converter {
    static Handle to_c(int handle) { return from_integer(handle); }
    static int to_fortran(Handle handle) { return to_integer(handle); }
};

template <typename Handle>
struct Traits;
// clang-format off
template <> struct Traits<MPI_Comm> : Converter<MPI_Comm, PMPI_Comm_fromint, PMPI_Comm_toint> {};
template <> struct Traits<MPI_Datatype> : Converter<MPI_Datatype, PMPI_Type_fromint, PMPI_Type_toint> {};
template <> struct Traits<MPI_Errhandler>
    : Converter<MPI_Errhandler, PMPI_Errhandler_fromint, PMPI_Errhandler_toint> {};
template <> struct Traits<MPI_File> : Converter<MPI_File, PMPI_File_fromint, PMPI_File_toint> {};
template <> struct Traits<MPI_Group> : Converter<MPI_Group, PMPI_Group_fromint, PMPI_Group_toint> {};
template <> struct Traits<MPI_Info> : Converter<MPI_Info, PMPI_Info_fromint, PMPI_Info_toint> {};
template <> struct Traits<MPI_Message> : Converter<MPI_Message, PMPI_Message_fromint, PMPI_Message_toint> {};
template <> struct Traits<MPI_Op> : Converter<MPI_Op, PMPI_Op_fromint, PMPI_Op_toint> {};
template <> struct Traits<MPI_Request> : Converter<MPI_Request, PMPI_Request_fromint, PMPI_Request_toint> {};
template <> struct Traits<MPI_Session> : Converter<MPI_Session, PMPI_Session_fromint, PMPI_Session_toint> {};
template <> struct Traits<MPI_Win> : Converter<MPI_Win, PMPI_Win_fromint, PMPI_Win_toint> {};
// clang-format on

template <typename Handle>
Handle to_c(int handle) {
    return Traits<Handle>::to_c(handle);
}

template <typename Handle>
int to_fortran(Handle handle) {
    return Traits<Handle>::to_fortran(handle);
}

enum class Intent { in, out, inout };

/// The C equivalents of the program's handles, during one call. Those that the call stores are converted back.
template <typename Handle>
class Handles {
public:
    Handles(int* variables, MPI_Count count, Intent intent);
    Handles(const Handles&) = delete;
    ~Handles();

    Handle* get() const { return handles_; }
    std::size_t size() const { return count_; }

private:
    int* variables_;
    std::size_t count_;
    Intent intent_;
    std::array<Handle, 16> inline_storage_; ///< Avoids an allocation in most calls.
    std::vector<Handle> heap_storage_;
    Handle* handles_;
};

class PendingCopies;

/// Handles of requests that a call may complete. If one works on the copy of an array section, the destructor copies
/// the result out to the section.
class Requests {
public:
    Requests(int* variables, int count, Intent intent);
    Requests(const Requests&) = delete;
    ~Requests();

    MPI_Request* get() const { return handles_.get(); }

private:
    Handles<MPI_Request> handles_;
    std::vector<std::shared_ptr<PendingCopies>> copies_; ///< One for each handle, or none at all.
};

/// The file of a call that ends a split collective. The destructor does for it what that of Requests does.
class EndingSplit {
public:
    explicit EndingSplit(MPI_File file) : file_(file) {}
    EndingSplit(const EndingSplit&) = delete;
    ~EndingSplit();

    MPI_File get() const { return file_; }

private:
    MPI_File file_;
};

} // namespace cohort::fortran
