/// Keeps tracing (p2p/tracing.hpp) on for as long as any variable or registration needs it.
#pragma once

#include "p2p/tracing.hpp"

namespace cohort::tool {

class TracingDemand {
public:
    TracingDemand() = default;
    TracingDemand(TracingDemand&& other) noexcept : is_made_(std::exchange(other.is_made_, false)) {}
    ~TracingDemand() { set(false); }

    void set(bool needs_tracing) {
        if (std::exchange(is_made_, needs_tracing) == needs_tracing)
            return;
        demands_ += needs_tracing ? 1 : -1;
        set_tracing(demands_ > 0);
    }

private:
    static inline int demands_ = 0;
    bool is_made_ = false;
};

} // namespace cohort::tool
