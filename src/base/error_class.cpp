#include "base/error_class.hpp"

#include <mpi-ext.h>

#include <array>

namespace cohort {
namespace {

constexpr std::array classes{
    ErrorClass{"MPI_SUCCESS", "no error"},
    ErrorClass{"MPI_ERR_BUFFER", "invalid buffer pointer"},
    ErrorClass{"MPI_ERR_COUNT", "invalid count argument"},
    ErrorClass{"MPI_ERR_TYPE", "invalid datatype argument"},
    ErrorClass{"MPI_ERR_TAG", "invalid tag argument"},
    ErrorClass{"MPI_ERR_COMM", "invalid communicator"},
    ErrorClass{"MPI_ERR_RANK", "invalid rank"},
    ErrorClass{"MPI_ERR_REQUEST", "invalid request"},
    ErrorClass{"MPI_ERR_ROOT", "invalid root"},
    ErrorClass{"MPI_ERR_GROUP", "invalid group"},
    ErrorClass{"MPI_ERR_OP", "invalid operation"},
    ErrorClass{"MPI_ERR_TOPOLOGY", "invalid topology"},
    ErrorClass{"MPI_ERR_DIMS", "invalid dimension argument"},
    ErrorClass{"MPI_ERR_ARG", "invalid argument"},
    ErrorClass{"MPI_ERR_UNKNOWN", "unknown error"},
    ErrorClass{"MPI_ERR_TRUNCATE", "message truncated on receive"},
    ErrorClass{"MPI_ERR_OTHER", "error that fits no other class"},
    ErrorClass{"MPI_ERR_INTERN", "internal error"},
    ErrorClass{"MPI_ERR_PENDING", "request is still pending"},
    ErrorClass{"MPI_ERR_IN_STATUS", "error code is in the status"},
    ErrorClass{"MPI_ERR_ACCESS", "permission denied"},
    ErrorClass{"MPI_ERR_AMODE", "invalid file access mode"},
    ErrorClass{"MPI_ERR_ASSERT", "invalid assertion argument"},
    ErrorClass{"MPI_ERR_BAD_FILE", "invalid file name"},
    ErrorClass{"MPI_ERR_BASE", "invalid base address"},
    ErrorClass{"MPI_ERR_CONVERSION", "data conversion failed"},
    ErrorClass{"MPI_ERR_DISP", "invalid displacement argument"},
    ErrorClass{"MPI_ERR_DUP_DATAREP", "data representation is already defined"},
    ErrorClass{"MPI_ERR_FILE_EXISTS", "file exists"},
    ErrorClass{"MPI_ERR_FILE_IN_USE", "file is in use"},
    ErrorClass{"MPI_ERR_FILE", "invalid file handle"},
    ErrorClass{"MPI_ERR_INFO_KEY", "invalid info key"},
    ErrorClass{"MPI_ERR_INFO_NOKEY", "info key is not defined"},
    ErrorClass{"MPI_ERR_INFO_VALUE", "invalid info value"},
    ErrorClass{"MPI_ERR_INFO", "invalid info argument"},
    ErrorClass{"MPI_ERR_IO", "input or output error"},
    ErrorClass{"MPI_ERR_KEYVAL", "invalid attribute key"},
    ErrorClass{"MPI_ERR_LOCKTYPE", "invalid lock type"},
    ErrorClass{"MPI_ERR_NAME", "invalid service name"},
    ErrorClass{"MPI_ERR_NO_MEM", "out of memory"},
    ErrorClass{"MPI_ERR_NOT_SAME", "arguments differ between processes"},
    ErrorClass{"MPI_ERR_NO_SPACE", "no space left"},
    ErrorClass{"MPI_ERR_NO_SUCH_FILE", "file does not exist"},
    ErrorClass{"MPI_ERR_PORT", "invalid port name"},
    ErrorClass{"MPI_ERR_QUOTA", "quota exceeded"},
    ErrorClass{"MPI_ERR_READ_ONLY", "file is read-only"},
    ErrorClass{"MPI_ERR_RMA_ATTACH", "memory cannot be attached"},
    ErrorClass{"MPI_ERR_RMA_CONFLICT", "conflicting accesses to a window"},
    ErrorClass{"MPI_ERR_RMA_RANGE", "target memory is outside the window"},
    ErrorClass{"MPI_ERR_RMA_SHARED", "memory cannot be shared"},
    ErrorClass{"MPI_ERR_RMA_SYNC", "wrong synchronization of one-sided calls"},
    ErrorClass{"MPI_ERR_SERVICE", "invalid service"},
    ErrorClass{"MPI_ERR_SIZE", "invalid size argument"},
    ErrorClass{"MPI_ERR_SPAWN", "processes cannot be spawned"},
    ErrorClass{"MPI_ERR_UNSUPPORTED_DATAREP", "unsupported data representation"},
    ErrorClass{"MPI_ERR_UNSUPPORTED_OPERATION", "unsupported operation"},
    ErrorClass{"MPI_ERR_WIN", "invalid window"},
    ErrorClass{"MPI_ERR_RMA_FLAVOR", "window has the wrong flavor"},
    ErrorClass{"MPI_ERR_PROC_ABORTED", "a peer process has aborted"},
    ErrorClass{"MPI_ERR_VALUE_TOO_LARGE", "value is too large to store"},
    ErrorClass{"MPI_ERR_SESSION", "invalid session"},
    ErrorClass{"MPI_ERR_ERRHANDLER", "invalid error handler"},
    ErrorClass{"MPI_ERR_ABI", "error in the use of the ABI"},
};
static_assert(classes.size() == MPI_ERR_ABI + 1 && classes[MPI_ERR_NO_MEM].name == "MPI_ERR_NO_MEM");

constexpr std::array fault_classes{
    ErrorClass{"MPIX_ERR_PROC_FAILED", "a process has failed"},
    ErrorClass{"MPIX_ERR_PROC_FAILED_PENDING", "a possible sender has failed, and the receive is still pending"},
    ErrorClass{"MPIX_ERR_REVOKED", "the communicator has been revoked"},
};
static_assert(fault_classes.size() == MPIX_ERR_REVOKED - MPIX_ERR_PROC_FAILED + 1);

} // namespace

const ErrorClass* find_error_class(int error_class) {
    if (error_class >= MPIX_ERR_PROC_FAILED && error_class <= MPIX_ERR_REVOKED)
        return &fault_classes[error_class - MPIX_ERR_PROC_FAILED];
    return error_class >= 0 && error_class < std::ssize(classes) ? &classes[error_class] : nullptr;
}

} // namespace cohort
