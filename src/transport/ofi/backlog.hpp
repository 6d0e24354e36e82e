/// Notices a connection that a provider cannot accept for lack of a descriptor.
///
/// The providers report that to neither end, so both would wait for ever. A process that has used up its descriptors
/// but needs no further connection is left alone.
#pragma once

#include "base/clock.hpp"
#include "transport/ofi/card.hpp"

#include <span>

namespace cohort::ofi {

class Backlog {
public:
    /// Throws if a connection to one of `own` was stuck at the last look too. It looks once a second at most.
    void watch(Nanoseconds time, std::span<const Contact> own);

private:
    Nanoseconds next_look_ = now() + second;
    bool was_stuck_ = false;
};

} // namespace cohort::ofi
