! Is compiled for another MPI, with its mpif.h or its module mpi. Needs two ranks, and prints the library's version.
program foreign
#ifdef WITH_MODULE
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: rank, other, error, count, value, op, copy, keyval, requests(2), statuses(MPI_STATUS_SIZE, 2)
  integer(MPI_ADDRESS_KIND) :: attribute
  logical :: flag
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: text
  external :: multiply

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  other = 1 - rank

  call MPI_Isend(rank, 1, MPI_INTEGER, other, 7, MPI_COMM_WORLD, requests(1), error)
  call MPI_Irecv(value, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, statuses, error)
  call MPI_Get_count(statuses(:, 2), MPI_INTEGER, count, error)
  if (value /= other .or. count /= 1 .or. any(requests /= MPI_REQUEST_NULL)) error stop 'message'
  if (statuses(MPI_SOURCE, 2) /= other .or. statuses(MPI_TAG, 2) /= 7) error stop 'status'
  call MPI_Recv(value, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  if (any(MPI_STATUS_IGNORE /= 0)) error stop 'ignored status'

  value = rank + 3
  call MPI_Op_create(multiply, .true., op, error)
  call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, op, MPI_COMM_WORLD, error)
  if (value /= 12) error stop 'reduction'

  attribute = 42
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, attribute, error)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, attribute, error)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  attribute = 0
  call MPI_Comm_get_attr(copy, keyval, attribute, flag, error)
  if (.not. flag .or. attribute /= 42) error stop 'attribute'
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_IO, attribute, flag, error)
  if (.not. flag .or. attribute /= MPI_ANY_SOURCE) error stop 'predefined attribute'

  call MPI_Comm_set_name(copy, 'ocean', error)
  call MPI_Comm_get_name(copy, text, count, error)
  if (text(:count) /= 'ocean') error stop 'name'
  call MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN, error)
  call MPI_Bcast(value, 1, MPI_INTEGER, 2, copy, error)
  call MPI_Error_class(error, value, count)
  if (value /= MPI_ERR_ROOT) error stop 'error class'
  call MPI_Comm_free(copy, error)
  if (copy /= MPI_COMM_NULL) error stop 'null handle'

  call MPI_Get_library_version(text, count, error)
  if (rank == 0) print '(a)', text(:count)
  call MPI_Finalize(error)
end program

subroutine multiply(from, into, count, datatype)
  implicit none
  include 'mpif.h'
  integer :: count, datatype, from(count), into(count)
  if (datatype /= MPI_INTEGER) error stop 'datatype of the operation'
  into = into * from
end subroutine
