! The few things that only Fortran code can do for the rest of the binding.

! The C library calls this when it ends the job.
!
! Without an argument, GNU Fortran's FLUSH subroutine writes out every unit but those from NEWUNIT. It numbers these
! downwards from -10, reusing free numbers first. The standard units come last, since an error inside a PRINT statement
! leaves that unit locked, and flushing stops there.
subroutine cohort_flush_all_units() bind(C)
    use, intrinsic :: iso_fortran_env, only: output_unit
    implicit none
    intrinsic :: flush
    integer, parameter :: first_new_unit = -10, most_units = 16384

    call flush_units(first_new_unit - most_units, first_new_unit)
    call flush_units(output_unit + 1, most_units)
    call flush()

contains

    subroutine flush_units(lowest, highest)
        integer, intent(in) :: lowest, highest
        integer :: unit, status
        logical :: is_open

        do unit = highest, lowest, -1
            inquire (unit=unit, opened=is_open, iostat=status)
            if (status == 0 .and. is_open) flush (unit, iostat=status)
        end do
    end subroutine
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
