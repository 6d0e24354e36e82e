! How special constants, logicals, indices, handles and large counts get from mpi_f08 to the library and back.
program arguments
    use, intrinsic :: iso_c_binding
    use checks
    use mpi_f08
    implicit none
    type(MPI_Comm), parameter :: world = MPI_COMM_WORLD
    integer :: rank, ranks, partner, provided, i
    logical :: flag

    call MPI_Initialized(flag)
    call check(.not. flag, "MPI is not initialized at first")
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
    call check(provided >= MPI_THREAD_FUNNELED, "the thread level is returned")
    call MPI_Comm_rank(rank=rank, comm=world)
    call MPI_Comm_size(world, ranks)
    partner = ieor(rank, 1)

    call handles_compare()
    call bottom_makes_addresses_absolute()
    call ignored_statuses_are_not_written()
    call request_indices_count_from_one()
    call logicals_cross_both_ways()
    call weights_may_be_left_out()
    call arrays_of_datatypes_have_their_own_lengths()
    call counts_may_be_large()
    call shared_memory_comes_as_a_c_ptr()
    call attached_buffers_come_back()
    call the_library_knows_the_compiler()

    call MPI_Finalize()
    call finish_checks()

contains

    subroutine handles_compare()
        type(MPI_Comm) :: copy
        call MPI_Comm_dup(world, copy)
        call check(copy /= world .and. .not. (copy == MPI_COMM_NULL), "a new handle differs from others")
        call MPI_Comm_free(copy)
        call check(copy == MPI_COMM_NULL .and. .not. (copy /= MPI_COMM_NULL), "a freed handle is null")
    end subroutine

    subroutine bottom_makes_addresses_absolute()
        integer :: value
        integer(MPI_ADDRESS_KIND) :: address(1), bottom
        type(MPI_Datatype) :: absolute

        call MPI_Get_address(value, address(1))
        call MPI_Get_address(MPI_BOTTOM, bottom)
        call check(bottom == 0 .and. MPI_Aint_diff(MPI_Aint_add(address(1), 8_MPI_ADDRESS_KIND), address(1)) == 8, &
                   "addresses count from MPI_BOTTOM")
        call MPI_Type_create_struct(1, [1], address, [MPI_INTEGER], absolute)
        call MPI_Type_commit(absolute)
        value = rank + 40
        call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, world)
        call MPI_F_sync_reg(value)
        call check(value == 41, "a variable is broadcast by its address")
        call MPI_Type_free(absolute)
    end subroutine

    subroutine ignored_statuses_are_not_written()
        type(MPI_Request) :: requests(40)
        type(MPI_Status) :: status
        integer, asynchronous :: values(20)

        do i = 1, 20
            call MPI_Irecv(values(i), 1, MPI_INTEGER, partner, 7, world, requests(i))
            call MPI_Isend(rank, 1, MPI_INTEGER, partner, 7, world, requests(20 + i))
        end do
        call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
        call MPI_Wait(requests(2), status)
        call MPI_Waitall(39, requests(2:), MPI_STATUSES_IGNORE)
        call check(all(values == partner) .and. all(requests == MPI_REQUEST_NULL), "many requests complete at once")
        call check(status%MPI_TAG == 7 .and. status%MPI_SOURCE == partner, "a status is filled in")
        call check(MPI_STATUS_IGNORE%MPI_TAG == 0 .and. MPI_STATUSES_IGNORE(1)%MPI_TAG == 0, "an ignored one is not")
    end subroutine

    subroutine request_indices_count_from_one()
        type(MPI_Request) :: requests(3)
        integer :: index, indices(3), count

        requests = MPI_REQUEST_NULL
        call MPI_Waitany(3, requests, index=index, status=MPI_STATUS_IGNORE)
        call check(index == MPI_UNDEFINED, "no index stays MPI_UNDEFINED")
        call MPI_Isend(rank, 1, MPI_INTEGER, MPI_PROC_NULL, 0, world, requests(3))
        call MPI_Request_get_status_any(3, requests, index, flag, MPI_STATUS_IGNORE)
        call check(flag .and. index == 3, "MPI_Request_get_status_any counts from 1")
        call MPI_Request_get_status_some(3, requests, count, indices, MPI_STATUSES_IGNORE)
        call check(count == 1 .and. indices(1) == 3, "MPI_Request_get_status_some counts from 1")
        call MPI_Waitany(3, requests, index, MPI_STATUS_IGNORE)
        call check(index == 3, "MPI_Waitany counts from 1")
        call MPI_Isend(rank, 1, MPI_INTEGER, MPI_PROC_NULL, 0, world, requests(1))
        call MPI_Testany(3, requests, index, flag, MPI_STATUS_IGNORE)
        call check(flag .and. index == 1, "MPI_Testany counts from 1")
        call MPI_Isend(rank, 1, MPI_INTEGER, MPI_PROC_NULL, 0, world, requests(2))
        indices = -1
        call MPI_Waitsome(3, requests, count, indices, MPI_STATUSES_IGNORE)
        call check(count == 1 .and. all(indices == [2, -1, -1]), "MPI_Waitsome counts from 1")
        call MPI_Isend(rank, 1, MPI_INTEGER, MPI_PROC_NULL, 0, world, requests(1))
        call MPI_Testsome(3, requests, count, indices, MPI_STATUSES_IGNORE)
        call check(count == 1 .and. indices(1) == 1, "MPI_Testsome counts from 1")
    end subroutine

    subroutine logicals_cross_both_ways()
        type(MPI_Comm) :: grid
        integer :: dimensions(2), coordinates(2), source, destination
        logical :: periods(2), truths(2)

        call MPI_Cart_create(world, 2, [ranks, 1], [.true., .false.], .false., grid)
        call MPI_Cart_get(grid, 2, dimensions, periods, coordinates)
        call check(all(periods .eqv. [.true., .false.]), "periods come back")
        call MPI_Cart_shift(grid, 0, 1, source, destination)
        call check(destination == mod(rank + 1, ranks), "a direction counts from 0")
        call MPI_Comm_free(grid)
        call MPI_Allreduce([rank == 0, .false.], truths, 2, MPI_LOGICAL, MPI_LOR, world)
        call check(all(truths .eqv. [.true., .false.]), "logicals are reduced")
    end subroutine

    subroutine weights_may_be_left_out()
        type(MPI_Comm) :: graph
        integer :: in, out

        call MPI_Dist_graph_create_adjacent(world, 1, [partner], MPI_UNWEIGHTED, 1, [partner], MPI_UNWEIGHTED, &
                                            MPI_INFO_NULL, .false., graph)
        call MPI_Dist_graph_neighbors_count(graph, in, out, flag)
        call check(.not. flag, "MPI_UNWEIGHTED makes a graph without weights")
        call MPI_Comm_free(graph)
        call MPI_Dist_graph_create_adjacent(world, 0, [0], MPI_WEIGHTS_EMPTY, 0, [0], MPI_WEIGHTS_EMPTY, &
                                            MPI_INFO_NULL, .false., graph)
        call MPI_Dist_graph_neighbors_count(graph, in, out, flag)
        call check(flag, "MPI_WEIGHTS_EMPTY makes a graph with weights")
        call MPI_Comm_free(graph)
    end subroutine

    subroutine arrays_of_datatypes_have_their_own_lengths()
        integer, asynchronous :: values(ranks), ones(ranks), offsets(ranks), neighbors(2)
        type(MPI_Datatype), asynchronous :: types(ranks)
        type(MPI_Datatype) :: none(0)
        integer(MPI_ADDRESS_KIND), parameter :: bytes(2) = [0, 4]
        type(MPI_Request) :: request
        type(MPI_Comm) :: ring

        values = rank
        ones = 1
        offsets = [(4 * i, i = 0, ranks - 1)]
        types = MPI_INTEGER
        call MPI_Ialltoallw(MPI_IN_PLACE, ones, offsets, none, values, ones, offsets, types, world, request)
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        call check(all(values == [(i, i = 0, ranks - 1)]), "MPI_Ialltoallw in place reads no send types")

        call MPI_Cart_create(world, 1, [ranks], [.true.], .false., ring)
        call MPI_Neighbor_alltoallw([rank, rank], ones, bytes, types, neighbors, ones, bytes, types, ring)
        call check(all(neighbors == modulo([rank - 1, rank + 1], ranks)), "each neighbour has a datatype")
        call MPI_Comm_free(ring)
    end subroutine

    subroutine counts_may_be_large()
        integer(MPI_COUNT_KIND), parameter :: many = 5000000000_MPI_COUNT_KIND
        integer(MPI_COUNT_KIND) :: bytes, integers, addresses, counts, datatypes
        type(MPI_Datatype) :: vast
        integer :: small, combiner

        call MPI_Type_contiguous(many, MPI_INTEGER, vast)
        call MPI_Type_size(vast, bytes)
        call MPI_Type_size(vast, small)
        call check(bytes == 4 * many .and. small == MPI_UNDEFINED, "the kind of a count picks the form of a call")
        call MPI_Type_get_envelope(vast, integers, addresses, counts, datatypes, combiner)
        call check(counts == 1 .and. combiner == MPI_COMBINER_CONTIGUOUS, "an envelope has large counts")
        call MPI_Type_free(vast)
    end subroutine

    subroutine shared_memory_comes_as_a_c_ptr()
        integer, pointer, volatile :: mine, theirs
        integer(MPI_ADDRESS_KIND) :: bytes
        type(c_ptr) :: base
        type(MPI_Win) :: win
        type(MPI_Comm) :: host
        integer :: unit, place, neighbours, next

        call MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, host)
        call MPI_Comm_rank(host, place)
        call MPI_Comm_size(host, neighbours)
        next = mod(place + 1, neighbours)
        call MPI_Win_allocate_shared(4_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, host, base, win)
        call c_f_pointer(base, mine)
        call MPI_Win_shared_query(win, next, bytes, unit, base)
        call c_f_pointer(base, theirs)
        mine = 100 + place
        call MPI_Win_fence(0, win)
        call check(theirs == 100 + next .and. bytes == 4 .and. unit == 4, "a neighbour's memory is read directly")
        call MPI_Win_free(win)
        call MPI_Comm_free(host)
    end subroutine

    subroutine attached_buffers_come_back()
        integer, target, asynchronous :: space(1000)
        type(c_ptr) :: address
        integer :: bytes

        call MPI_Buffer_attach(space, 4000)
        call MPI_Buffer_detach(address, bytes)
        call check(c_associated(address, c_loc(space)) .and. bytes == 4000, "a detached buffer's address is returned")
        call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0)
        call MPI_Bsend(space, 1000, MPI_INTEGER, partner, 0, world)
        call MPI_Recv(space, 1000, MPI_INTEGER, partner, 0, world, MPI_STATUS_IGNORE)
        call MPI_Buffer_detach(address, bytes)
        call check(c_associated(address, c_loc(MPI_BUFFER_AUTOMATIC)), "and so is MPI_BUFFER_AUTOMATIC")
    end subroutine

    subroutine the_library_knows_the_compiler()
        type(MPI_Info) :: info
        character(len=8) :: value
        logical :: true, false
        integer :: length, ierror, class

        call MPI_Abi_get_fortran_booleans(4, true, false, flag)
        call check(flag .and. true .and. .not. false, "the library knows true from false")
        call MPI_Abi_get_fortran_info(info)
        length = len(value)
        call MPI_Info_get_string(info, "mpi_double_precision_size", length, value, flag)
        call check(flag .and. value == "8", "the library knows the sizes of types")
        length = len(value)
        call MPI_Info_get_string(info, "mpi_integer8_supported", length, value, flag)
        call check(flag .and. value == "true", "the library knows which kinds exist")
        call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
        call MPI_Abi_set_fortran_info(info, ierror)
        call MPI_Error_class(ierror, class)
        call check(class == MPI_ERR_ABI, "the compiler can be described only once")
        call MPI_Info_free(info)
    end subroutine
end program
