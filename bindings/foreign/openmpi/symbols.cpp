/// What else a program for Open MPI finds in its libraries.
#include "abi.hpp"
#include "library.hpp"

using cohort::foreign::Handle;

// NOLINTBEGIN(bugprone-macro-parentheses, misc-use-internal-linkage)
extern "C" {

// The common blocks of mpif.h.
#define COMMON_BLOCK EXPORTED __attribute__((section(".data"), aligned(64)))
COMMON_BLOCK int mpi_fortran_bottom_[1];
COMMON_BLOCK int mpi_fortran_in_place_[1];
COMMON_BLOCK int mpi_fortran_errcodes_ignore_[1];
COMMON_BLOCK int mpi_fortran_status_ignore_[6];
COMMON_BLOCK int mpi_fortran_statuses_ignore_[6];
COMMON_BLOCK int mpi_fortran_unweighted_[1];
COMMON_BLOCK int mpi_fortran_weights_empty_[1];
COMMON_BLOCK char mpi_fortran_argv_null_[1];
COMMON_BLOCK char mpi_fortran_argvs_null_[1];

// Constants that are variables. Their names are macros here.
EXPORTED const void* fortran_status_ignore asm("MPI_F_STATUS_IGNORE") = mpi_fortran_status_ignore_;
EXPORTED const void* fortran_statuses_ignore asm("MPI_F_STATUSES_IGNORE") = mpi_fortran_statuses_ignore_;
EXPORTED const void* f08_status_ignore asm("MPI_F08_STATUS_IGNORE") = mpi_fortran_status_ignore_;
EXPORTED const void* f08_statuses_ignore asm("MPI_F08_STATUSES_IGNORE") = mpi_fortran_statuses_ignore_;

#define ATTRIBUTE_CALLBACKS(prefix)                                                                                    \
    EXPORTED int prefix##_NULL_COPY_FN(Handle, int, void*, void*, void**, int* flag) {                                 \
        *flag = 0;                                                                                                     \
        return MPI_SUCCESS;                                                                                            \
    }                                                                                                                  \
    EXPORTED int prefix##_DUP_FN(Handle, int, void*, void* value, void** copy, int* flag) {                            \
        *copy = value;                                                                                                 \
        *flag = 1;                                                                                                     \
        return MPI_SUCCESS;                                                                                            \
    }                                                                                                                  \
    EXPORTED int prefix##_NULL_DELETE_FN(Handle, int, void*, void*) {                                                  \
        return MPI_SUCCESS;                                                                                            \
    }
ATTRIBUTE_CALLBACKS(OMPI_C_MPI)
ATTRIBUTE_CALLBACKS(OMPI_C_MPI_COMM)
ATTRIBUTE_CALLBACKS(OMPI_C_MPI_TYPE)
ATTRIBUTE_CALLBACKS(OMPI_C_MPI_WIN)

// Before version 5, mpi.h makes every C++ program refer to these parts of the MPI:: classes, whether it uses them or
// not.
#define CXX_BINDING(symbol)                                                                                            \
    EXPORTED void symbol() {                                                                                           \
        cohort::foreign::refuse_binding("MPI:: classes");                                                              \
    }
// NOLINTBEGIN(bugprone-reserved-identifier)
CXX_BINDING(_ZN3MPI3Win4FreeEv)
CXX_BINDING(_ZN3MPI4CommC2Ev)
CXX_BINDING(_ZN3MPI8Datatype4FreeEv)
// NOLINTEND(bugprone-reserved-identifier)
CXX_BINDING(ompi_mpi_cxx_op_intercept)
CXX_BINDING(ompi_op_set_cxx_callback)

// MPI_Sizeof of the module mpi, for each type and rank.
#define SIZEOF(type, rank, bytes)                                                                                      \
    EXPORTED void mpi_sizeof_##type##_##rank##_(const void*, int* size, int* ierror) {                                 \
        *size = bytes;                                                                                                 \
        *ierror = MPI_SUCCESS;                                                                                         \
    }
// clang-format off
#define SIZEOFS(type, bytes)                                                                                           \
    SIZEOF(type, scalar, bytes) SIZEOF(type, r1, bytes) SIZEOF(type, r2, bytes) SIZEOF(type, r3, bytes)                \
    SIZEOF(type, r4, bytes) SIZEOF(type, r5, bytes) SIZEOF(type, r6, bytes) SIZEOF(type, r7, bytes)
SIZEOFS(character, 1) SIZEOFS(logical, 4) SIZEOFS(int8, 1) SIZEOFS(int16, 2) SIZEOFS(int32, 4) SIZEOFS(int64, 8)
SIZEOFS(real32, 4) SIZEOFS(real64, 8) SIZEOFS(real128, 16) SIZEOFS(complex32, 8) SIZEOFS(complex64, 16)
} // extern "C"
// clang-format on
// NOLINTEND(bugprone-macro-parentheses, misc-use-internal-linkage)
