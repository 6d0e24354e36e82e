/// Where Open MPI's mpif.h has its special constants. Only common_blocks.hpp includes this.
#pragma once

extern "C" {
extern int mpi_fortran_bottom_[], mpi_fortran_in_place_[], mpi_fortran_status_ignore_[], mpi_fortran_statuses_ignore_[],
    mpi_fortran_errcodes_ignore_[], mpi_fortran_unweighted_[], mpi_fortran_weights_empty_[];
extern char mpi_fortran_argv_null_[], mpi_fortran_argvs_null_[];
}

namespace cohort::fortran {

inline constexpr std::array sentinels{
    Sentinel{"mpi_fortran_bottom_", mpi_fortran_bottom_, 0, SpecialConstant::bottom},
    Sentinel{"mpi_fortran_in_place_", mpi_fortran_in_place_, 0, SpecialConstant::in_place},
    Sentinel{"mpi_fortran_status_ignore_", mpi_fortran_status_ignore_, 0, SpecialConstant::status_ignore},
    Sentinel{"mpi_fortran_statuses_ignore_", mpi_fortran_statuses_ignore_, 0, SpecialConstant::status_ignore},
    Sentinel{"mpi_fortran_errcodes_ignore_", mpi_fortran_errcodes_ignore_, 0, SpecialConstant::errcodes_ignore},
    Sentinel{"mpi_fortran_unweighted_", mpi_fortran_unweighted_, 0, SpecialConstant::unweighted},
    Sentinel{"mpi_fortran_weights_empty_", mpi_fortran_weights_empty_, 0, SpecialConstant::weights_empty},
    Sentinel{"mpi_fortran_argv_null_", mpi_fortran_argv_null_, 0, SpecialConstant::argv_null},
    Sentinel{"mpi_fortran_argvs_null_", mpi_fortran_argvs_null_, 0, SpecialConstant::argv_null},
};

} // namespace cohort::fortran
