/// Where MPICH's mpif.h has its special constants. Only common_blocks.hpp includes this.
#pragma once

extern "C" {
extern int mpipriv1_[], mpipriv2_[], mpifcmb5_[], mpifcmb9_[], mpifcmba_[];
extern char mpiprivc_[];
}

namespace cohort::fortran {

inline constexpr std::array sentinels{
    Sentinel{"mpipriv1_", mpipriv1_, 0, SpecialConstant::bottom},
    Sentinel{"mpipriv1_", mpipriv1_, 4, SpecialConstant::in_place},
    Sentinel{"mpipriv1_", mpipriv1_, 8, SpecialConstant::status_ignore},
    Sentinel{"mpipriv2_", mpipriv2_, 0, SpecialConstant::status_ignore},
    Sentinel{"mpipriv2_", mpipriv2_, 20, SpecialConstant::errcodes_ignore},
    Sentinel{"mpiprivc_", mpiprivc_, 0, SpecialConstant::argv_null},
    Sentinel{"mpiprivc_", mpiprivc_, 1, SpecialConstant::argv_null},
    Sentinel{"mpifcmb5_", mpifcmb5_, 0, SpecialConstant::unweighted},
    Sentinel{"mpifcmb9_", mpifcmb9_, 0, SpecialConstant::weights_empty},
    Sentinel{"mpifcmba_", mpifcmba_, 0, SpecialConstant::buffer_automatic},
};

} // namespace cohort::fortran
