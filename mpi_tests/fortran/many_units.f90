! Writes a line to units of every sort, and aborts inside a statement on the one that its argument names.
program many_units
    use mpi_f08
    implicit none
    character(len=16) :: locked, text
    integer :: first, second, reader, shared

    call get_command_argument(1, locked)
    call MPI_Init()
    open (1, file="low")
    open (20, file="middle")
    open (1000000, file="high")
    open (newunit=first, file="first")
    open (newunit=second, file="second")
    open (newunit=reader, file="shared")
    open (newunit=shared, file="shared")
    write (text, "(a)") "kept" ! The runtime keeps the internal unit, without a stream, among those from NEWUNIT.
    write (1, "(a)") trim(text)
    write (20, "(a)") trim(text)
    write (1000000, "(a)") trim(text)
    write (first, "(a)") trim(text)
    write (second, "(a)") trim(text)
    write (shared, "(a)") trim(text)
    print "(a)", trim(text)

    if (locked == "low") write (1, *) abort_job()
    if (locked == "middle") write (20, *) abort_job()
    if (locked == "first") write (first, *) abort_job()
    if (locked == "output") print *, abort_job()
    if (locked == "internal") write (text, *) abort_job()
    first = abort_job()

contains

    integer function abort_job() result(ierror)
        call MPI_Abort(MPI_COMM_WORLD, 43, ierror)
    end function
end program
