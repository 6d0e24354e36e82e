! Handles, statuses and attributes pass between Fortran and the C in with_c.c.
program with_c
    use, intrinsic :: iso_c_binding
    use checks
    use mpi_f08
    use mpi, only: old_status_ignore => MPI_STATUS_IGNORE, old_statuses_ignore => MPI_STATUSES_IGNORE
    implicit none
    interface
        subroutine reverse_in_c(comm, reversed) bind(C)
            import
            type(MPI_Comm) :: comm, reversed
        end subroutine
        integer(c_int) function wait_in_c(request, status) bind(C)
            import
            type(MPI_Request) :: request
            type(MPI_Status) :: status
        end function
        logical(c_bool) function c_knows_ignored(status, statuses, f08_status, f08_statuses) bind(C)
            import
            integer(c_int) :: status(*), statuses(*)
            type(MPI_Status) :: f08_status, f08_statuses(*)
        end function
        integer(c_intptr_t) function replace_attribute_in_c(keyval, address) bind(C)
            import
            integer(c_int), value :: keyval
            type(c_ptr), value :: address
        end function
    end interface
    integer, asynchronous, target :: values(4)
    integer(MPI_ADDRESS_KIND) :: attribute, address
    type(MPI_Comm) :: reversed
    type(MPI_Request) :: request
    type(MPI_Status) :: status
    integer :: rank, ranks, new_rank, count, keyval
    logical :: found

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)

    call reverse_in_c(MPI_COMM_WORLD, reversed)
    call MPI_Comm_rank(reversed, new_rank)
    call check(new_rank == ranks - 1 - rank, "a communicator goes to C, and another comes back")

    values = 0
    call MPI_Irecv(values(::2), 2, MPI_INTEGER, new_rank, 6, reversed, request)
    call MPI_Send([1, 2], 2, MPI_INTEGER, new_rank, 6, reversed)
    count = wait_in_c(request, status)
    call check(count == 2 .and. all(values == [1, 0, 2, 0]), "C completes a receive into a section")
    call check(request == MPI_REQUEST_NULL .and. status%MPI_TAG == 6, "a status comes from C")
    call MPI_Comm_free(reversed)

    found = c_knows_ignored(old_status_ignore, old_statuses_ignore, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE)
    call check(found, "C recognises the ignored statuses")

    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, 0_MPI_ADDRESS_KIND)
    call MPI_Comm_set_attr(MPI_COMM_SELF, keyval, -55_MPI_ADDRESS_KIND)
    attribute = replace_attribute_in_c(keyval, c_loc(values))
    call check(attribute == -55, "C sees a pointer to an attribute that Fortran set")
    call MPI_Comm_get_attr(MPI_COMM_SELF, keyval, attribute, found)
    call MPI_Get_address(values, address)
    call check(found .and. attribute == address, "Fortran sees the address that C set")

    call MPI_Finalize()
    call finish_checks()
end program
