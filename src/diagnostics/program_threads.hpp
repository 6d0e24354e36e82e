/// Whether the program's other threads may yet do something, as the kernel sees them.
#pragma once

namespace cohort {

/// False only if each of them is blocked with no time limit, where nothing but another thread of this process could
/// wake it, as the idle workers of a pool are. Whatever is in doubt counts as able to act.
bool other_threads_may_act();

} // namespace cohort
