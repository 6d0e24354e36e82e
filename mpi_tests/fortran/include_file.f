! mpif.h in fixed form, with the attribute calls of MPI-1.
      program include_file
      use checks
      implicit none
      include 'mpif.h'
      integer ierror, rank, ranks, total, keyval, value, copy, length
      integer status(MPI_STATUS_SIZE)
      character*(MPI_MAX_OBJECT_NAME) name
      double precision start
      logical found

      call MPI_INIT(ierror)
      start = MPI_WTIME()
      call MPI_COMM_RANK(MPI_COMM_WORLD, rank, ierror)
      call MPI_COMM_SIZE(MPI_COMM_WORLD, ranks, ierror)

      total = 1
      call MPI_ALLREDUCE(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM,
     &                   MPI_COMM_WORLD, ierror)
      call check(total .eq. ranks, 'MPI_IN_PLACE is recognised')

      call MPI_SENDRECV(rank, 1, MPI_INTEGER, rank, 5, value, 1,
     &     MPI_INTEGER, rank, 5, MPI_COMM_WORLD, status, ierror)
      call check(status(MPI_TAG) .eq. 5, 'a status is filled in')
      call MPI_SENDRECV(rank, 1, MPI_INTEGER, rank, 5, value, 1,
     &     MPI_INTEGER, rank, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE,
     &     ierror)
      call check(MPI_STATUS_IGNORE(MPI_TAG) .eq. 0,
     &           'MPI_STATUS_IGNORE is recognised')

      name = repeat('#', len(name))
      call MPI_COMM_GET_NAME(MPI_COMM_SELF, name, length, ierror)
      call check(name .eq. 'MPI_COMM_SELF' .and. length .eq. 13,
     &           'a name is padded with blanks')

      call MPI_KEYVAL_CREATE(MPI_DUP_FN, MPI_NULL_DELETE_FN, keyval, 0,
     &                       ierror)
      call MPI_ATTR_PUT(MPI_COMM_WORLD, keyval, -7, ierror)
      call MPI_COMM_DUP(MPI_COMM_WORLD, copy, ierror)
      call MPI_ATTR_GET(copy, keyval, value, found, ierror)
      call check(found .and. value .eq. -7,
     &           'an attribute of MPI-1 is a default integer')
      call MPI_COMM_FREE(copy, ierror)
      call MPI_KEYVAL_FREE(keyval, ierror)

      call check(PMPI_WTIME() .ge. start .and. MPI_WTICK() .gt. 0,
     &           'the clock functions have their type')
      call MPI_FINALIZE(ierror)
      call finish_checks()
      end
