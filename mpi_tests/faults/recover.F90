! Rank 1 of 3 fails, and the others go on, through any of the three Fortran interfaces.
program recover
#if defined(WITH_F08)
    use mpi_f08
    use mpi_f08_ext
    implicit none
    type(MPI_Comm) :: rest, again
    type(MPI_Request) :: request
    type(MPI_Group) :: failed
#else
#if defined(WITH_MODULE)
    use mpi
    use mpi_ext
    implicit none
#else
    implicit none
    include 'mpif.h'
    include 'mpif-ext.h'
#endif
    integer :: rest, again, request, failed
#endif
    integer :: rank, code, error_class, count, error
    integer, volatile :: flag
    logical :: is_revoked

    call MPI_Init(error)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    if (rank == 1) call MPI_Abort(MPI_COMM_SELF, 9, error)

    flag = 1
    call MPIX_Comm_agree(MPI_COMM_WORLD, flag, code)
    call MPI_Error_class(code, error_class, error)
    if (error_class /= MPIX_ERR_PROC_FAILED) print '(a)', 'the agreement has missed the failure'
    call MPIX_Comm_get_failed(MPI_COMM_WORLD, failed, error)
    call MPI_Group_free(failed, error)
    call MPIX_Comm_ack_failed(MPI_COMM_WORLD, 3, count, error)
    call MPIX_Comm_revoke(MPI_COMM_WORLD, error)
    call MPIX_Comm_is_revoked(MPI_COMM_WORLD, is_revoked, error)
    if (count /= 1 .or. .not. is_revoked) print '(a)', 'it is not acknowledged, or not revoked'

    call MPIX_Comm_shrink(MPI_COMM_WORLD, rest, error)
#if defined(WITHOUT_ISHRINK)
    call MPI_Comm_idup(rest, again, request, error)
#else
    call MPIX_Comm_ishrink(rest, again, request, error)
#endif
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    flag = ishft(6, -rank / 2)
    call MPIX_Comm_iagree(again, flag, request, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    call MPI_Comm_size(again, count, error)
    print '(i0, a, i0)', count, ' agree on ', flag
    call MPI_Comm_free(again, error)
    call MPI_Comm_free(rest, error)
    call MPI_Finalize(error)
end program
