! The mpi module. That this file compiles shows that one procedure takes buffers of any type and rank.
program mpi_module
    use, intrinsic :: iso_c_binding
    use checks
    use mpi
    implicit none
    integer :: rank, ranks, partner, ierror

    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    call MPI_Comm_size(comm=MPI_COMM_WORLD, size=ranks, ierror=ierror)
    partner = ieor(rank, 1)

    call buffers_have_any_type_and_rank()
    call statuses_are_arrays_that_convert()
    call memory_comes_as_an_address_or_a_c_ptr()
    call a_string_and_a_buffer_share_a_call()
    call sizeof_measures_one_element()
    call partitions_take_large_counts()
    call other_interfaces_share_the_special_constants()

    call MPI_Finalize(ierror)
    call check(ierror == MPI_SUCCESS, "ierror is set")
    call finish_checks()

contains

    subroutine buffers_have_any_type_and_rank()
        integer :: scalar
        double precision :: cube(2, 2, 2)
        character(len=5) :: word

        scalar = rank
        cube = rank
        word = merge("first", "other", rank == 0)
        call MPI_Bcast(scalar, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror)
        call MPI_Bcast(cube(1, :, :), 4, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierror)
        call MPI_Bcast(word, 5, MPI_CHARACTER, 0, MPI_COMM_WORLD, ierror)
        call check(scalar == 0 .and. word == "first", "scalars and strings are buffers")
        call check(all(nint(cube(1, :, :)) == 0) .and. all(nint(cube(2, :, :)) == rank), "sections are buffers")
    end subroutine

    subroutine statuses_are_arrays_that_convert()
        integer :: requests(2), statuses(MPI_STATUS_SIZE, 2), status(MPI_STATUS_SIZE), count
        integer, asynchronous :: received(3)
        type(MPI_Status) :: modern

        call MPI_Isend(rank, 1, MPI_INTEGER, partner, 9, MPI_COMM_WORLD, requests(1), ierror)
        call MPI_Irecv(received, 3, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(2), ierror)
        call MPI_Waitall(2, requests, statuses, ierror)
        call check(statuses(MPI_SOURCE, 2) == partner .and. statuses(MPI_TAG, 2) == 9, "each column is a status")
        call MPI_Status_f2f08(statuses(:, 2), modern, ierror)
        call PMPI_Status_f082f(modern, status, ierror)
        call MPI_Get_count(status, MPI_INTEGER, count, ierror)
        call check(modern%MPI_TAG == 9 .and. count == 1, "a status converts to the type of mpi_f08 and back")
    end subroutine

    subroutine memory_comes_as_an_address_or_a_c_ptr()
        integer(MPI_ADDRESS_KIND) :: address, base
        integer, pointer :: values(:)
        type(c_ptr) :: memory
        integer :: win
        logical :: found

        call MPI_Alloc_mem(40_MPI_ADDRESS_KIND, MPI_INFO_NULL, memory, ierror)
        call check(c_associated(memory), "memory comes as a c_ptr")
        call c_f_pointer(memory, values, [10])
        values = 1
        call MPI_Free_mem(values, ierror)
        call MPI_Win_allocate(40_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, address, win, ierror)
        call MPI_Win_get_attr(win, MPI_WIN_BASE, base, found, ierror)
        call check(address == base .and. address /= 0, "memory comes as an address")
        call MPI_Win_free(win, ierror)
    end subroutine

    subroutine a_string_and_a_buffer_share_a_call()
        integer(MPI_ADDRESS_KIND) :: position
        character(len=4) :: packed

        position = 0
        call MPI_Pack_external("external32  ", 65, 1, MPI_INTEGER, packed, 4_MPI_ADDRESS_KIND, position, ierror)
        call check(position == 4 .and. packed == repeat(achar(0), 3) // "A", "a buffer of characters has no length")
    end subroutine

    subroutine sizeof_measures_one_element()
        integer :: bytes(3)
        call MPI_Sizeof(1_c_int16_t, bytes(1), ierror)
        call MPI_Sizeof([1d0, 2d0], bytes(2), ierror)
        call PMPI_Sizeof(reshape([(0d0, 1d0)], [1, 1]), bytes(3), ierror)
        call check(all(bytes == [2, 8, 16]), "MPI_Sizeof measures one element")
    end subroutine

    subroutine partitions_take_large_counts()
        integer, asynchronous :: sent(4), received(4)
        integer :: requests(2)

        sent = [1, 2, 3, 4]
        received = 0
        call MPI_Psend_init(sent, 2, 2_MPI_COUNT_KIND, MPI_INTEGER, partner, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &
                            requests(1), ierror)
        call MPI_Precv_init(received, 1, 4_MPI_COUNT_KIND, MPI_INTEGER, partner, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &
                            requests(2), ierror)
        call MPI_Startall(2, requests, ierror)
        call MPI_Pready_range(0, 1, requests(1), ierror)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
        call check(all(received == sent), "partitions count from 0")
        call MPI_Request_free(requests(1), ierror)
        call MPI_Request_free(requests(2), ierror)
    end subroutine

    subroutine other_interfaces_share_the_special_constants()
        integer, external :: sum_with_mpi_f08
        integer :: total
        total = 1
        call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
        call check(total == ranks .and. sum_with_mpi_f08(MPI_COMM_WORLD) == ranks, "one file may use both modules")
    end subroutine
end program

integer function sum_with_mpi_f08(comm) result(total)
    use mpi_f08
    implicit none
    integer, intent(in) :: comm
    total = 1
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_Comm(comm))
end function
