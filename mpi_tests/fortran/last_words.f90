! Writes to standard output and to the file that it is given, and aborts: if asked, in the middle of a PRINT statement.
program last_words
    use mpi_f08
    implicit none
    character(len=4096) :: path
    integer :: file

    call MPI_Init()
    call get_command_argument(1, path)
    open (newunit=file, file=path)
    write (file, "(a)") "to the file"
    print "(a)", "to standard output"
    if (command_argument_count() > 1) print *, abort_job()
    call MPI_Abort(MPI_COMM_WORLD, 42)

contains

    integer function abort_job()
        call MPI_Abort(MPI_COMM_WORLD, 43, abort_job)
    end function
end program
