! Non-contiguous array sections as buffers of mpi_f08. The compiler's own handling of a section is the reference.
program sections
    use checks
    use mpi_f08
    implicit none
    type(MPI_Comm), parameter :: world = MPI_COMM_WORLD
    integer :: rank, ranks, partner, i

    call MPI_Init()
    call MPI_Comm_rank(world, rank)
    call MPI_Comm_size(world, ranks)
    partner = ieor(rank, 1)

    call a_message_may_end_anywhere_in_a_section()
    call sections_may_run_backwards_and_hold_any_type()
    call datatypes_see_a_section_as_contiguous()
    call blocking_collectives_take_sections()
    call every_way_of_completing_delivers_a_section()
    call persistent_requests_read_a_section_at_each_start()
    call one_sided_calls_take_sections()
    call misuse_is_an_error_that_names_the_section()
    call collectives_refuse_a_section_that_is_too_short()
    call a_section_needs_room_only_for_what_its_rank_uses()

    call MPI_Finalize()
    call finish_checks()

contains

    subroutine a_message_may_end_anywhere_in_a_section()
        integer, asynchronous :: from(5, 6, 7), to(5, 6, 7)
        integer :: expected(5, 6, 7), flat(36), received, count
        type(MPI_Request) :: requests(2)
        type(MPI_Status) :: statuses(2)

        from = reshape([(i, i = 1, size(from))], shape(from))
        do count = 0, size(flat)
            to = 0
            call MPI_Irecv(to(2:4, 1:4, ::3), count, MPI_INTEGER, partner, 0, world, requests(1))
            call MPI_Isend(from(::2, 2::2, 7:1:-2), int(count, MPI_COUNT_KIND), MPI_INTEGER, partner, 0, world, &
                           requests(2))
            call MPI_Waitall(2, requests, statuses)
            flat = reshape(from(::2, 2::2, 7:1:-2), shape(flat))
            flat(count + 1:) = 0
            expected = 0
            expected(2:4, 1:4, ::3) = reshape(flat, [3, 4, 3])
            call MPI_Get_count(statuses(1), MPI_INTEGER, received)
            call check(all(to == expected) .and. received == count, "a message fills the start of a section")
        end do
    end subroutine

    subroutine sections_may_run_backwards_and_hold_any_type()
        type :: particle
            real :: mass
            complex :: position
        end type
        type(particle), asynchronous :: particles(3)
        character(len=3) :: words(4)
        complex :: numbers(3)
        type(MPI_Request) :: request

        words = ["one", "two", "six", "ten"]
        call MPI_Sendrecv(words(::2), 6, MPI_CHARACTER, partner, 0, words(4:1:-2), 6, MPI_CHARACTER, partner, 0, &
                          world, MPI_STATUS_IGNORE)
        call check(all(words == ["one", "six", "six", "one"]), "sections of strings are sent")

        numbers = [(cmplx(rank, i), i = 1, 3)]
        call MPI_Sendrecv_replace(numbers(3:1:-2), 4, MPI_REAL, partner, 0, partner, 0, world, MPI_STATUS_IGNORE)
        call check(all(nint(real(numbers)) == [partner, rank, partner]), "an element may hold several items")

        particles = particle(1.0, 0)
        call MPI_Irecv(particles%position, 3, MPI_COMPLEX, partner, 0, world, request)
        call MPI_Barrier(world)
        call MPI_Send([(cmplx(i, 0), i = 7, 9)], 3, MPI_COMPLEX, partner, 0, world)
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        call check(all(nint(real(particles%position)) == [7, 8, 9]) .and. all(nint(particles%mass) == 1), &
                   "one component of an array is received into, after the call has returned")

        words = ["one", "two", "six", "ten"]
        call MPI_Sendrecv(words([4, 2]), 6, MPI_CHARACTER, partner, 0, words(::2), 6, MPI_CHARACTER, partner, 0, &
                          world, MPI_STATUS_IGNORE)
        call check(all(words == ["ten", "two", "two", "ten"]), "a blocking call sends a vector subscript")
    end subroutine

    subroutine datatypes_see_a_section_as_contiguous()
        integer, asynchronous :: values(12)
        type(MPI_Datatype) :: odd, even
        type(MPI_Request) :: requests(2)

        call MPI_Type_create_indexed_block(3, 1, [0, 2, 4], MPI_INTEGER, odd)
        call MPI_Type_create_indexed_block(3, 1, [1, 3, 5], MPI_INTEGER, even)
        call MPI_Type_commit(odd)
        call MPI_Type_commit(even)
        values = 0
        call MPI_Irecv(values(::2), 1, odd, partner, 1, world, requests(1))
        call MPI_Irecv(values(::2), 1, even, partner, 2, world, requests(2))
        call MPI_Send([1, 3, 5], 3, MPI_INTEGER, partner, 1, world)
        call MPI_Send([2, 4, 6], 3, MPI_INTEGER, partner, 2, world)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        call check(all(values == [1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0]), "receives into one section spare each other")
        call MPI_Type_free(odd)
        call MPI_Type_free(even)
    end subroutine

    subroutine blocking_collectives_take_sections()
        integer :: table(3, ranks), sums(4)

        table = -1
        call MPI_Allgather(rank, 1, MPI_INTEGER, table(2, :), 1, MPI_INTEGER, world)
        call check(all(table(2, :) == [(i, i = 0, ranks - 1)]) .and. all(table(::2, :) == -1), "a row is gathered")
        sums = [1, 2, 3, 4]
        call MPI_Allreduce(MPI_IN_PLACE, sums(::2), 2, MPI_INTEGER, MPI_SUM, world)
        call check(all(sums == [ranks, 2, 3 * ranks, 4]), "a section is reduced in place")
        sums = rank
        call MPI_Bcast(sums(2::2), 2, MPI_INTEGER, 1, world)
        call check(all(sums == [rank, 1, rank, 1]), "a section is broadcast")
    end subroutine

    subroutine every_way_of_completing_delivers_a_section()
        integer, asynchronous :: values(4)
        type(MPI_Request) :: requests(1)
        integer :: way, index, indices(1), count
        logical :: done

        do way = 1, 9
            values = [way, 0, 1, 0]
            call MPI_Iallreduce(values(::2), values(2::2), 2, MPI_INTEGER, MPI_SUM, world, requests(1))
            done = .false.
            do while (.not. done)
                select case (way)
                case (1); call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
                case (2); call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE)
                case (3); call MPI_Waitany(1, requests, index, MPI_STATUS_IGNORE)
                case (4); call MPI_Waitsome(1, requests, count, indices, MPI_STATUSES_IGNORE)
                case (5); call MPI_Test(requests(1), done, MPI_STATUS_IGNORE)
                case (6); call MPI_Testall(1, requests, done, MPI_STATUSES_IGNORE)
                case (7); call MPI_Testany(1, requests, index, done, MPI_STATUS_IGNORE)
                case (8); call MPI_Testsome(1, requests, count, indices, MPI_STATUSES_IGNORE)
                case (9); call MPI_Request_get_status(requests(1), done, MPI_STATUS_IGNORE)
                end select
                done = done .or. requests(1) == MPI_REQUEST_NULL
            end do
            call check(all(values == [way, way * ranks, 1, ranks]), "a completed reduction is in its section")
            values = 0
            call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
            call check(all(values == 0), "a result is delivered only once")
        end do
    end subroutine

    subroutine persistent_requests_read_a_section_at_each_start()
        integer, asynchronous :: values(3, 2)
        type(MPI_Request) :: requests(3)
        integer :: round

        values = 0
        call MPI_Allreduce_init(MPI_IN_PLACE, values(1, :), 2, MPI_INTEGER, MPI_SUM, world, MPI_INFO_NULL, requests(1))
        call MPI_Send_init(values(2, :), 2, MPI_INTEGER, partner, 0, world, requests(2))
        call MPI_Recv_init(values(3, :), 2, MPI_INTEGER, partner, 0, world, requests(3))
        do round = 1, 2
            values(1:2, :) = round
            if (round == 1) call MPI_Start(requests(1))
            call MPI_Startall(round + 1, requests(3 - round:))
            call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE)
            call check(all(values(1, :) == round * ranks), "a persistent reduction sees new values")
            call check(all(values(3, :) == round), "a persistent send sees new values")
        end do
        values = -1
        do i = 1, 3
            call MPI_Request_free(requests(i))
        end do
        call check(all(values == -1), "freeing an inactive request writes nothing")
    end subroutine

    subroutine one_sided_calls_take_sections()
        integer, asynchronous :: exposed(3), values(2, 3)
        type(MPI_Win) :: win

        exposed = 10
        values = reshape([1, 0, 2, 0, 3, 0], shape(values))
        call MPI_Win_create(exposed, 12_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, world, win)
        call MPI_Win_fence(0, win)
        call MPI_Accumulate(values(1, :), 3, MPI_INTEGER, partner, 0_MPI_ADDRESS_KIND, 3, MPI_INTEGER, MPI_SUM, win)
        call MPI_Win_fence(0, win)
        call MPI_Get(values(2, 3:1:-1), 3, MPI_INTEGER, partner, 0_MPI_ADDRESS_KIND, 3, MPI_INTEGER, win)
        call MPI_Win_fence(0, win)
        call check(all(values(2, :) == [13, 12, 11]), "sections are accumulated and fetched")
        call MPI_Win_free(win)
    end subroutine

    subroutine misuse_is_an_error_that_names_the_section()
        integer :: values(6), ierror
        type(MPI_Datatype) :: pair
        type(MPI_Win) :: win

        call MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN)
        call MPI_Recv(values(::2), 4, MPI_INTEGER, partner, 0, world, MPI_STATUS_IGNORE, ierror)
        call check_error(ierror, MPI_ERR_COUNT, "buf is a non-contiguous array section of 12 bytes")
        call MPI_Win_create(values(::2), 12_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, world, win, ierror)
        call check_error(ierror, MPI_ERR_BUFFER, "MPI_Win_create: base is a non-contiguous array section")

        call MPI_Type_contiguous(2, MPI_INTEGER, pair)
        call MPI_Type_commit(pair)
        call MPI_Win_create_dynamic(MPI_INFO_NULL, world, win)
        call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN)
        call MPI_Get(values(::2), 1, pair, partner, 0_MPI_ADDRESS_KIND, 1, pair, win, ierror)
        call check_error(ierror, MPI_ERR_BUFFER, "an item of its datatype spans a gap")
        call MPI_Win_free(win)
        call MPI_Type_free(pair)
    end subroutine

    subroutine collectives_refuse_a_section_that_is_too_short()
        integer, asynchronous :: short(6), long(64)
        integer :: ones(ranks), places(ranks), position, ierror
        type(MPI_Datatype) :: types(ranks)
        type(MPI_Comm) :: ring
        type(MPI_Request) :: request

        ones = 1
        places = [(i, i = 0, ranks - 1)]
        types = MPI_INTEGER
        call MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN)
        call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
        call MPI_Allreduce(short(::2), short(2::2), 8, MPI_INTEGER, MPI_SUM, world, ierror)
        call check_error(ierror, MPI_ERR_COUNT, "MPI_Allreduce: sendbuf is a non-contiguous array section of 12 bytes")
        call MPI_Iscan(long, short(::2), 4, MPI_INTEGER, MPI_SUM, world, request, ierror)
        call check_reach(ierror, "0 to 16")
        call MPI_Allgather_init(long, 1, MPI_INTEGER, short(::2), 1, MPI_INTEGER, world, MPI_INFO_NULL, request, ierror)
        call check_reach(ierror, "0 to 16")
        call MPI_Alltoall(short(::2), 2_MPI_COUNT_KIND**62, MPI_INTEGER, long, 1_MPI_COUNT_KIND, MPI_INTEGER, world, &
                          ierror)
        call check_reach(ierror, "0 to ")
        call MPI_Gather(long, 4, MPI_INTEGER, short(::2), 4, MPI_INTEGER, 0, MPI_COMM_SELF, ierror)
        call check_reach(ierror, "0 to 16")
        call MPI_Scatter(long, 5, MPI_INTEGER, short(::2), 5, MPI_INTEGER, 0, world, ierror)
        call check_reach(ierror, "0 to 20")
        call MPI_Allgatherv(long, 1, MPI_INTEGER, short(::2), ones, places - 1, MPI_INTEGER, world, ierror)
        call check_reach(ierror, "-4 to 12")
        call MPI_Alltoallw(long, ones, 4 * places, types, short(::2), ones, 8 * places, types, world, ierror)
        call check_reach(ierror, "0 to 28")
        call MPI_Reduce_scatter(short(::2), long, ones, MPI_INTEGER, MPI_SUM, world, ierror)
        call check_reach(ierror, "0 to 16")
        call MPI_Reduce_scatter_block(MPI_IN_PLACE, short(::2), 1, MPI_INTEGER, MPI_SUM, world, ierror)
        call check_reach(ierror, "0 to 16")
        call MPI_Reduce_local(long, short(::2), 4, MPI_INTEGER, MPI_SUM, ierror)
        call check_reach(ierror, "0 to 16")
        position = 0
        call MPI_Pack(long, 4, MPI_INTEGER, short(::2), 16, position, world, ierror)
        call check_reach(ierror, "0 to 16")
        call MPI_Unpack(long, 256, position, short(::2), 4, MPI_INTEGER, world, ierror)
        call check_reach(ierror, "0 to 16")
        call MPI_Cart_create(world, 1, [ranks], [.true.], .false., ring)
        call MPI_Neighbor_allgather(long, 2, MPI_INTEGER, short(::2), 2, MPI_INTEGER, ring, ierror)
        call check_reach(ierror, "0 to 16")
        call MPI_Comm_free(ring)
        call MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL)
        call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL)
    end subroutine

    subroutine a_section_needs_room_only_for_what_its_rank_uses()
        integer :: mine(8), table(2, 4), last, root
        type(MPI_Comm) :: half, bridge

        mine = 1
        last = merge(4, 2, rank == 0)
        call MPI_Gather(rank, 1, MPI_INTEGER, table(1, :last), 1, MPI_INTEGER, 0, world)
        call MPI_Scatterv(table(1, :last), [1, 1, 1, 1], [3, 2, 1, 0], MPI_INTEGER, mine(:3:2), 1, MPI_INTEGER, 0, &
                          world)
        call check(mine(1) == 3 - rank, "only the root needs room for every block")
        mine = 1
        call MPI_Reduce(mine(::2), table(1, :last), 4, MPI_INTEGER, MPI_SUM, 0, world)
        call MPI_Exscan(mine(::2), table(2, :6 - last), 4, MPI_INTEGER, MPI_SUM, world)
        call check(merge(table(1, 4) == ranks, table(2, 4) == rank, rank == 0), "a rank with no result needs no room")
        call MPI_Reduce_scatter(mine(::2), table(1, :2), [1, 1, 1, 1], MPI_INTEGER, MPI_SUM, world)
        call check(table(1, 1) == ranks, "a rank needs room for its own part of a scattered result")

        call MPI_Comm_split(world, rank / 2, 0, half)
        call MPI_Intercomm_create(half, 0, world, 2 - rank / 2 * 2, 0, bridge)
        root = merge(merge(MPI_ROOT, MPI_PROC_NULL, rank == 0), 0, rank < 2)
        call MPI_Reduce(mine(:merge(3, 7, rank < 2):2), table(1, :last), 4, MPI_INTEGER, MPI_SUM, root, bridge)
        call check(rank /= 0 .or. all(table(1, :) == 2), "the root's group of an intercommunicator sends nothing")
        call MPI_Comm_free(bridge)
        call MPI_Comm_free(half)
    end subroutine

    subroutine check_reach(code, bytes)
        integer, intent(in) :: code
        character(len=*), intent(in) :: bytes

        call check_error(code, MPI_ERR_COUNT, "12 bytes, but the call's counts and datatypes reach from byte " // bytes)
    end subroutine

    subroutine check_error(code, expected_class, words)
        integer, intent(in) :: code, expected_class
        character(len=*), intent(in) :: words
        character(len=MPI_MAX_ERROR_STRING) :: message
        integer :: class, length

        call MPI_Error_class(code, class)
        call MPI_Error_string(code, message, length)
        call check(class == expected_class .and. index(message, words) > 0, "an error says: " // words)
    end subroutine
end program
