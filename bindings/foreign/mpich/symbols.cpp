/// What else a program for MPICH finds in its libraries.
#include "abi.hpp"

using cohort::foreign::Handle;

// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage)
extern "C" {

// The common blocks of mpif.h. sentinels.hpp says what lies where.
#define COMMON_BLOCK EXPORTED __attribute__((section(".data"), aligned(64)))
COMMON_BLOCK int mpipriv1_[7];
COMMON_BLOCK int mpipriv2_[6];
COMMON_BLOCK char mpiprivc_[2];
COMMON_BLOCK int mpifcmb5_[1];
COMMON_BLOCK int mpifcmb9_[1];
COMMON_BLOCK int mpifcmba_[1];

// Constants that are variables. Their names are macros here.
EXPORTED const void* fortran_status_ignore asm("MPI_F_STATUS_IGNORE") = &mpipriv1_[2];
EXPORTED const void* fortran_statuses_ignore asm("MPI_F_STATUSES_IGNORE") = &mpipriv2_[0];
EXPORTED const void* f08_status_ignore asm("MPI_F08_STATUS_IGNORE") = &mpipriv1_[2];
EXPORTED const void* f08_statuses_ignore asm("MPI_F08_STATUSES_IGNORE") = &mpipriv2_[0];
EXPORTED const void* unweighted asm("MPI_UNWEIGHTED") = MPI_UNWEIGHTED;
EXPORTED const void* weights_empty asm("MPI_WEIGHTS_EMPTY") = MPI_WEIGHTS_EMPTY;
EXPORTED const void* all_pvar_handles asm("MPI_T_PVAR_ALL_HANDLES") = MPI_T_PVAR_ALL_HANDLES;

/// MPI_COMM_DUP_FN and its like.
EXPORTED int MPIR_Dup_fn(Handle /*object*/, int /*keyval*/, void* /*state*/, void* value, void** copy, int* flag) {
    *copy = value;
    *flag = 1;
    return MPI_SUCCESS;
}

// MPI_Sizeof of the module mpi, for scalars and for arrays.
#define SIZEOF(type, bytes)                                                                                            \
    EXPORTED void __mpi_sizeofs_MOD_mpi_sizeof_##type(const void*, int* size, int* ierror) {                           \
        *size = (bytes);                                                                                               \
        *ierror = MPI_SUCCESS;                                                                                         \
    }
#define SIZEOFS(type, bytes) SIZEOF(type, bytes) SIZEOF(type##v, bytes)
// clang-format off
SIZEOFS(ch1, 1) SIZEOFS(l4, 4) SIZEOFS(i1, 1) SIZEOFS(i2, 2) SIZEOFS(i4, 4) SIZEOFS(i8, 8)
SIZEOFS(r4, 4) SIZEOFS(r8, 8) SIZEOFS(cx8, 8) SIZEOFS(cx16, 16)
// The names before MPICH 4.2.
SIZEOFS(ch, 1) SIZEOFS(l, 4) SIZEOFS(i, 4) SIZEOFS(r, 4) SIZEOFS(d, 8) SIZEOFS(cx, 8)
} // extern "C"
// clang-format on
// NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage)
