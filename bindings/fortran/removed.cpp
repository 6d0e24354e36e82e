/// The procedures that MPI 3 removed, for mpif.h and the mpi module. Their addresses and displacements are default
/// integers.
#include "adapters.hpp"
#include "errors.hpp"
#include "handles.hpp"

#include <algorithm>

/// Opens the definition of a procedure. GNU ld and gold print the section's text when they link a call of it.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define REMOVED(name, replacement, parameters)                                                                         \
    asm(".section .gnu.warning." #name "_\n"                                                                           \
        ".string \"" #name " was removed in MPI 3; use " replacement "\"\n.previous");                                 \
    void p##name##_ parameters;                                                                                        \
    decltype(p##name##_) name##_ __attribute__((weak, alias("p" #name "_")));                                          \
    void p##name##_ parameters
// NOLINTEND(bugprone-macro-parentheses)

namespace cohort::fortran {
namespace {

using NewType = Handles<MPI_Datatype>;

std::vector<MPI_Aint> widened(const int* values, int count) {
    return {values, values + std::max(count, 0)};
}

int store_narrow(int code, MPI_Aint value, int* result) {
    *result = static_cast<int>(value);
    if (code != MPI_SUCCESS || *result == value)
        return code;
    code = error_code(MPI_ERR_ARG, "a bound or an extent does not fit a default integer; use MPI_Type_get_extent");
    PMPI_Comm_call_errhandler(MPI_COMM_SELF, code);
    return code;
}

struct Bounds {
    explicit Bounds(int type) : code(PMPI_Type_get_extent(to_c<MPI_Datatype>(type), &lower, &extent)) {}

    MPI_Aint lower = 0;
    MPI_Aint extent = 0;
    int code;
};

} // namespace

extern "C" {

/// Only the low bits fit, but the difference between two nearby addresses is right, and that is what programs use.
REMOVED(mpi_address, "MPI_Get_address", (void* location, int* address, int* ierror)) {
    MPI_Aint whole = 0;
    *ierror = PMPI_Get_address(c_buffer(location), &whole);
    *address = static_cast<int>(whole);
}

REMOVED(mpi_errhandler_create, "MPI_Comm_create_errhandler", (Procedure handler, int* result, int* ierror)) {
    *ierror = Comm_create_errhandler(handler, Handles<MPI_Errhandler>(result, 1, Intent::out).get());
}

REMOVED(mpi_errhandler_get, "MPI_Comm_get_errhandler", (const int* comm, int* result, int* ierror)) {
    *ierror = PMPI_Comm_get_errhandler(to_c<MPI_Comm>(*comm), Handles<MPI_Errhandler>(result, 1, Intent::out).get());
}

REMOVED(mpi_errhandler_set, "MPI_Comm_set_errhandler", (const int* comm, const int* handler, int* ierror)) {
    *ierror = PMPI_Comm_set_errhandler(to_c<MPI_Comm>(*comm), to_c<MPI_Errhandler>(*handler));
}

REMOVED(mpi_type_extent, "MPI_Type_get_extent", (const int* type, int* extent, int* ierror)) {
    const Bounds bounds(*type);
    *ierror = store_narrow(bounds.code, bounds.extent, extent);
}

REMOVED(mpi_type_lb, "MPI_Type_get_extent", (const int* type, int* lower_bound, int* ierror)) {
    const Bounds bounds(*type);
    *ierror = store_narrow(bounds.code, bounds.lower, lower_bound);
}

REMOVED(mpi_type_ub, "MPI_Type_get_extent", (const int* type, int* upper_bound, int* ierror)) {
    const Bounds bounds(*type);
    *ierror = store_narrow(bounds.code, bounds.lower + bounds.extent, upper_bound);
}

REMOVED(mpi_type_hindexed, "MPI_Type_create_hindexed",
        (const int* count, const int* lengths, const int* places, const int* old, int* result, int* ierror)) {
    *ierror = PMPI_Type_create_hindexed(*count, lengths, widened(places, *count).data(), to_c<MPI_Datatype>(*old),
                                        NewType(result, 1, Intent::out).get());
}

REMOVED(mpi_type_hvector, "MPI_Type_create_hvector",
        (const int* count, const int* length, const int* stride, const int* old, int* result, int* ierror)) {
    *ierror = PMPI_Type_create_hvector(*count, *length, *stride, to_c<MPI_Datatype>(*old),
                                       NewType(result, 1, Intent::out).get());
}

REMOVED(mpi_type_struct, "MPI_Type_create_struct",
        (const int* count, const int* lengths, const int* places, int* types, int* result, int* ierror)) {
    *ierror = PMPI_Type_create_struct(*count, lengths, widened(places, *count).data(),
                                      Handles<MPI_Datatype>(types, *count, Intent::in).get(),
                                      NewType(result, 1, Intent::out).get());
}

} // extern "C"
} // namespace cohort::fortran
