/// The functions that both other MPIs export and the standard ABI does not.
#include "adapters.hpp"
#include "arguments.hpp"

#include <cstring>

namespace cohort::foreign {
namespace {

using Comm = Foreign<MPI_Comm>;
using Type = Foreign<MPI_Datatype>;
using Errhandler = Foreign<MPI_Errhandler>;
using NewType = OneHandle<MPI_Datatype, Intent::out>;
using NewErrhandler = OneHandle<MPI_Errhandler, Intent::out>;

constexpr auto code = foreign_number<error_classes>;

/// A status is laid out alike in all languages.
int copy_status(const void* from, void* to) {
    std::memcpy(to, from, sizeof(Status));
    return MPI_SUCCESS;
}

} // namespace

// clang-format off
FOREIGN(int, Status_c2f, (const void* from, void* to)) { return copy_status(from, to); }
FOREIGN(int, Status_f2c, (const void* from, void* to)) { return copy_status(from, to); }
FOREIGN(int, Status_c2f08, (const void* from, void* to)) { return copy_status(from, to); }
FOREIGN(int, Status_f082c, (const void* from, void* to)) { return copy_status(from, to); }
FOREIGN(int, Status_f2f08, (const void* from, void* to)) { return copy_status(from, to); }
FOREIGN(int, Status_f082f, (const void* from, void* to)) { return copy_status(from, to); }

// Programs ask these before they pass a GPU's memory.
extern "C" EXPORTED int MPIX_Query_cuda_support() { return 0; }
extern "C" EXPORTED int MPIX_Query_hip_support() { return 0; }
extern "C" EXPORTED int MPIX_Query_rocm_support() { return 0; }
extern "C" EXPORTED int MPIX_Query_ze_support() { return 0; }
// clang-format on

extern "C" EXPORTED int MPIX_GPU_query_support(int /*kind*/, int* is_supported) {
    *is_supported = 0;
    return MPI_SUCCESS;
}

// What MPI 3 removed.

FOREIGN(int, Address, (const void* location, MPI_Aint* address)) {
    return code(core.Get_address(location, address));
}

FOREIGN(int, Errhandler_create, (Procedure handler, Errhandler* result)) {
    return code(Comm_create_errhandler(handler, NewErrhandler(result).get()));
}

FOREIGN(int, Errhandler_get, (Comm comm, Errhandler* result)) {
    return code(core.Comm_get_errhandler(to_standard<MPI_Comm>(comm), NewErrhandler(result).get()));
}

FOREIGN(int, Errhandler_set, (Comm comm, Errhandler handler)) {
    return code(core.Comm_set_errhandler(to_standard<MPI_Comm>(comm), to_standard<MPI_Errhandler>(handler)));
}

FOREIGN(int, Type_extent, (Type type, MPI_Aint* extent)) {
    MPI_Aint lower_bound = 0;
    return code(core.Type_get_extent(to_standard<MPI_Datatype>(type), &lower_bound, extent));
}

FOREIGN(int, Type_lb, (Type type, MPI_Aint* lower_bound)) {
    MPI_Aint extent = 0;
    return code(core.Type_get_extent(to_standard<MPI_Datatype>(type), lower_bound, &extent));
}

FOREIGN(int, Type_ub, (Type type, MPI_Aint* upper_bound)) {
    MPI_Aint lower_bound = 0;
    const int result = core.Type_get_extent(to_standard<MPI_Datatype>(type), &lower_bound, upper_bound);
    if (result == MPI_SUCCESS)
        *upper_bound += lower_bound;
    return code(result);
}

FOREIGN(int, Type_hindexed, (int count, const int* lengths, const MPI_Aint* places, Type old, Type* result)) {
    return code(
        core.Type_create_hindexed(count, lengths, places, to_standard<MPI_Datatype>(old), NewType(result).get()));
}

FOREIGN(int, Type_hvector, (int count, int length, MPI_Aint stride, Type old, Type* result)) {
    return code(core.Type_create_hvector(count, length, stride, to_standard<MPI_Datatype>(old), NewType(result).get()));
}

FOREIGN(int, Type_struct, (int count, const int* lengths, const MPI_Aint* places, const Type* types, Type* result)) {
    return code(core.Type_create_struct(count, lengths, places, Handles<MPI_Datatype, Intent::in>(types, count).get(),
                                        NewType(result).get()));
}

} // namespace cohort::foreign
