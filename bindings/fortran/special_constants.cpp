/// The storage of the constants that Fortran passes by address, such as MPI_IN_PLACE. Their values mean nothing.
///
/// mpif.h names them as common blocks, which a compiler may align as widely as its vector registers. GNU ld gives a
/// shared library its own copy of a common block unless it finds a definition that is strong and initialized. So these
/// are in .data, and mpi.h, which declares some of them weak, is not included.

#define STORAGE [[gnu::section(".data"), gnu::aligned(64)]]

extern "C" {
STORAGE int cohort_bottom_[1];
STORAGE int cohort_in_place_[1];
STORAGE int cohort_buffer_automatic_[1];
STORAGE int cohort_unweighted_[1];
STORAGE int cohort_weights_empty_[1];
STORAGE int cohort_errcodes_ignore_[1];
STORAGE char cohort_argv_null_[1];
STORAGE char cohort_argvs_null_[1];
STORAGE int cohort_status_ignore_[8];
STORAGE int cohort_statuses_ignore_[8];
STORAGE int cohort_f08_status_ignore[8];
STORAGE int cohort_f08_statuses_ignore[8];
}
