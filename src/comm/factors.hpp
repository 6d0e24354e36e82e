/// The shape of the most even grid, for MPI_Dims_create.
#pragma once

#include <vector>

namespace cohort {

/// `count` factors of `product`, largest first. The first and the last are as close as can be, and then the last, the
/// last but one and so on are as large as can be. `count` is at least 1.
std::vector<int> balanced_factors(int product, int count);

} // namespace cohort
