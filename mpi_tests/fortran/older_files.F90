! Files through the mpi module, or with INCLUDE_FILE through mpif.h. Handles are integers, and callbacks get arrays.
#ifdef INCLUDE_FILE
#define BINDING include 'mpif.h'
#else
#define BINDING use mpi
#endif

program older_files
    use checks
    BINDING
    integer(MPI_OFFSET_KIND), parameter :: start = 0
    character(len=500) :: folder
    character(len=MPI_MAX_DATAREP_STRING) :: name
    integer(MPI_OFFSET_KIND) :: displacement
    integer :: file, handler, etype, filetype, values(2), status(MPI_STATUS_SIZE), count, ierror
    integer :: handled_file, handled_code
    common /handled/ handled_file, handled_code
    external :: note_error, multiply, native_extent

    call MPI_Init(ierror)
    folder = temporary_folder()
    call MPI_File_create_errhandler(note_error, handler, ierror)
    call MPI_File_set_errhandler(MPI_FILE_NULL, handler, ierror)
    call MPI_File_open(MPI_COMM_SELF, trim(folder) // "/data", MPI_MODE_RDONLY, MPI_INFO_NULL, file, ierror)
    call check(ierror /= MPI_SUCCESS .and. file == MPI_FILE_NULL, "a missing file does not open")
    call check(handled_file == MPI_FILE_NULL .and. handled_code == ierror, "the null file's handler hears of that")

    call MPI_Register_datarep("scaled", MPI_CONVERSION_FN_NULL, multiply, native_extent, 3_MPI_ADDRESS_KIND, ierror)
    call MPI_File_open(MPI_COMM_SELF, trim(folder) // "/data  ", MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, &
                       ierror)
    call MPI_File_set_view(file, start + 8, MPI_INTEGER, MPI_INTEGER, "scaled  ", MPI_INFO_NULL, ierror)
    name = repeat("#", len(name))
    call MPI_File_get_view(file, displacement, etype, filetype, name, ierror)
    call check(displacement == 8 .and. etype == MPI_INTEGER .and. name == "scaled", "a view is reported as it was set")

    values = [1, 2]
    call MPI_File_write(file, values, 2, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
    call MPI_File_read_at_all_begin(file, start, values, 2, MPI_INTEGER, ierror)
    call MPI_File_read_at_all_end(file, values, status, ierror)
    call MPI_Get_count(status, MPI_INTEGER, count, ierror)
    call check(all(values == [3, 6]) .and. count == 2, "a write is converted, and a read with the null function is not")

    call MPI_File_close(file, ierror)
    call MPI_File_delete(trim(folder) // "/data", MPI_INFO_NULL, ierror)
    call remove_folder(folder)
    call MPI_Errhandler_free(handler, ierror)
    call MPI_Finalize(ierror)
    call finish_checks()
end program

subroutine note_error(file, error_code)
    integer :: file, error_code, handled_file, handled_code
    common /handled/ handled_file, handled_code
    handled_file = file
    handled_code = error_code
end subroutine

subroutine multiply(userbuf, datatype, count, filebuf, position, extra_state, ierror)
    BINDING
    integer :: userbuf(*), datatype, count, filebuf(*), ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: extra_state
    filebuf(:count) = userbuf(position + 1:position + count) * int(extra_state)
    ierror = MPI_SUCCESS
end subroutine

subroutine native_extent(datatype, extent, extra_state, ierror)
    BINDING
    integer :: datatype, ierror
    integer(MPI_ADDRESS_KIND) :: extent, extra_state, lower_bound
    call MPI_Type_get_extent(datatype, lower_bound, extent, ierror)
end subroutine
