! Files through mpi_f08: the kinds of arguments, strings, array sections and callbacks.
module file_callbacks
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
    use, intrinsic :: iso_fortran_env, only: int64
    use mpi_f08
    implicit none

    type(MPI_File) :: handled_file
    integer :: handled_code, times_handled = 0

contains

    subroutine note_error(file, error_code)
        type(MPI_File) :: file
        integer :: error_code
        handled_file = file
        handled_code = error_code
        times_handled = times_handled + 1
    end subroutine

    ! The file has each integer in 8 bytes, with the extra state added. Any other datatype is refused.
    subroutine wide_extent(datatype, extent, extra_state, ierror)
        type(MPI_Datatype) :: datatype
        integer(MPI_ADDRESS_KIND) :: extent, extra_state
        integer :: ierror
        extent = 8
        ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
    end subroutine

    subroutine native_extent(datatype, extent, extra_state, ierror)
        type(MPI_Datatype) :: datatype
        integer(MPI_ADDRESS_KIND) :: extent, extra_state, lower_bound
        integer :: ierror
        call MPI_Type_get_extent(datatype, lower_bound, extent, ierror)
    end subroutine

    subroutine widen_c(userbuf, datatype, count, filebuf, position, extra_state, ierror)
        type(c_ptr), value :: userbuf, filebuf
        type(MPI_Datatype) :: datatype
        integer(MPI_COUNT_KIND) :: count
        integer(MPI_OFFSET_KIND) :: position
        integer(MPI_ADDRESS_KIND) :: extra_state
        integer :: ierror
        integer, pointer :: narrow(:)
        integer(int64), pointer :: wide(:)
        call c_f_pointer(userbuf, narrow, [position + count])
        call c_f_pointer(filebuf, wide, [count])
        wide = narrow(position + 1:) + extra_state
        ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
    end subroutine

    subroutine widen(userbuf, datatype, count, filebuf, position, extra_state, ierror)
        type(c_ptr), value :: userbuf, filebuf
        type(MPI_Datatype) :: datatype
        integer :: count, ierror
        integer(MPI_OFFSET_KIND) :: position
        integer(MPI_ADDRESS_KIND) :: extra_state
        call widen_c(userbuf, datatype, int(count, MPI_COUNT_KIND), filebuf, position, extra_state, ierror)
    end subroutine

    subroutine shorten(userbuf, datatype, count, filebuf, position, extra_state, ierror)
        type(c_ptr), value :: userbuf, filebuf
        type(MPI_Datatype) :: datatype
        integer :: count, ierror
        integer(MPI_OFFSET_KIND) :: position
        integer(MPI_ADDRESS_KIND) :: extra_state
        integer, pointer :: narrow(:)
        integer(int64), pointer :: wide(:)
        call c_f_pointer(userbuf, narrow, [position + count])
        call c_f_pointer(filebuf, wide, [count])
        narrow(position + 1:) = int(wide - extra_state)
        ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
    end subroutine
end module

program files
    use checks
    use file_callbacks
    implicit none
    type(MPI_Comm), parameter :: world = MPI_COMM_WORLD
    integer(MPI_OFFSET_KIND), parameter :: start = 0
    character(len=500) :: folder, path
    type(MPI_File) :: file
    integer :: rank, ranks, i

    call MPI_Init()
    call MPI_Comm_rank(world, rank)
    call MPI_Comm_size(world, ranks)
    if (rank == 0) folder = temporary_folder()
    call MPI_Bcast(folder, len(folder), MPI_CHARACTER, 0, world)
    path = trim(folder) // "/a file"
    call MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL)
    call MPI_Register_datarep("wide  ", shorten, widen, wide_extent, 1000_MPI_ADDRESS_KIND)

    call strings_lose_and_gain_their_blanks()
    call offsets_and_counts_have_64_bits()
    call a_sequential_view_starts_at_the_current_displacement()
    call every_kind_of_access_takes_a_section("native")
    call every_kind_of_access_takes_a_section("external32")
    call every_kind_of_access_takes_a_section("wide")
    call a_split_collective_takes_a_component()
    call a_section_that_is_too_short_fails_only_its_rank()
    call conversions_get_their_state_and_may_be_null()

    if (rank == 0) call remove_folder(folder)
    call MPI_Finalize()
    call finish_checks()

