program lines
    use mpi_f08
    implicit none
    integer :: one = 1, total

    call MPI_Init()
    call MPI_Barrier(MPI_COMM_WORLD) ! barrier
    call MPI_Allreduce(one, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD) ! allreduce
    call MPI_Finalize()
end program
