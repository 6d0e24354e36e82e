/// Whether MPI is initialized, and what the first session has to set up.
#pragma once

namespace cohort::api {

struct Lifetime {
    static inline int open_sessions = 0; ///< The world model counts as one.
    static inline bool ever_opened = false;
    static inline bool world_initialized = false;
    static inline bool world_finalized = false;
};

/// Binds the predefined handles that outlive every session. Does nothing the second time.
void define_predefined_handles();

/// Throws the Error for a call that needs MPI to be initialized.
[[noreturn, gnu::cold]] void reject_uninitialized();

} // namespace cohort::api