contains

    ! Each rank sees integers from a place of its own.
    subroutine open_with(datarep)
        character(len=*), intent(in) :: datarep
        call MPI_File_open(world, path, MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, file)
        call MPI_File_set_view(file, start + 1000 * rank, MPI_INTEGER, MPI_INTEGER, datarep, MPI_INFO_NULL)
    end subroutine

    subroutine strings_lose_and_gain_their_blanks()
        character(len=MPI_MAX_DATAREP_STRING) :: name
        integer(MPI_OFFSET_KIND) :: displacement
        type(MPI_Datatype) :: etype, filetype
        logical :: exists

        call open_with("external32   ")
        inquire (file=trim(path), exist=exists)
        call check(exists, "a file's name loses its trailing blanks")
        name = repeat("#", len(name))
        call MPI_File_get_view(fh=file, disp=displacement, etype=etype, filetype=filetype, datarep=name)
        call check(name == "external32", "a view's representation is padded with blanks")
        call check(displacement == 1000 * rank .and. etype == MPI_INTEGER, "a view is reported as it was set")
        call check(file /= MPI_FILE_NULL, "an open file is not null")
        call MPI_File_close(file)
        call check(file == MPI_FILE_NULL, "a closed file is null")
    end subroutine

    subroutine offsets_and_counts_have_64_bits()
        integer(MPI_OFFSET_KIND), parameter :: far = 2_MPI_OFFSET_KIND**32 + 1
        integer(MPI_OFFSET_KIND) :: offset
        integer(MPI_COUNT_KIND) :: extent
        type(MPI_Status) :: status
        integer :: count
        logical :: atomic

        call open_with("native")
        call MPI_File_seek(file, far, MPI_SEEK_SET)
        call MPI_File_get_position(file, offset)
        call check(offset == far, "a position has 64 bits")
        call MPI_File_get_byte_offset(file, far, offset)
        call check(offset == 4 * far + 1000 * rank, "a byte offset has 64 bits")
        call MPI_File_write_at(file, start, [1, 2], 2_MPI_COUNT_KIND, MPI_INTEGER, status)
        call MPI_Get_count(status, MPI_INTEGER, count)
        call MPI_File_get_type_extent(file, MPI_INTEGER, extent)
        call check(count == 2 .and. extent == 4, "the generic names take large counts")
        call MPI_File_set_atomicity(file, .true.)
        call MPI_File_get_atomicity(file, atomic)
        call check(atomic, "atomicity is a logical")
        call MPI_File_close(file)
    end subroutine

    subroutine a_sequential_view_starts_at_the_current_displacement()
        integer, parameter :: mode = MPI_MODE_CREATE + MPI_MODE_WRONLY + MPI_MODE_SEQUENTIAL + MPI_MODE_DELETE_ON_CLOSE
        integer(MPI_OFFSET_KIND) :: displacement

        call MPI_File_open(world, path, mode, MPI_INFO_NULL, file)
        call MPI_File_write_ordered(file, rank, 1, MPI_INTEGER, MPI_STATUS_IGNORE)
        call MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INTEGER, MPI_INTEGER, "native", MPI_INFO_NULL)
        call MPI_File_get_byte_offset(file, start, displacement)
        call check(displacement == 4 * ranks, "MPI_DISPLACEMENT_CURRENT is an offset")
        call MPI_File_close(file)
    end subroutine

    subroutine every_kind_of_access_takes_a_section(datarep)
        character(len=*), intent(in) :: datarep
        integer, asynchronous :: from(4, 6), to(5, 4)
        integer :: expected(5, 4), flat(6), kind, count
        type(MPI_Request) :: request
        type(MPI_Status) :: status

        call open_with(datarep)
        do kind = 1, 3
            from = reshape([(100 * kind + rank + i, i = 1, size(from))], shape(from))
            to = 0
            select case (kind)
            case (1)
                call MPI_File_write_at(file, start, from(::2, 6:1:-2), 6, MPI_INTEGER, MPI_STATUS_IGNORE)
                call MPI_File_read_at_all(file, start, to(::2, 2:3), 6, MPI_INTEGER, status)
                to(2, 2) = -1
            case (2)
                call MPI_File_iwrite_at_all(file, start, from(::2, 6:1:-2), 6, MPI_INTEGER, request)
                call MPI_Wait(request, MPI_STATUS_IGNORE)
                call MPI_File_iread_at(file, start, to(::2, 2:3), 6, MPI_INTEGER, request)
                to(2, 2) = -1
                call MPI_Wait(request, status)
            case (3)
                call MPI_File_write_all_begin(file, from(::2, 6:1:-2), 6, MPI_INTEGER)
                call MPI_File_write_all_end(file, from(::2, 6:1:-2), MPI_STATUS_IGNORE)
                call MPI_File_read_at_all_begin(file, start, to(::2, 2:3), 6, MPI_INTEGER)
                to(2, 2) = -1
                call MPI_File_read_at_all_end(file, to(::2, 2:3), status)
            end select
            call MPI_Get_count(status, MPI_INTEGER, count)
            expected = 0
            expected(::2, 2:3) = reshape(from(::2, 6:1:-2), [3, 2])
            expected(2, 2) = -1
            call check(all(to == expected) .and. count == 6, "a read fills only its section under " // datarep)
            call MPI_File_read_at(file, start, flat, 6, MPI_INTEGER, MPI_STATUS_IGNORE)
            call check(all(flat == [from(::2, 6:1:-2)]), "a section is written in its own order under " // datarep)
        end do
        call MPI_File_close(file)
    end subroutine

    subroutine a_split_collective_takes_a_component()
        type particle
            integer :: number
            real :: mass
        end type
        type(particle), asynchronous :: from(3), to(3)
        integer :: error

        call open_with("native")
        call MPI_File_set_view(file, start, MPI_INTEGER, MPI_INTEGER, "native", MPI_INFO_NULL)
        call MPI_File_set_errhandler(file, MPI_ERRORS_RETURN)
        from = [(particle(10 * rank + i, 1.0), i = 1, 3)]
        to = particle(0, 2.0)
        call MPI_File_write_ordered_begin(file, from%number, 3, MPI_INTEGER)
        call MPI_File_write_ordered_end(file, from%number, MPI_STATUS_IGNORE)
        call MPI_File_seek_shared(file, start, MPI_SEEK_SET)
        call MPI_File_read_ordered_begin(file, to%number, 3, MPI_INTEGER)
        call MPI_File_read_all_begin(file, from%number, 3, MPI_INTEGER, error)
        call check(error /= MPI_SUCCESS, "a second split collective is refused")
        call MPI_File_read_ordered_end(file, to%number, MPI_STATUS_IGNORE)
        call check(all(to%number == from%number .and. to%mass > 1.5), "a split collective reads into a component")
        call MPI_File_close(file)
    end subroutine

    subroutine a_section_that_is_too_short_fails_only_its_rank()
        integer, asynchronous :: values(6)
        integer :: error, error_class
        type(MPI_Request) :: request
        type(MPI_Errhandler) :: handler

        call open_with("native")
        call MPI_File_create_errhandler(note_error, handler)
        call MPI_File_set_errhandler(file, handler)
        call MPI_Errhandler_free(handler)
        values = rank
        call MPI_File_write_all(file, values(::2), merge(4, 3, rank == 1), MPI_INTEGER, MPI_STATUS_IGNORE, error)
        call MPI_Error_class(error, error_class)
        call check(error_class == merge(MPI_ERR_COUNT, MPI_SUCCESS, rank == 1), "a short section is an error")
        call check(times_handled == merge(1, 0, rank == 1), "the file's handler hears of it once")
        if (rank == 1) call check(handled_code == error, "the handler gets the code that the call returns")
        call MPI_File_iread_all(file, values(::2), merge(4, 3, rank == 1), MPI_INTEGER, request, error)
        call check((request == MPI_REQUEST_NULL) .eqv. (rank == 1), "a refused access has no request")
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        call MPI_File_write_all_begin(file, values(::2), merge(4, 3, rank == 1), MPI_INTEGER, error)
        if (error == MPI_SUCCESS) call MPI_File_write_all_end(file, values(::2), MPI_STATUS_IGNORE)
        call check(times_handled == merge(3, 0, rank == 1), "nonblocking and split collectives are refused alike")
        call MPI_File_call_errhandler(file, MPI_ERR_IO)
        call check(handled_file == file .and. handled_code == MPI_ERR_IO, "the file still has its handler")
        call MPI_File_close(file)
    end subroutine

    subroutine conversions_get_their_state_and_may_be_null()
        integer(int64) :: stored(2)
        integer :: values(2)

        call MPI_Register_datarep_c("large", MPI_CONVERSION_FN_NULL_C, widen_c, wide_extent, 7_MPI_ADDRESS_KIND)
        call open_with("large")
        call MPI_File_write(file, [1, 2], 2, MPI_INTEGER, MPI_STATUS_IGNORE)
        call MPI_File_set_view(file, start + 1000 * rank, MPI_INTEGER8, MPI_INTEGER8, "native", MPI_INFO_NULL)
        call MPI_File_read(file, stored, 2, MPI_INTEGER8, MPI_STATUS_IGNORE)
        call check(all(stored == [8, 9]), "a large-count conversion gets its extra state")
        call MPI_File_close(file)

        call MPI_Register_datarep_c("same", MPI_CONVERSION_FN_NULL_C, MPI_CONVERSION_FN_NULL_C, native_extent, start)
        call open_with("same")
        call MPI_File_write_at(file, start, [3, 4], 2, MPI_INTEGER, MPI_STATUS_IGNORE)
        call MPI_File_read_at(file, start, values, 2, MPI_INTEGER, MPI_STATUS_IGNORE)
        call check(all(values == [3, 4]), "MPI_CONVERSION_FN_NULL_C converts nothing")
        call MPI_File_close(file)
    end subroutine
end program
