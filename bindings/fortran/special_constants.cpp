/// The storage of the constants that Fortran passes by address, such as MPI_IN_PLACE. Their values mean nothing.
///
/// mpif.h names them as common blocks, which a compiler may align as widely as its vector registers. mpi.h is not
/// included, because it declares some of them weak, and the linker prefers a common block to a weak definition.

extern "C" {
alignas(64) int cohort_bottom_[1];
alignas(64) int cohort_in_place_[1];
alignas(64) int cohort_buffer_automatic_[1];
alignas(64) int cohort_unweighted_[1];
alignas(64) int cohort_weights_empty_[1];
alignas(64) int cohort_status_ignore_[8];
alignas(64) int cohort_statuses_ignore_[8];
alignas(64) int cohort_f08_status_ignore[8];
alignas(64) int cohort_f08_statuses_ignore[8];
}
