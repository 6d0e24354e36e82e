! Writes to standard output and to files of the name that it is given, and ends the job in the way named next.
program unflushed_output
    use mpi_f08
    implicit none
    character(len=4096) :: path, ending
    integer :: file

    call MPI_Init()
    call get_command_argument(1, path)
    open (newunit=file, file=path)
    write (file, "(a)") "to the file"
    open (20, file=trim(path) // ".numbered")
    write (20, "(a)") "to the numbered unit"
    print "(a)", "to standard output"
    call get_command_argument(2, ending)
    if (ending == "inside") print *, abort_job()
    if (ending == "error") call MPI_Barrier(MPI_COMM_NULL)
    if (ending == "handler") then
        call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ABORT)
        call MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_TAG)
    end if
    call MPI_Abort(MPI_COMM_WORLD, 42)

contains

    integer function abort_job() result(ierror)
        call MPI_Abort(MPI_COMM_WORLD, 43, ierror)
    end function
end program
