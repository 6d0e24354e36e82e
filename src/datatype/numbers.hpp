/// The number formats of Fortran that standard C++20 has no name for.
#pragma once

namespace cohort {

using Int128 = __int128_t;
using Uint128 = __uint128_t;

#ifdef __x86_64__
using Half = _Float16;
using Quad = __float128;
#else
using Half = __fp16;
using Quad = long double;
#endif

} // namespace cohort
