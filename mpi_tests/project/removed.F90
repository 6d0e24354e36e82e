! Does what removed.c does, with mpif.h or the module mpi.
program removed
#ifdef WITH_MODULE
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: ones(3) = 1, places(3) = [-4, 0, 8], numbers(6) = [0, 1, 2, 3, 4, 5], picked(2)
  integer :: members(3), marked, datatype, handler, error
  external :: on_error
  call MPI_Init(error)

  members = [MPI_LB, MPI_INTEGER, MPI_UB]
  call MPI_Type_struct(3, ones, places, members, marked, error)
  call print_bounds(marked)
  call MPI_Type_hvector(2, 1, 100, marked, datatype, error)
  call print_bounds(datatype)
  call MPI_Type_hindexed(3, ones, places, MPI_INTEGER, datatype, error)
  call print_bounds(datatype)
  call MPI_Type_struct(2, ones, places(2:), members(2:), datatype, error)
  call print_bounds(datatype)

  call MPI_Type_commit(marked, error)
  call MPI_Sendrecv(numbers(2), 2, marked, 0, 0, picked, 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, error)
  call MPI_Address(numbers(1), places(1), error)
  call MPI_Address(numbers(6), places(2), error)
  print '(i0, 1x, i0, 1x, i0)', picked, places(2) - places(1)

  call MPI_Errhandler_create(on_error, handler, error)
  call MPI_Errhandler_set(MPI_COMM_WORLD, handler, error)
  call MPI_Errhandler_get(MPI_COMM_WORLD, handler, error)
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler, error)
  call MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_OTHER, error)
  call MPI_Finalize(error)
contains
  subroutine print_bounds(datatype)
    integer, intent(in) :: datatype
    integer :: lower, upper, extent
    call MPI_Type_lb(datatype, lower, error)
    call MPI_Type_ub(datatype, upper, error)
    call MPI_Type_extent(datatype, extent, error)
    print '(i0, 1x, i0, 1x, i0)', lower, upper, extent
  end subroutine
end program

subroutine on_error(comm, code)
  integer :: comm, code
  print '(a)', 'handled'
end subroutine
