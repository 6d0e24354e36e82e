! Spawning and connecting on two ranks, in the binding that a macro chooses. A child is this same program, and reports
! the arguments that it was given.
#if defined(F08)
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
program dynamic
    use, intrinsic :: iso_c_binding
    use checks
#if defined(F08)
    use mpi_f08
#elif defined(MODULE)
    use mpi
#endif
    implicit none
#if !defined(F08) && !defined(MODULE)
    include "mpif.h"
#endif
    interface
        integer(c_int) function joinable_socket(rank) bind(C)
            import
            integer(c_int), value :: rank
        end function

        type(c_ptr) function unreadable_memory() bind(C)
            import
        end function
    end interface
    integer, parameter :: root = 1, report_length = 80
    HANDLE(MPI_Comm) :: parent, other
    character(len=500) :: self
    integer :: rank, ierror

    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    call MPI_Comm_get_parent(parent, ierror)
    call get_command_argument(0, self)
    if (parent /= MPI_COMM_NULL) then
        call report_arguments()
    else
        call arguments_are_stripped_and_end_at_a_blank_one()
        call each_command_gets_its_row_of_arguments()
        call the_special_constants_are_recognised()
        call only_the_root_reads_its_arguments()
        call a_failed_spawn_fills_the_codes()
        call a_published_port_connects_two_groups()
        call a_socket_joins_two_processes()
    end if
    call MPI_Finalize(ierror)
    call finish_checks()

