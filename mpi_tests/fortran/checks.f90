! What the Fortran tests share. It uses no MPI, so that it suits all three ways of calling it.
module checks
    use, intrinsic :: iso_fortran_env, only: error_unit
    implicit none
    private
    public :: check, finish_checks

    integer :: failures = 0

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
end module
