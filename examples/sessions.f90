! Opens a session, lists its process sets, and greets from every process.
!
!     mpifort sessions.f90 -o sessions && mpirun -n 4 ./sessions
program sessions
    use, intrinsic :: iso_fortran_env, only: compiler_version
    use mpi_f08
    implicit none
    type(MPI_Session) :: session
    type(MPI_Group) :: group
    type(MPI_Comm) :: comm
    character(len=MPI_MAX_PROCESSOR_NAME) :: host
    integer :: rank, size, length

    call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session)
    call MPI_Group_from_session_pset(session, "mpi://WORLD", group)
    call MPI_Comm_create_from_group(group, "sessions example", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, comm)
    call MPI_Group_free(group)
    call MPI_Comm_rank(comm, rank)
    call MPI_Comm_size(comm, size)

    if (rank == 0) then
        call print_versions()
        call print_process_sets()
    end if
    call MPI_Get_processor_name(host, length)
    print "(a, i0, a, i0, 2a)", "Process ", rank, " of ", size, " is on ", trim(host)

    call MPI_Comm_free(comm)
    call MPI_Session_finalize(session)

contains

    subroutine print_versions()
        character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: library
        integer :: version, subversion, length

        call MPI_Get_version(version, subversion)
        call MPI_Get_library_version(library, length)
        print "(2a)", "Compiler: ", compiler_version()
        print "(a, i0, a, i0)", "MPI: ", version, ".", subversion
        print "(2a)", "Library: ", trim(library)
    end subroutine

    subroutine print_process_sets()
        character(len=MPI_MAX_PSET_NAME_LEN), allocatable :: names(:)
        integer :: count, n, length

        call MPI_Session_get_num_psets(session, MPI_INFO_NULL, count)
        ! MPI pads each name with blanks, so the array needs no initial value. Process sets are numbered from 0.
        allocate (names(0:count - 1))
        do n = 0, count - 1
            length = len(names)
            call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, length, names(n))
        end do
        print "(a, i0, 2a)", ("Process set ", n, ": ", trim(names(n)), n = 0, count - 1)
    end subroutine
end program
