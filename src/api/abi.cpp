/// What the standard ABI adds: queries about itself, what a Fortran binding registers, and handles as integers.
#include "api/entry.hpp"
#include "api/integer_handles.hpp"
#include "objects/info.hpp"

#include <cstring>
#include <map>

namespace cohort::api {
namespace {

struct Fortran {
    Ref<Info> info;
    std::map<int, std::pair<std::string, std::string>> booleans; ///< The bytes of true and false, by their size.
};

Fortran& fortran() {
    static Fortran& instance = *new Fortran; // Outlives the program's exit handlers.
    return instance;
}

void check_logical(int size, const void* logical_true, const void* logical_false) {
    if (size <= 0)
        fail(MPI_ERR_ARG, "logical_size is {}, but must be positive", size);
    if (!logical_true || !logical_false)
        reject_null(logical_true ? "logical_false" : "logical_true");
}

} // namespace

void Abi_get_version(int& major, int& minor) {
    major = MPI_ABI_VERSION;
    minor = MPI_ABI_SUBVERSION;
}

void Abi_get_info(MPI_Info& result) {
    const Ref<Info> info = make<Info>();
    info->set("mpi_aint_size", std::to_string(sizeof(MPI_Aint)));
    info->set("mpi_count_size", std::to_string(sizeof(MPI_Count)));
    info->set("mpi_offset_size", std::to_string(sizeof(MPI_Offset)));
    store_handle(result, info);
}

void Abi_set_fortran_info(const Info& info) {
    if (fortran().info)
        fail(MPI_ERR_ABI, "the properties of Fortran have been set already");
    fortran().info = make<Info>(info.entries);
}

void Abi_get_fortran_info(MPI_Info& result) {
    store_handle(result, fortran().info ? make<Info>(fortran().info->entries) : nullptr);
}

void Abi_set_fortran_booleans(int size, const void* logical_true, const void* logical_false) {
    check_logical(size, logical_true, logical_false);
    const auto bytes_of = [&](const void* value) { return std::string(static_cast<const char*>(value), size); };
    if (!fortran().booleans.try_emplace(size, bytes_of(logical_true), bytes_of(logical_false)).second)
        fail(MPI_ERR_ABI, "Fortran's logical values of {} bytes have been set already", size);
}

void Abi_get_fortran_booleans(int size, void* logical_true, void* logical_false, int& is_set) {
    check_logical(size, logical_true, logical_false);
    const auto found = fortran().booleans.find(size);
    is_set = found != fortran().booleans.end();
    if (is_set) {
        std::memcpy(logical_true, found->second.first.data(), size);
        std::memcpy(logical_false, found->second.second.data(), size);
    }
}

// clang-format off
int Comm_toint(MPI_Comm handle) { return integer_of(bits(handle)); }
int Errhandler_toint(MPI_Errhandler handle) { return integer_of(bits(handle)); }
int File_toint(MPI_File handle) { return integer_of(bits(handle)); }
int Group_toint(MPI_Group handle) { return integer_of(bits(handle)); }
int Info_toint(MPI_Info handle) { return integer_of(bits(handle)); }
int Message_toint(MPI_Message handle) { return integer_of(bits(handle)); }
int Op_toint(MPI_Op handle) { return integer_of(bits(handle)); }
int Request_toint(MPI_Request handle) { return integer_of(bits(handle)); }
int Session_toint(MPI_Session handle) { return integer_of(bits(handle)); }
int Type_toint(MPI_Datatype handle) { return integer_of(bits(handle)); }
int Win_toint(MPI_Win handle) { return integer_of(bits(handle)); }

MPI_Comm Comm_fromint(int number) { return from_bits<MPI_Comm>(handle_from(number)); }
MPI_Errhandler Errhandler_fromint(int number) { return from_bits<MPI_Errhandler>(handle_from(number)); }
MPI_File File_fromint(int number) { return from_bits<MPI_File>(handle_from(number)); }
MPI_Group Group_fromint(int number) { return from_bits<MPI_Group>(handle_from(number)); }
MPI_Info Info_fromint(int number) { return from_bits<MPI_Info>(handle_from(number)); }
MPI_Message Message_fromint(int number) { return from_bits<MPI_Message>(handle_from(number)); }
MPI_Op Op_fromint(int number) { return from_bits<MPI_Op>(handle_from(number)); }
MPI_Request Request_fromint(int number) { return from_bits<MPI_Request>(handle_from(number)); }
MPI_Session Session_fromint(int number) { return from_bits<MPI_Session>(handle_from(number)); }
MPI_Datatype Type_fromint(int number) { return from_bits<MPI_Datatype>(handle_from(number)); }
MPI_Win Win_fromint(int number) { return from_bits<MPI_Win>(handle_from(number)); }
// clang-format on

} // namespace cohort::api

#include "abi.inc"
