/// What the strict provider can pass itself off as, following the sources of libfabric 2.6. POSE_AS names one.
#pragma once

#include <rdma/fi_domain.h>

#include <array>
#include <cstdlib>
#include <string_view>

struct Disguise {
    std::string_view name; ///< Empty for the provider's own, with its IP addresses.
    int memory_mode;
    int optional_memory_mode = 0; ///< What it takes up if it is offered, at a loss.
    bool shares_memory = false;   ///< Whether FI_LOCAL_COMM makes it open shared memory of its own.
    bool has_atomic_query = true;
    bool has_atomics_in_device = false;
    bool picks_own_device = false;
    bool refuses_cache_flag = false; ///< Its early versions took the flag that keeps a registration out of its cache.
    enum class Wait { descriptor, silent_descriptor, nothing } wait = Wait::descriptor;
};

constexpr int provider_keys = FI_MR_PROV_KEY | FI_MR_ALLOCATED;

constexpr std::array disguises{
    Disguise{.name = "", .memory_mode = provider_keys | FI_MR_LOCAL | FI_MR_ENDPOINT | FI_MR_VIRT_ADDR},
    Disguise{.name = "cxi", .memory_mode = provider_keys | FI_MR_ENDPOINT, .has_atomics_in_device = true},
    Disguise{.name = "efa",
             .memory_mode = provider_keys | FI_MR_VIRT_ADDR,
             .optional_memory_mode = FI_MR_LOCAL,
             .shares_memory = true,
             .refuses_cache_flag = true,
             .wait = Disguise::Wait::silent_descriptor},
    Disguise{.name = "opx",
             .memory_mode = 0,
             .has_atomic_query = false,
             .picks_own_device = true,
             .wait = Disguise::Wait::nothing},
    Disguise{.name = "psm3", .memory_mode = 0, .picks_own_device = true, .wait = Disguise::Wait::silent_descriptor},
};

inline const Disguise& disguise() {
    static const Disguise& chosen = []() -> const Disguise& {
        const char* name = std::getenv("POSE_AS");
        for (const Disguise& each : disguises)
            if (each.name == (name ? name : ""))
                return each;
        std::abort();
    }();
    return chosen;
}
