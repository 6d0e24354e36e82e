! A tool replaces procedures by the specific names that the standard gives them, and calls their PMPI_ forms.
module tool
    implicit none
    integer :: broadcasts = 0, barriers = 0
end module

subroutine MPI_Ibcast_f08ts(buffer, count, datatype, root, comm, request, ierror)
    use mpi_f08, only: MPI_Comm, MPI_Datatype, MPI_Request, PMPI_Ibcast
    use tool
    implicit none
    type(*), dimension(..), asynchronous, target :: buffer
    integer, intent(in) :: count, root
    type(MPI_Datatype), intent(in) :: datatype
    type(MPI_Comm), intent(in) :: comm
    type(MPI_Request), intent(out) :: request
    integer, optional, intent(out) :: ierror
    broadcasts = broadcasts + 1
    call PMPI_Ibcast(buffer, count, datatype, root, comm, request, ierror)
end subroutine

subroutine MPI_Barrier(comm, ierror)
    use mpi, only: PMPI_Barrier
    use tool
    implicit none
    integer, intent(in) :: comm
    integer :: ierror
    barriers = barriers + 1
    call PMPI_Barrier(comm, ierror)
end subroutine

program profiling
    use checks
    use mpi_f08
    use mpi, only: old_barrier => MPI_Barrier
    use tool
    implicit none
    integer, asynchronous :: values(3)
    type(MPI_Request) :: request
    integer :: rank, ierror

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    values = rank
    call MPI_Ibcast(values(::2), 2, MPI_INTEGER, 0, MPI_COMM_WORLD, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(broadcasts == 1 .and. all(values == [0, rank, 0]), "a tool passes a section on")
    call old_barrier(MPI_COMM_WORLD%MPI_VAL, ierror)
    call MPI_Barrier(MPI_COMM_WORLD)
    call check(barriers == 1, "each module's procedures are replaced on their own")
    call MPI_Finalize()
    call finish_checks()
end program
