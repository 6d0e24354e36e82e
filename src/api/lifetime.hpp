/// Whether MPI is initialized, and what the first session has to set up.
#pragma once

#include <array>
#include <cstdint>

namespace cohort::api {

struct Lifetime {
    static void count_opened_session();
    static void count_closed_session();

    /// Set while no session is open, while a tool listens to events, and while calls are observed, so that an entry
    /// point makes one test for all three.
    static inline bool calls_need_preparing = true;
    /// Delivers the events that have been buffered, and throws unless MPI is initialized. Returns true instead if the
    /// call must first go through its wrapper (api/observed_call.hpp).
    [[gnu::cold]] static bool prepare_or_divert_call();

    /// The size of each predefined datatype without gaps, by its handle's distance from MPI_DATATYPE_NULL. All are 0
    /// while no session is open, so that a fast path needs no separate test for initialization.
    static inline std::array<std::uint8_t, 256> plain_sizes{};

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
