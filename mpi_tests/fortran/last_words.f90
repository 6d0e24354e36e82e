! Writes to standard output and to files of the name that it is given, and aborts: if asked, inside a PRINT statement.
program last_words
    use mpi_f08
    implicit none
    character(len=4096) :: path
    integer :: file

    call MPI_Init()
    call get_command_argument(1, path)
    open (newunit=file, file=path)
    write (file, "(a)") "to the file"
    open (20, file=trim(path) // ".numbered")
    write (20, "(a)") "to the numbered unit"
    print "(a)", "to standard output"
    if (command_argument_count() > 1) print *, abort_job()
    call MPI_Abort(MPI_COMM_WORLD, 42)

contains

    integer function abort_job() result(ierror)
        call MPI_Abort(MPI_COMM_WORLD, 43, ierror)
    end function
end program
