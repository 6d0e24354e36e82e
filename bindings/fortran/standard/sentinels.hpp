/// Where Cohort's mpif.h and modules have their special constants. Only common_blocks.hpp includes this.
#pragma once

extern "C" {
extern int cohort_bottom_[], cohort_in_place_[], cohort_status_ignore_[], cohort_statuses_ignore_[],
    cohort_errcodes_ignore_[], cohort_unweighted_[], cohort_weights_empty_[], cohort_buffer_automatic_[];
extern char cohort_argv_null_[], cohort_argvs_null_[];
}

namespace cohort::fortran {

inline constexpr std::array sentinels{
    Sentinel{"cohort_bottom_", cohort_bottom_, 0, SpecialConstant::bottom},
    Sentinel{"cohort_in_place_", cohort_in_place_, 0, SpecialConstant::in_place},
    Sentinel{"cohort_status_ignore_", cohort_status_ignore_, 0, SpecialConstant::status_ignore},
    Sentinel{"cohort_statuses_ignore_", cohort_statuses_ignore_, 0, SpecialConstant::status_ignore},
    Sentinel{"cohort_errcodes_ignore_", cohort_errcodes_ignore_, 0, SpecialConstant::errcodes_ignore},
    Sentinel{"cohort_unweighted_", cohort_unweighted_, 0, SpecialConstant::unweighted},
    Sentinel{"cohort_weights_empty_", cohort_weights_empty_, 0, SpecialConstant::weights_empty},
    Sentinel{"cohort_argv_null_", cohort_argv_null_, 0, SpecialConstant::argv_null},
    Sentinel{"cohort_argvs_null_", cohort_argvs_null_, 0, SpecialConstant::argv_null},
    Sentinel{"cohort_buffer_automatic_", cohort_buffer_automatic_, 0, SpecialConstant::buffer_automatic},
    Sentinel{"cohort_f08_status_ignore", cohort_f08_status_ignore, 0, SpecialConstant::status_ignore},
    Sentinel{"cohort_f08_statuses_ignore", cohort_f08_statuses_ignore, 0, SpecialConstant::status_ignore},
};

} // namespace cohort::fortran
