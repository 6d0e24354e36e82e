! What the Fortran tests share. It uses no MPI, so that it suits all three ways of calling it.
module checks
    use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_int, c_null_char, c_ptr
    use, intrinsic :: iso_fortran_env, only: error_unit
    implicit none
    private
    public :: check, finish_checks, temporary_folder, remove_folder

    integer :: failures = 0

    interface
        type(c_ptr) function mkdtemp(template) bind(C)
            import
            character(kind=c_char) :: template(*)
        end function

        integer(c_int) function rmdir(path) bind(C)
            import
            character(kind=c_char), intent(in) :: path(*)
        end function
    end interface

contains

    subroutine check(holds, behaviour)
        logical, intent(in) :: holds
        character(len=*), intent(in) :: behaviour
        if (holds) return
        write (error_unit, "(2a)") "FAILED: ", behaviour
        failures = failures + 1
    end subroutine

    subroutine finish_checks()
        if (failures > 0) stop 1
    end subroutine

    function temporary_folder() result(folder)
        character(len=500) :: folder
        call get_environment_variable("TMPDIR", folder)
        if (folder == "") folder = "/tmp"
        folder = trim(folder) // "/cohort-XXXXXX" // c_null_char
        if (.not. c_associated(mkdtemp(folder))) error stop "cannot make a temporary folder"
        folder(index(folder, c_null_char):) = ""
    end function

    subroutine remove_folder(folder)
        character(len=*), intent(in) :: folder
        call check(rmdir(trim(folder) // c_null_char) == 0, "no file is left behind")
    end subroutine
end module
