! The few things that only Fortran code can do for the rest of the binding.

! The C library calls the next three when it ends the job. Each waits for a unit that is in the middle of a statement.

! GNU Fortran's FLUSH subroutine goes through the units in rising order, and leaves out those from NEWUNIT.
subroutine cohort_flush_all_units() bind(C)
    implicit none
    intrinsic :: flush
    call flush()
end subroutine

subroutine cohort_flush_file(path, length) bind(C)
    use, intrinsic :: iso_c_binding, only: c_char, c_int
    implicit none
    integer(c_int), value :: length
    character(kind=c_char), intent(in) :: path(length)
    integer :: unit, status

    inquire (file=transfer(path, repeat(" ", length)), number=unit, iostat=status)
    if (status == 0 .and. unit /= -1) flush (unit, iostat=status)
end subroutine

! The runtime reports the unit of a finished internal WRITE as open, and crashes if that is flushed. It has no name.
subroutine cohort_flush_unit(unit) bind(C)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(in) :: unit
    character(len=16) :: name
    integer :: status

    name = ""
    inquire (unit=unit, name=name, iostat=status)
    if (status == 0 .and. name /= "") flush (unit, iostat=status)
end subroutine

! Tells the library what this compiler's types are like, unless the program already has.
subroutine cohort_describe_compiler() bind(C)
    use, intrinsic :: iso_fortran_env, only: integer_kinds, logical_kinds, real_kinds
    use mpi
    implicit none
    integer, parameter :: sizes(*) = [1, 2, 4, 8, 16]
    integer :: info, ierror, i
    logical :: true, false, is_set

    call PMPI_Abi_get_fortran_booleans(storage_size(true) / 8, true, false, is_set, ierror)
    if (.not. is_set) call PMPI_Abi_set_fortran_booleans(storage_size(true) / 8, .true., .false., ierror)

    call PMPI_Abi_get_fortran_info(info, ierror)
    if (info == MPI_INFO_NULL) then
        call PMPI_Info_create(info, ierror)
        call set_size("logical", storage_size(.true.))
        call set_size("integer", storage_size(0))
        call set_size("real", storage_size(0.0))
        call set_size("double_precision", storage_size(0.0d0))
        call set_supported("double_complex", .true.)
        ! GNU Fortran numbers these kinds by their size in bytes.
        do i = 1, size(sizes)
            call set_supported("logical" // digits_of(sizes(i)), any(logical_kinds == sizes(i)))
            call set_supported("integer" // digits_of(sizes(i)), any(integer_kinds == sizes(i)))
            if (sizes(i) == 1) cycle
            call set_supported("real" // digits_of(sizes(i)), any(real_kinds == sizes(i)))
            call set_supported("complex" // digits_of(2 * sizes(i)), any(real_kinds == sizes(i)))
        end do
        call PMPI_Abi_set_fortran_info(info, ierror)
    end if
    call PMPI_Info_free(info, ierror)

contains

    subroutine set_size(type_name, bits)
        character(len=*), intent(in) :: type_name
        integer, intent(in) :: bits
        call PMPI_Info_set(info, "mpi_" // type_name // "_size", digits_of(bits / 8), ierror)
    end subroutine

    subroutine set_supported(type_name, supported)
        character(len=*), intent(in) :: type_name
        logical, intent(in) :: supported
        call PMPI_Info_set(info, "mpi_" // trim(type_name) // "_supported", merge("true ", "false", supported), ierror)
    end subroutine

    character(len=2) function digits_of(number)
        integer, intent(in) :: number
        write (digits_of, "(i0)") number
    end function
end subroutine