contains

    subroutine report_arguments()
        character(len=report_length) :: report, word
        integer :: i, length
        report = ""
        do i = 1, command_argument_count()
            call get_command_argument(i, word, length)
            report = trim(report) // "<" // word(:length) // ">"
        end do
        call MPI_Send(report, report_length, MPI_CHARACTER, root, 0, parent, ierror)
        call MPI_Comm_disconnect(parent, ierror)
    end subroutine

    subroutine expect_reports(expected, behaviour)
        character(len=*), intent(in) :: expected(:), behaviour
        character(len=report_length) :: report
        integer :: child, children
        call MPI_Comm_remote_size(other, children, ierror)
        call check(children == size(expected), behaviour // ": the number of children")
        do child = 1, merge(children, 0, rank == root)
            call MPI_Recv(report, report_length, MPI_CHARACTER, child - 1, 0, other, MPI_STATUS_IGNORE, ierror)
            call check(report == expected(child), behaviour // ": " // trim(report))
        end do
        call MPI_Comm_disconnect(other, ierror)
        call check(other == MPI_COMM_NULL, "disconnecting makes the handle null")
    end subroutine

    subroutine arguments_are_stripped_and_end_at_a_blank_one()
        character(len=6), parameter :: words(*) = [character(len=6) :: "  a", "b  c", "filled", "", "beyond"]
        integer :: codes(3)
        codes = -1
        call MPI_Comm_spawn("  " // self, words, 2, MPI_INFO_NULL, root, MPI_COMM_WORLD, other, codes, ierror)
        call check(all(codes == [MPI_SUCCESS, MPI_SUCCESS, -1]), "each child has a code")
        call expect_reports(["<a><b  c><filled>", "<a><b  c><filled>"], "argv")
    end subroutine

    subroutine each_command_gets_its_row_of_arguments()
        character(len=5) :: words(3, 3)
        HANDLE(MPI_Info) :: infos(3)
        integer :: codes(4)
        words(1, :) = [character(len=5) :: " one", "two", ""]
        words(2, :) = [character(len=5) :: "", "never", "never"]
        words(3, :) = [character(len=5) :: "three", "", "never"]
        infos = MPI_INFO_NULL
        call MPI_Info_create(infos(3), ierror)
        call MPI_Info_set(infos(3), "soft", "1", ierror)
        call PMPI_Comm_spawn_multiple(3, [self // " ", " " // self, self // " "], words, [1, 1, 2], infos, root, &
                                      MPI_COMM_WORLD, other, codes, ierror)
        call check(all(codes == [MPI_SUCCESS, MPI_SUCCESS, MPI_SUCCESS, MPI_ERR_SPAWN]), "each command has its info")
        call expect_reports([character(len=10) :: "<one><two>", "", "<three>"], "array_of_argv")
        call MPI_Info_free(infos(3), ierror)
    end subroutine

    subroutine the_special_constants_are_recognised()
        ! Taken for arrays, the first two would now have a word.
        MPI_ARGV_NULL = "x"
        MPI_ARGVS_NULL = "x"
        MPI_ERRCODES_IGNORE = -1
        call PMPI_Comm_spawn(self, MPI_ARGV_NULL, 1, MPI_INFO_NULL, root, MPI_COMM_WORLD, other, &
                             MPI_ERRCODES_IGNORE, ierror)
        call expect_reports([" "], "MPI_ARGV_NULL")
        call MPI_Comm_spawn_multiple(2, [self, self], MPI_ARGVS_NULL, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], root, &
                                     MPI_COMM_WORLD, other, MPI_ERRCODES_IGNORE, ierror)
        call expect_reports([" ", " "], "MPI_ARGVS_NULL")
        call check(MPI_ERRCODES_IGNORE(1) == -1, "MPI_ERRCODES_IGNORE")
    end subroutine

    subroutine only_the_root_reads_its_arguments()
        character(len=8), pointer, contiguous :: words(:), table(:, :)
        integer, pointer, contiguous :: numbers(:)
        HANDLE(MPI_Info), pointer, contiguous :: infos(:)
        call c_f_pointer(unreadable_memory(), words, [2])
        call c_f_pointer(unreadable_memory(), table, [2, 2])
        call c_f_pointer(unreadable_memory(), numbers, [2])
        call c_f_pointer(unreadable_memory(), infos, [2])
        if (rank == root) then
            call MPI_Comm_spawn(self, ["a", " "], 1, MPI_INFO_NULL, root, MPI_COMM_WORLD, other, &
                                MPI_ERRCODES_IGNORE, ierror)
        else
            call MPI_Comm_spawn(words(1), words, numbers(1), infos(1), root, MPI_COMM_WORLD, other, &
                                MPI_ERRCODES_IGNORE, ierror)
        end if
        call expect_reports(["<a>"], "a spawn of the root's")
        if (rank == root) then
            call MPI_Comm_spawn_multiple(1, [self], reshape(["b", " "], [1, 2]), [1], [MPI_INFO_NULL], root, &
                                         MPI_COMM_WORLD, other, MPI_ERRCODES_IGNORE, ierror)
        else
            call MPI_Comm_spawn_multiple(numbers(1), words, table, numbers, infos, root, MPI_COMM_WORLD, other, &
                                         MPI_ERRCODES_IGNORE, ierror)
        end if
        call expect_reports(["<b>"], "a multiple spawn of the root's")

        call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierror)
        if (rank == root) then
            call MPI_Comm_accept("no port", MPI_INFO_NULL, root, MPI_COMM_WORLD, other, ierror)
            call expect_class(MPI_ERR_PORT, "accepting at no port")
            call MPI_Comm_connect("no port", MPI_INFO_NULL, root, MPI_COMM_WORLD, other, ierror)
        else
            call MPI_Comm_accept(words(1), infos(1), root, MPI_COMM_WORLD, other, ierror)
            call expect_class(MPI_ERR_PORT, "accepting at no port")
            call MPI_Comm_connect(words(1), infos(1), root, MPI_COMM_WORLD, other, ierror)
        end if
        call expect_class(MPI_ERR_PORT, "connecting to no port")
    end subroutine

    ! Of the latest call.
    subroutine expect_class(expected, behaviour)
        integer, intent(in) :: expected
        character(len=*), intent(in) :: behaviour
        integer :: code, error_class
        code = ierror
        call MPI_Error_class(code, error_class, ierror)
        call check(error_class == expected .and. other == MPI_COMM_NULL, behaviour)
    end subroutine

    subroutine a_failed_spawn_fills_the_codes()
        integer :: codes(2)
        codes = -1
        call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierror)
        call MPI_Comm_spawn("/missing", [" "], 2, MPI_INFO_NULL, root, MPI_COMM_WORLD, other, codes, ierror)
        call expect_class(MPI_ERR_SPAWN, "a missing program")
        call check(all(codes == MPI_ERR_SPAWN), "no child has started")
        call MPI_Comm_spawn_multiple(-1, [self], reshape([" "], [1, 1]), [1], [MPI_INFO_NULL], root, &
                                     MPI_COMM_WORLD, other, codes, ierror)
        call expect_class(MPI_ERR_ARG, "a negative count")
        call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL, ierror)
    end subroutine

    subroutine a_published_port_connects_two_groups()
        character(len=MPI_MAX_PORT_NAME) :: port
        port = repeat("#", len(port))
        if (rank == 0) then
            call MPI_Open_port(MPI_INFO_NULL, port, ierror)
            call check(port(len(port):) == " " .and. index(port, achar(0)) == 0, "a port's name is padded")
            call MPI_Publish_name(self, MPI_INFO_NULL, port, ierror)
            call MPI_Barrier(MPI_COMM_WORLD, ierror)
            call MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, other, ierror)
            call MPI_Unpublish_name(self, MPI_INFO_NULL, port, ierror)
            call MPI_Close_port(port, ierror)
        else
            call MPI_Barrier(MPI_COMM_WORLD, ierror)
            call MPI_Lookup_name(self, MPI_INFO_NULL, port, ierror)
            call MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, other, ierror)
        end if
        call expect_the_other_rank("a port")
    end subroutine

    subroutine a_socket_joins_two_processes()
        call MPI_Comm_join(joinable_socket(rank), other, ierror)
        call expect_the_other_rank("a socket")
    end subroutine

    subroutine expect_the_other_rank(way)
        character(len=*), intent(in) :: way
        integer :: theirs
        call MPI_Allreduce(rank, theirs, 1, MPI_INTEGER, MPI_SUM, other, ierror)
        call check(theirs == 1 - rank, "the other rank is reached through " // way)
        call MPI_Comm_disconnect(other, ierror)
    end subroutine
end program
