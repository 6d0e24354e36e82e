! A plug-in that passes every special constant, in the binding that a macro chooses. It stops if one is not recognised.
subroutine use_constants() bind(C)
#if defined(F08)
    use mpi_f08
    use, intrinsic :: iso_c_binding
    implicit none
    type(MPI_Comm) :: graph, children
    type(MPI_Datatype) :: absolute
    type(MPI_Request) :: requests(1)
    type(c_ptr) :: detached
#else
#if defined(MODULE)
    use mpi
    implicit none
#else
    implicit none
    include "mpif.h"
#endif
    integer :: graph, children, absolute, requests(1), detached
#endif
    integer, volatile :: value
    integer :: ranks, none(1), sources, destinations, size, ierror
    integer(MPI_ADDRESS_KIND) :: address(1)
    logical :: weighted

    call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
    value = 1
    call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
    if (value /= ranks) error stop "MPI_IN_PLACE"

    call MPI_Get_address(MPI_BOTTOM, address(1), ierror)
    if (address(1) /= 0) error stop "the address of MPI_BOTTOM"
    call MPI_Get_address(value, address(1), ierror)
    call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, ierror)
    call MPI_Type_commit(absolute, ierror)
    call MPI_Irecv(MPI_BOTTOM, 1, absolute, 0, 5, MPI_COMM_SELF, requests(1), ierror)
    call MPI_Send(77, 1, MPI_INTEGER, 0, 5, MPI_COMM_SELF, ierror)
    call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, ierror)
    call MPI_Type_free(absolute, ierror)
    if (value /= 77) error stop "MPI_BOTTOM"
    if (any(transfer(MPI_STATUSES_IGNORE, [0]) /= 0)) error stop "MPI_STATUSES_IGNORE"

    call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0, ierror)
    call MPI_Bsend(ranks, 1, MPI_INTEGER, 0, 5, MPI_COMM_SELF, ierror)
    call MPI_Recv(value, 1, MPI_INTEGER, 0, 5, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierror)
    if (any(transfer(MPI_STATUS_IGNORE, [0]) /= 0)) error stop "MPI_STATUS_IGNORE"
    call MPI_Buffer_detach(detached, size, ierror)
#if defined(F08)
    if (.not. c_associated(detached, c_loc(MPI_BUFFER_AUTOMATIC))) error stop "MPI_BUFFER_AUTOMATIC"
#endif

    none = 0
    call MPI_Dist_graph_create_adjacent(MPI_COMM_SELF, 1, none, MPI_UNWEIGHTED, 1, none, MPI_UNWEIGHTED, &
                                        MPI_INFO_NULL, .false., graph, ierror)
    call MPI_Dist_graph_neighbors_count(graph, sources, destinations, weighted, ierror)
    if (weighted) error stop "MPI_UNWEIGHTED"
    call MPI_Comm_free(graph, ierror)

    ! Taken for an array, it would be a valid weight.
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN, ierror)
    call MPI_Dist_graph_create_adjacent(MPI_COMM_SELF, 1, none, MPI_WEIGHTS_EMPTY, 1, none, MPI_WEIGHTS_EMPTY, &
                                        MPI_INFO_NULL, .false., graph, ierror)
    if (ierror == MPI_SUCCESS) error stop "MPI_WEIGHTS_EMPTY"

    ! These fail, and so have codes to store. Taken for arrays, the null arguments would have no blank entry to end at.
    call MPI_Comm_spawn("/missing", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, children, &
                        MPI_ERRCODES_IGNORE, ierror)
    call MPI_Comm_spawn_multiple(1, ["/missing"], MPI_ARGVS_NULL, [1], [MPI_INFO_NULL], 0, MPI_COMM_SELF, children, &
                                 MPI_ERRCODES_IGNORE, ierror)
    if (ierror == MPI_SUCCESS .or. MPI_ERRCODES_IGNORE(1) /= 0) error stop "MPI_ERRCODES_IGNORE"
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL, ierror)
end subroutine
